// Dijkstra in float64 from each chosen source, with decimals counted in units of their last place.
// Where weights are negative, heights decide the order in which vertices are settled, but a
// distance is still the plain sum of the weights along a path. Each search also counts its paths'
// edges, which the allowed error is in proportion to.
#include "measure/problems/distance_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "core/parallel.hpp"
#include "graph/graph_data.hpp"
#include "measure/problems/answer.hpp"
#include "paths/numbers/potentials.hpp"
#include "paths/numbers/types.hpp"
#include "runnel/error.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::measure {
namespace {

constexpr double no_path = std::numeric_limits<double>::infinity();

/// A graph's edges by source. Those of a large graph are read afresh each time, and never copied.
class Adjacency {
 public:
  Adjacency(const Graph& graph, const Monitor& monitor)
      : graph_(graph), monitor_{.stop = monitor.stop}, terminal_(graph.vertex_count()) {
    for (const std::int64_t vertex : graph.terminals()) terminal_[vertex] = true;
    constexpr std::int64_t most_copied = 1 << 22;
    if (graph.edge_count() > most_copied) return;
    for (std::int64_t vertex = 0; vertex < vertex_count(); ++vertex) {
      throw_if_stopped(monitor);
      lists_.push_back(graph.edges_from(vertex));
    }
  }

  [[nodiscard]] std::int64_t vertex_count() const { return graph_.vertex_count(); }
  [[nodiscard]] bool is_terminal(std::int64_t vertex) const { return terminal_[vertex]; }

  /// From now on, weights are the nearest whole multiples of 1 / `factor`, and count those.
  void count_units(double factor) { factor_ = factor; }
  [[nodiscard]] double factor() const { return factor_; }

  /// Roughly what one search costs.
  [[nodiscard]] std::int64_t search_steps() const {
    constexpr std::int64_t heap_steps = 32;
    const std::int64_t n = vertex_count();
    const bool reads_matrix = lists_.empty() && graph_.data().matrix;
    const std::int64_t arcs = (graph_.directed() ? 1 : 2) * graph_.edge_count();
    return 1 + heap_steps * n + (reads_matrix ? n * n : arcs);
  }

  template <typename Visit>
  void for_each_edge(std::int64_t source, Visit visit) const {
    throw_if_stopped(monitor_);
    const auto visit_units = [&](Edge edge) {
      if (factor_ != 1) edge.weight = std::rint(edge.weight * factor_);
      visit(edge);
    };
    if (lists_.empty()) {
      std::ranges::for_each(graph_.edges_from(source), visit_units);
    } else {
      std::ranges::for_each(lists_[source], visit_units);
    }
  }

 private:
  const Graph& graph_;
  Monitor monitor_;
  std::vector<bool> terminal_;
  std::vector<std::vector<Edge>> lists_;
  double factor_ = 1;
};

struct EdgeKinds {
  int places = 0;  ///< The decimal places that spell every weight; more than nine if none do.
  double factor = 1;
  double longest = 0;  ///< No path's magnitude is greater.
  bool negative = false;

  /// Whether sums of whole units are so far from 2⁵³ that every method must have kept to them.
  [[nodiscard]] bool are_short_decimals() const { return places <= 9 && longest * factor < 0x1p50; }
};

EdgeKinds survey(const Adjacency& edges) {
  EdgeKinds kinds;
  for (std::int64_t source = 0; source < edges.vertex_count(); ++source) {
    double heaviest = 0;
    edges.for_each_edge(source, [&](const Edge& edge) {
      if (edge.target == source && edge.weight >= 0) return;
      const double weight = edge.weight;
      while (kinds.places <= 9 && weight != std::floor(weight) &&
             std::rint(weight * kinds.factor) / kinds.factor != weight) {
        ++kinds.places;
        kinds.factor *= 10;
      }
      heaviest = std::max(heaviest, std::abs(weight));
      kinds.negative = kinds.negative || weight < 0;
    });
    kinds.longest += heaviest;
  }
  return kinds;
}

/// For each vertex, the least distance to it from any vertex; empty if a cycle is negative. These
/// are the solver's potentials, which are believed only if no edge contradicts them by more than
/// `nudge` of its weight.
std::optional<std::vector<double>> find_heights(const Graph& graph, const Adjacency& edges,
                                                int places, double nudge, const Monitor& monitor) {
  std::vector<double> potentials;
  try {
    potentials = apsp::find_potentials(split_terminals(to_units(graph, apsp::Scale(places))),
                                       {.stop = monitor.stop});
  } catch (const NegativeCycleError&) {
    return std::nullopt;
  }
  std::vector<double> heights(graph.vertex_count());
  for (std::int64_t vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    heights[vertex] = potentials[arrival_of(graph, vertex)];
  }
  const double rounding = -0x1p-51 * std::ranges::min(heights);
  bool hold = true;
  for (std::int64_t source = 0; source < graph.vertex_count(); ++source) {
    // A path that leaves a terminal has begun there.
    const double start = edges.is_terminal(source) ? 0 : heights[source];
    edges.for_each_edge(source, [&](const Edge& edge) {
      const double excess = (heights[edge.target] - start) - edge.weight;
      hold = hold && excess <= nudge * std::abs(edge.weight) + rounding;
    });
  }
  return hold ? std::optional(heights) : std::nullopt;
}

/// How far a distance may be from the one that a search finds.
struct ErrorBound {
  bool whole = true;
  double rounding = 0;  ///< For each edge of a path: the solver's and the search's together.
  double depth = 0;     ///< The magnitude of the least distance in the graph.

