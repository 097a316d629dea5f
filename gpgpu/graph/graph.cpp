#include "runnel/graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <mutex>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/matrix_source.hpp"
#include "core/parallel.hpp"
#include "core/unicode.hpp"
#include "graph/decimals.hpp"
#include "graph/graph_data.hpp"
#include "runnel/error.hpp"

namespace runnel {
namespace {

using detail::GraphData;
using detail::apsp::infinity;
using detail::apsp::Weights;

std::string label_of(const GraphData& graph, std::int64_t vertex) {
  return graph.labels.empty() ? std::to_string(graph.first_label + vertex) : graph.labels[vertex];
}

void check_vertex(const GraphData& graph, std::int64_t vertex) {
  if (vertex < 0 || vertex >= graph.vertex_count) {
    throw InputError(
        fmt::format("there is no vertex {} in a graph of {}", vertex, graph.vertex_count));
  }
}

void check_weight(const GraphData& graph, std::int64_t source, std::int64_t target, double weight) {
  if (std::isnan(weight) || weight == -infinity) {
    throw InputError(fmt::format("the edge from {} to {} has weight {}", label_of(graph, source),
                                 label_of(graph, target), weight));
  }
}

GraphData with_vertices(std::int64_t vertex_count, GraphOptions options) {
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  if (vertex_count < 0 || vertex_count > most) {
    throw InputError(fmt::format("a graph has 0 to {} vertices, not {}", most, vertex_count));
  }
  if (!options.labels.empty() && std::ssize(options.labels) != vertex_count) {
    throw InputError(
        fmt::format("{} labels were given for {} vertices", options.labels.size(), vertex_count));
  }
  std::ranges::sort(options.terminals);
  options.terminals.erase(std::ranges::unique(options.terminals).begin(), options.terminals.end());
  GraphData graph{.vertex_count = vertex_count,
                  .directed = options.directed,
                  .labels = std::move(options.labels),
                  .first_label = options.first_label,
                  .terminals = std::move(options.terminals)};
  for (const std::int64_t terminal : graph.terminals) check_vertex(graph, terminal);
  return graph;
}

/// Keeps parallel edges in order. A vertex's few edges go by insertion, which allocates nothing.
void sort_by_target(std::span<Edge> edges) {
  if (edges.size() > 32) {
    std::ranges::stable_sort(edges, {}, &Edge::target);
    return;
  }
  for (std::size_t i = 1; i < edges.size(); ++i) {
    const Edge edge = edges[i];
    std::size_t place = i;
    for (; place > 0 && edges[place - 1].target > edge.target; --place) {
      edges[place] = edges[place - 1];
    }
    edges[place] = edge;
  }
}

/// Sorts by source and then target, keeping parallel edges in their given order.
void sort_edges(std::vector<Edge>& edges, std::int64_t vertex_count) {
  const auto ends = [](const Edge& edge) { return std::pair(edge.source, edge.target); };
  if (std::ranges::is_sorted(edges, {}, ends)) return;
  if (vertex_count > std::ssize(edges)) {
    std::ranges::stable_sort(edges, {}, ends);
    return;
  }
  // A counting sort by source. Each source's edges are then sorted within the cache.
  std::vector<std::int64_t> next(vertex_count + 1);
  for (const Edge& edge : edges) ++next[edge.source + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Edge> sorted(edges.size());
  for (const Edge& edge : edges) sorted[next[edge.source]++] = edge;
  const std::int64_t grain = detail::rows_per_task(std::ssize(edges) / vertex_count);
  detail::parallel_for(0, vertex_count, grain, [&](std::int64_t source, std::int64_t last) {
    for (std::int64_t first = source > 0 ? next[source - 1] : 0; source < last;
         first = next[source++]) {
      sort_by_target(std::span(sorted).subspan(first, next[source] - first));
    }
  });
  edges = std::move(sorted);
}

void merge_duplicates(const GraphData& graph, std::vector<Edge>& sorted, Duplicates rule) {
  std::size_t kept = 0;
  for (const Edge& edge : sorted) {
    if (kept == 0 || sorted[kept - 1].source != edge.source ||
        sorted[kept - 1].target != edge.target) {
      sorted[kept++] = edge;
      continue;
    }
    double& weight = sorted[kept - 1].weight;
    switch (rule) {
      case Duplicates::min: weight = std::min(weight, edge.weight); break;
      case Duplicates::last: weight = edge.weight; break;
      case Duplicates::sum: weight = detail::apsp::decimal_sum(weight, edge.weight); break;
      case Duplicates::error:
        throw InputError(fmt::format("more than one edge joins {} and {}",
                                     label_of(graph, edge.source), label_of(graph, edge.target)),
                         {{"duplicates", "min"}, {"duplicates", "last"}, {"duplicates", "sum"}});
    }
    if (std::isinf(weight)) {
      throw InputError(fmt::format("the edges from {} to {} add up to more than a float64 holds",
                                   label_of(graph, edge.source), label_of(graph, edge.target)));
    }
  }
  sorted.resize(kept);
}

void set_arcs(GraphData& graph, std::vector<Edge> edges, Duplicates rule) {
  for (Edge& edge : edges) {
    check_vertex(graph, edge.source);
    check_vertex(graph, edge.target);
    check_weight(graph, edge.source, edge.target, edge.weight);
    if (!graph.directed && edge.source > edge.target) std::swap(edge.source, edge.target);
  }
  std::erase_if(edges, [](const Edge& edge) { return edge.weight == infinity; });
  sort_edges(edges, graph.vertex_count);
  merge_duplicates(graph, edges, rule);

  if (!graph.directed) {
    const std::size_t one_way = edges.size();
    edges.reserve(2 * one_way);
    for (std::size_t i = 0; i < one_way; ++i) {
      const Edge edge = edges[i];
      if (edge.source != edge.target) edges.push_back({edge.target, edge.source, edge.weight});
    }
    sort_edges(edges, graph.vertex_count);
  }
  for (const Edge& arc : edges) {
    if (arc.source != arc.target || arc.weight < 0) graph.weights.add(arc.weight);
  }
  graph.arcs = std::move(edges);
}

GraphData from_edges(std::int64_t vertex_count, std::vector<Edge> edges, GraphOptions options) {
  const Duplicates rule = options.duplicates;
  GraphData graph = with_vertices(vertex_count, std::move(options));
  graph.edge_count = std::ssize(edges);
  set_arcs(graph, std::move(edges), rule);
  return graph;
}

/// Checks every entry, and finds the range of the weights and the number of edges.
void survey_matrix(GraphData& graph, const Matrix& weights) {
  const std::int64_t n = graph.vertex_count;
  std::mutex mutex;
  detail::parallel_for(0, n, detail::rows_per_task(n), [&](std::int64_t first, std::int64_t last) {
    std::vector<double> row(n);
    Weights range;
    std::int64_t negative_loops = 0;
    for (std::int64_t source = first; source < last; ++source) {
      weights.read_row(source, row);
      if (row[source] >= 0) row[source] = infinity;
      if (row[source] < 0) ++negative_loops;
      range.add(row);
      for (std::int64_t target = 0; !range.valid && target < n; ++target) {
        check_weight(graph, source, target, row[target]);
      }
    }
    const std::scoped_lock lock(mutex);
    graph.weights.merge(range);
    graph.edge_count += range.count - negative_loops;
  });
}

/// The finite entries of a row. The diagonal is among them only if it is negative.
void append_edges(std::vector<Edge>& edges, std::int64_t source, std::span<const double> row) {
  for (std::int64_t target = 0; target < std::ssize(row); ++target) {
    if (row[target] < (source == target ? 0 : infinity)) {
      edges.push_back(
          {static_cast<std::int32_t>(source), static_cast<std::int32_t>(target), row[target]});
    }
  }
}

}  // namespace

void detail::apply(EntryRule rule, std::span<double> entries) {
  if (rule == EntryRule::plain) return;
  const bool is_unweighted = rule == EntryRule::unweighted;
  for (double& entry : entries) {
    const double size = std::abs(entry);
    const double weight = is_unweighted ? 1 : entry;
    entry = (size > 0) & (size < infinity) ? weight : infinity;
  }
}

GraphData detail::with_matrix_vertices(const Matrix& weights, GraphOptions options) {
  if (weights.rows() == weights.columns()) return with_vertices(weights.rows(), std::move(options));
  throw InputError(
      fmt::format("a graph's matrix is square, not {} x {}", weights.rows(), weights.columns()));
}

std::span<const Edge> GraphData::arcs_from(std::int64_t vertex) const {
  return std::ranges::equal_range(arcs, vertex, {}, &Edge::source);
}

std::vector<Edge> detail::arcs_of(const Graph& graph) {
  std::vector<Edge> arcs = graph.data().arcs;
  for (std::int64_t source = 0; graph.data().matrix && source < graph.vertex_count(); ++source) {
    const std::vector<Edge> leaving = graph.edges_from(source);
    arcs.insert(arcs.end(), leaving.begin(), leaving.end());
  }
  return arcs;
}

Matrix detail::adjacency_matrix(const Graph& graph, bool is_float64) {
  const auto read = [graph](std::int64_t row, std::int64_t first, std::span<double> values) {
    std::ranges::fill(values, apsp::infinity);
    const auto lower = [&](std::int64_t at, double weight) {
      if (at >= 0 && at < std::ssize(values)) values[at] = std::min(values[at], weight);
    };
    lower(row - first, 0);
    for (const Edge& edge : graph.edges_from(row)) lower(edge.target - first, edge.weight);
  };
  return computed_matrix(graph.vertex_count(), graph.vertex_count(), is_float64, read);
}

bool detail::has_symmetric_arcs(const Graph& graph) {
  const GraphData& data = graph.data();
  if (!data.directed) return true;
  if (data.matrix) return false;
  if (data.vertex_count > std::ssize(data.arcs)) {
    const auto parts = [](const Edge& arc) {
      return std::tuple(arc.source, arc.target, arc.weight);
    };
    return std::ranges::all_of(data.arcs, [&](const Edge& arc) {
      return std::ranges::binary_search(data.arcs, parts({arc.target, arc.source, arc.weight}), {},
                                        parts);
    });
  }
  // The arcs that enter a vertex come up in the order of those that leave it.
  std::vector<std::size_t> next(data.vertex_count + 1);
  for (const Edge& arc : data.arcs) ++next[arc.source + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  return std::ranges::all_of(data.arcs, [&](const Edge& arc) {
    if (next[arc.target] == data.arcs.size()) return false;
    const Edge& reverse = data.arcs[next[arc.target]++];
    return reverse.source == arc.target && reverse.target == arc.source &&
           reverse.weight == arc.weight;
  });
}

Graph::Graph(std::shared_ptr<const GraphData> data) : data_(std::move(data)) {}

Graph::Graph(std::int64_t vertex_count, std::vector<Edge> edges, GraphOptions options)
    : data_(std::make_shared<const GraphData>(
          from_edges(vertex_count, std::move(edges), std::move(options)))) {}

Graph detail::rearranged(const Graph& graph, std::int64_t vertex_count, std::vector<Edge> arcs,
                         GraphOptions options) {
  GraphData other = from_edges(vertex_count, std::move(arcs), std::move(options));
  other.weights.float32 = graph.data().weights.float32;
  other.weights.factor = graph.data().weights.factor;
  other.weights.limited = graph.data().weights.limited;
  return Graph(std::make_shared<const GraphData>(std::move(other)));
}

Graph detail::counted_as(std::int64_t edge_count, std::int64_t vertex_count,
                         std::vector<Edge> edges, GraphOptions options) {
  GraphData graph = from_edges(vertex_count, std::move(edges), std::move(options));
  graph.edge_count = edge_count;
  return Graph(std::make_shared<const GraphData>(std::move(graph)));
}

Graph detail::with_arcs(const GraphData& model, std::vector<Edge> arcs, Duplicates rule,
                        bool are_float32) {
  const auto graph = std::make_shared<GraphData>(
      from_edges(model.vertex_count, std::move(arcs),
                 {true, rule, model.labels, model.first_label, model.terminals}));
  graph->edge_count = model.edge_count;
  graph->weights.float32 = are_float32;
  graph->directed = model.directed || !has_symmetric_arcs(Graph(graph));
  return Graph(graph);
}

Graph::Graph(Matrix weights, GraphOptions options) {
  if (options.entries != EntryRule::plain && weights.source() != nullptr) {
    weights = detail::changed_matrix(weights, weights.is_float64(),
                                     std::bind_front(detail::apply, options.entries));
  }
  const Duplicates rule = options.duplicates;
  GraphData graph = detail::with_matrix_vertices(weights, std::move(options));
  survey_matrix(graph, weights);
  const bool float32 = !weights.is_float64();

  if (graph.directed || rule == Duplicates::min) {
    graph.matrix = std::move(weights);
  } else {
    // (a, b) and (b, a) are duplicates of each other, to be merged by the rule.
    std::vector<Edge> edges;
    std::vector<double> row(graph.vertex_count);
    for (std::int64_t source = 0; source < graph.vertex_count; ++source) {
      weights.read_row(source, row);
      append_edges(edges, source, row);
    }
    graph.weights = {};
    set_arcs(graph, std::move(edges), rule);
  }
  graph.weights.float32 = float32;
  data_ = std::make_shared<const GraphData>(std::move(graph));
}

Graph reversed(const Graph& graph) {
  if (!graph.directed()) return graph;
  std::vector<Edge> arcs = detail::arcs_of(graph);
  for (Edge& arc : arcs) std::swap(arc.source, arc.target);
  return detail::with_arcs(graph.data(), std::move(arcs), Duplicates::min,
                           graph.data().weights.float32);
}

Graph with_terminals(const Graph& graph, std::vector<std::int64_t> terminals) {
  std::ranges::copy(graph.terminals(), std::back_inserter(terminals));
  terminals = with_vertices(graph.vertex_count(), {.terminals = std::move(terminals)}).terminals;
  if (terminals == graph.terminals()) return graph;
  if (graph.data().is_read_by_passes)
    throw UnsupportedError("a graph on a device has no terminals");
  const auto data = std::make_shared<GraphData>(graph.data());
  data->terminals = std::move(terminals);
  return Graph(data);
}

Graph Graph::with(std::shared_ptr<const detail::Prepared> prepared) const {
  Graph graph(data_);
  graph.prepared_ = std::move(prepared);
  return graph;
}

std::int64_t Graph::vertex_count() const noexcept {
  return data_->vertex_count;
}

std::int64_t Graph::edge_count() const noexcept {
  return data_->edge_count;
}

bool Graph::has_negative_weight() const noexcept {
  return data_->weights.lowest < 0;
}

bool Graph::directed() const noexcept {
  return data_->directed;
}

const std::vector<std::int64_t>& Graph::terminals() const noexcept {
  return data_->terminals;
}

std::string Graph::label(std::int64_t vertex) const {
  check_vertex(*data_, vertex);
  return label_of(*data_, vertex);
}

std::optional<std::int64_t> Graph::first_label() const {
  return data_->labels.empty() ? std::optional(data_->first_label) : std::nullopt;
}

std::optional<std::int64_t> Graph::find(std::string_view label) const {
  if (!data_->labels.empty()) {
    auto found = std::ranges::find(data_->labels, label);
    // The labels of a file are composed, in whichever form it has them.
    if (found == data_->labels.end()) {
      found = std::ranges::find(data_->labels, detail::composed(label));
    }
    if (found == data_->labels.end()) return std::nullopt;
    return found - data_->labels.begin();
  }
  std::int64_t number = 0;
  std::from_chars(label.data(), label.data() + label.size(), number);
  if (std::to_string(number) != label || number < data_->first_label ||
      number >= data_->first_label + data_->vertex_count) {
    return std::nullopt;
  }
  return number - data_->first_label;
}

std::vector<Edge> Graph::edges_from(std::int64_t vertex) const {
  check_vertex(*data_, vertex);
  const std::optional<Matrix>& matrix = data_->matrix;
  if (!matrix) {
    const std::span<const Edge> arcs = data_->arcs_from(vertex);
    return {arcs.begin(), arcs.end()};
  }
  std::vector<double> row(vertex_count());
  matrix->read_row(vertex, row);
  for (std::int64_t other = 0; !directed() && other < vertex_count(); ++other) {
    row[other] = std::min(row[other], matrix->at(other, vertex));
  }
  std::vector<Edge> edges;
  append_edges(edges, vertex, row);
  return edges;
}

}  // namespace runnel