  [[nodiscard]] double of(double distance, std::int64_t edge_count) const {
    const double scale = std::abs(distance) + depth;
    if (whole && scale < 0x1p53) return 0;
    return static_cast<double>(edge_count + 1) * rounding * scale;
  }
};

struct Reach {
  double distance = no_path;
  /// The most among the paths that tie to within rounding, since the solver may have taken any.
  std::int64_t edge_count = 0;
  bool settled = false;
};

std::vector<Reach> search(const Adjacency& edges, std::span<const double> heights,
                          const ErrorBound& bound, std::int64_t source) {
  using Entry = std::pair<double, std::int64_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> frontier;
  std::vector<Reach> reach(edges.vertex_count());
  reach[source].distance = 0;
  frontier.emplace(0, source);
  while (!frontier.empty()) {
    const std::int64_t vertex = frontier.top().second;
    frontier.pop();
    if (std::exchange(reach[vertex].settled, true)) continue;
    if (vertex != source && edges.is_terminal(vertex)) continue;
    const Reach from = reach[vertex];
    edges.for_each_edge(vertex, [&](const Edge& edge) {
      Reach& to = reach[edge.target];
      if (to.settled) return;
      const double distance = from.distance + edge.weight;
      if (std::abs(distance - to.distance) <= bound.of(distance, from.edge_count + to.edge_count)) {
        to.edge_count = std::max(to.edge_count, from.edge_count + 1);
      } else if (distance < to.distance) {
        to.edge_count = from.edge_count + 1;
      }
      if (distance >= to.distance) return;
      to.distance = distance;
      frontier.emplace(distance - heights[edge.target], edge.target);
    });
  }
  return reach;
}

std::string wrong_shape(std::int64_t rows, std::int64_t columns, std::int64_t right_rows,
                        std::int64_t right_columns) {
  return fmt::format("the result is {} x {}, not {} x {}", rows, columns, right_rows,
                     right_columns);
}

}  // namespace

/// The searches, with all that is worked out once for a graph.
class DistanceChecker::Searches {
 public:
  Searches(const Graph& graph, Precision precision, std::optional<double> max_distance,
           const Monitor& monitor)
      : graph_(graph), edges_(graph, monitor), max_distance_(max_distance.value_or(no_path)) {
    const EdgeKinds kinds = survey(edges_);
    const bool is_float32_input = graph.data().weights.float32;
    const bool in_float32 =
        precision == Precision::f32 || (is_float32_input && precision != Precision::f64);
    const bool in_units = !in_float32 && !is_float32_input && kinds.are_short_decimals();
    if (in_units) edges_.count_units(kinds.factor);
    const bool whole = in_units || kinds.places == 0;
    // The share of its weights by which a cycle may be negative, and still count as zero.
    const double allowance = is_float32_input ? 0x1p-23 : 0x1p-40;
    const double nudge = kinds.negative && !whole ? allowance : 0;
    heights_ = kinds.negative
                   ? find_heights(graph, edges_, in_units ? kinds.places : 0, nudge, monitor)
                   : std::vector<double>(graph.vertex_count(), 0);
    if (!heights_) return;
    // No weight on a shortest path is beyond twice the scale, so neither is what nudging it adds.
    bound_ = {.whole = whole,
              .rounding = (in_float32 && !whole ? 0x1p-24 : 0x1p-53) + 0x1p-53 + 2 * nudge,
              .depth = heights_->empty() ? 0 : -std::ranges::min(*heights_)};
  }

  /// Those of `count` sources that are to be checked, in order.
  [[nodiscard]] std::vector<std::int64_t> sample(std::int64_t count, std::int64_t steps,
                                                 std::uint64_t seed) const {
    return sample_rows(count, std::max(fewest_rows, steps / edges_.search_steps()), seed);
  }

  [[nodiscard]] std::vector<Reach> from(std::int64_t source) const {
    return search(edges_, *heights_, bound_, source);
  }

  /// What is wrong with a distance, if anything.
  [[nodiscard]] std::string fault_of(VertexPair pair, double found, const Reach& reach) const {
    const double distance = reach.distance / edges_.factor();
    const double error = bound_.of(reach.distance, reach.edge_count);
    // A vertex is at 0 from itself under any limit. Within rounding of it, a pair may go either
    // way.
    const double limit = pair.source == pair.target ? no_path : max_distance_;
    const bool is_right =
        found == no_path
            ? distance == no_path || distance + error > limit
            : Tolerance{.absolute = error}.accepts(found, distance) && distance - error <= limit;
    if (is_right) return {};
    return fmt::format("from {} to {}, is {}, not {}", graph_.label(pair.source),
                       graph_.label(pair.target), found, distance > limit ? no_path : distance);
  }

  /// What is wrong with the routes that these predecessors give, if anything. Each edge of a route
  /// may hide as much as the errors of the distances at its two ends.
  [[nodiscard]] std::string fault_of(std::int64_t source, std::span<const std::int32_t> before,
                                     std::span<const Reach> expected) const {
    std::vector<double> lengths(before.size(), no_path);
    std::vector<double> allowed(before.size());
    lengths[source] = 0;
    for (std::vector<std::int64_t> ends{source}; !ends.empty();) {
      const std::int64_t end = ends.back();
      ends.pop_back();
      if (end != source && edges_.is_terminal(end)) continue;
      edges_.for_each_edge(end, [&](const Edge& edge) {
        if (before[edge.target] != end || lengths[edge.target] < no_path) return;
        const Reach& reach = expected[edge.target];
        lengths[edge.target] = lengths[end] + edge.weight;
        allowed[edge.target] = allowed[end] + 2 * bound_.of(reach.distance, reach.edge_count);
        ends.push_back(edge.target);
      });
    }
    for (std::int64_t target = 0; target < std::ssize(before); ++target) {
      const double shortest = expected[target].distance;
      if (before[target] < 0 || lengths[target] - shortest <= allowed[target]) continue;
      return fmt::format("the route from {} to {} adds up to {}, not {}", graph_.label(source),
                         graph_.label(target), lengths[target] / edges_.factor(),
                         shortest / edges_.factor());
    }
    return {};
  }

  /// Calls find_fault(i) for each i under `count`, in batches, so that progress is reported from
  /// this thread and a fault ends the check.
  [[nodiscard]] DistanceCheck run(
      std::int64_t count, int threads, const Monitor& monitor,
      const std::function<std::string(std::int64_t)>& find_fault) const {
    if (!heights_) return {.fault = "the graph has a negative cycle, and so no distances"};
    const std::int64_t batch = fewest_rows * thread_count(threads);
    for (std::int64_t done = 0; done < count; done += batch) {
      report_progress(monitor, "verifying", static_cast<double>(done) / static_cast<double>(count));
      std::vector<std::string> faults(std::min(batch, count - done));
      parallel_for(threads, std::ssize(faults), 1, [&](std::int64_t index, std::int64_t) {
        faults[index] = find_fault(done + index);
      });
      for (std::int64_t index = 0; index < std::ssize(faults); ++index) {
        if (!faults[index].empty()) return {done + index + 1, faults[index]};
      }
    }
    return {.checked_rows = count};
  }

 private:
  static constexpr std::int64_t fewest_rows = 8;

  const Graph& graph_;
  Adjacency edges_;
  double max_distance_;
  std::optional<std::vector<double>> heights_;
  ErrorBound bound_;
};

DistanceChecker::DistanceChecker(Graph graph, PathOptions paths, Precision precision,
                                 Sampling sampling, std::int64_t steps)
    : graph_(std::move(graph)),
      paths_(std::move(paths)),
      precision_(precision),
      sampling_(std::move(sampling)),
      steps_(steps) {}

DistanceChecker::~DistanceChecker() = default;

const DistanceChecker::Searches& DistanceChecker::searches() {
  if (!searches_) {
    searches_ =
        std::make_unique<Searches>(graph_, precision_, paths_.max_distance, sampling_.monitor);
  }
  return *searches_;
}

DistanceCheck DistanceChecker::check_sample(
    std::int64_t first, std::int64_t rows,
    const std::function<std::string(std::int64_t, std::int64_t)>& fault_in) {
  const std::int64_t all_rows =
      paths_.sources ? std::ssize(*paths_.sources) : graph_.vertex_count();
  const Monitor monitor =
      rows == all_rows ? sampling_.monitor : Monitor{.stop = sampling_.monitor.stop};
  if (sample_.empty()) {
    report_progress(monitor, "verifying", 0);
    sample_ = searches().sample(all_rows, steps_, sampling_.seed);
  }
  const std::span<const std::int64_t> chosen(std::ranges::lower_bound(sample_, first),
                                             std::ranges::lower_bound(sample_, first + rows));
  return searches_->run(std::ssize(chosen), sampling_.threads, monitor, [&](std::int64_t index) {
    return fault_in(chosen[index],
                    paths_.sources ? (*paths_.sources)[chosen[index]] : chosen[index]);
  });
}

DistanceCheck DistanceChecker::check_rows(std::int64_t first, const Matrix& rows) {
  const std::int64_t all_rows =
      paths_.sources ? std::ssize(*paths_.sources) : graph_.vertex_count();
  const std::int64_t columns = paths_.targets ? std::ssize(*paths_.targets) : graph_.vertex_count();
  if (first + rows.rows() > all_rows || rows.columns() != columns) {
    return {.fault = wrong_shape(first + rows.rows(), rows.columns(), all_rows, columns)};
  }
  return check_sample(first, rows.rows(), [&](std::int64_t row, std::int64_t source) {
    const std::vector<Reach> expected = searches_->from(source);
    std::vector<double> found(columns, std::nan(""));
    rows.read_row(row - first, found);
    for (std::int64_t column = 0; column < columns; ++column) {
      const std::int64_t target = paths_.targets ? (*paths_.targets)[column] : column;
      const std::string fault =
          searches_->fault_of({source, target}, found[column], expected[target]);
      if (!fault.empty()) return fmt::format("element ({}, {}), {}", row, column, fault);
    }
    return std::string();
  });
}

DistanceCheck DistanceChecker::check_trees(std::int64_t first, const Array& rows) {
  return check_sample(first, rows.extents()[0], [&](std::int64_t row, std::int64_t source) {
    const auto* tree =
        static_cast<const std::int32_t*>(rows.data()) + (row - first) * rows.strides()[0];
    return searches_->fault_of(source, std::span(tree, rows.extents()[1]), searches_->from(source));
  });
}

DistanceCheck DistanceChecker::check_route(VertexPair ends, const Route& route) {
  const double distance = route.distance.value_or(std::numeric_limits<double>::infinity());
  const DistanceCheck check = check_pairs({&ends, 1}, Matrix(1, 1, {distance}));
  std::vector<std::int32_t> predecessors(graph_.vertex_count(), -1);
  for (std::size_t step = 1; step < route.vertices.size(); ++step) {
    predecessors[route.vertices[step]] = static_cast<std::int32_t>(route.vertices[step - 1]);
  }
  return check.fault.empty() ? check_routes(ends.source, predecessors) : check;
}

DistanceCheck DistanceChecker::check_routes(std::int64_t source,
                                            std::span<const std::int32_t> predecessors) {
  return searches().run(1, 1, {.stop = sampling_.monitor.stop}, [&](std::int64_t /*index*/) {
    return searches_->fault_of(source, predecessors, searches_->from(source));
  });
}

DistanceCheck DistanceChecker::check_pairs(std::span<const VertexPair> pairs,
                                           const Matrix& distances) {
  if (distances.rows() != std::ssize(pairs) || distances.columns() != 1) {
    return {.fault = wrong_shape(distances.rows(), distances.columns(), std::ssize(pairs), 1)};
  }
  std::map<std::int64_t, std::vector<std::int64_t>> rows_by_source;
  for (std::int64_t row = 0; row < std::ssize(pairs); ++row) {
    rows_by_source[pairs[row].source].push_back(row);
  }
  std::vector<std::span<const std::int64_t>> groups;
  groups.reserve(rows_by_source.size());
  for (const auto& [source, rows] : rows_by_source) groups.emplace_back(rows);

  const auto chosen = searches().sample(std::ssize(groups), steps_, sampling_.seed);
  const auto find_fault = [&](std::int64_t index) {
    const std::span<const std::int64_t> rows = groups[chosen[index]];
    const std::vector<Reach> expected = searches_->from(pairs[rows.front()].source);
    for (const std::int64_t row : rows) {
      const std::string fault =
          searches_->fault_of(pairs[row], distances.at(row, 0), expected[pairs[row].target]);
      if (!fault.empty()) return fmt::format("pair {}, {}", row + 1, fault);
    }
    return std::string();
  };
  const auto [checked_groups, fault] =
      searches_->run(std::ssize(chosen), sampling_.threads, sampling_.monitor, find_fault);
  DistanceCheck check{.fault = fault};
  for (std::int64_t i = 0; i < checked_groups; ++i) {
    check.checked_rows += std::ssize(groups[chosen[i]]);
  }
  return check;
}

}  // namespace runnel::detail::measure
