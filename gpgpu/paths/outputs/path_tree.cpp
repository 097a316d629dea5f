// Recovers paths from finished distances. An edge's slack is how much longer the way through it is
// than the known distance to its end, and a shortest path is one with no slack. A tree is grown
// from the source, breadth first along edges with no slack but for rounding, and where those give
// out, along the edge with the least. That survives any rounding and zero-weight cycles: a tree
// always arrives, and has no loops. Of the edges that reach a vertex in one round, that from the
// lowest vertex wins, as in the twin, shaders/paths/passes/trace.glsl.
#include "paths/outputs/path_tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <numeric>
#include <queue>
#include <tuple>

#include "graph/graph_data.hpp"
#include "paths/numbers/types.hpp"
#include "runnel/error.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel {
namespace detail::apsp {

/// The edges by which paths from one source may leave each vertex.
class Exits {
 public:
  Exits(const Tracer& tracer, std::int64_t source) : tracer_(tracer), source_(source) {}

  /// Valid until the next call.
  [[nodiscard]] std::span<const Edge> from(std::int32_t vertex) {
    if (tracer_.is_terminal_[vertex] && vertex != source_) return {};
    const GraphData& graph = tracer_.graph_.data();
    if (graph.matrix) return row_ = tracer_.graph_.edges_from(vertex);
    const std::vector<std::int64_t>& first = tracer_.first_arc_;
    return std::span(graph.arcs).subspan(first[vertex], first[vertex + 1] - first[vertex]);
  }

 private:
  const Tracer& tracer_;
  std::int64_t source_;
  std::vector<Edge> row_;
};

namespace {

constexpr std::int32_t no_predecessor = -1;

/// Grows the tree of paths from one source, over the vertices whose distance is given.
class PathTree {
 public:
  /// Slack of up to `rounding` times a distance counts as none.
  PathTree(Exits& exits, std::int32_t source, std::span<const double> distances, double rounding)
      : distances_(distances),
        rounding_(rounding),
        before_(distances.size(), no_predecessor),
        members_(distances.size() + 1) {
    const auto given = [](double distance) { return distance < infinity; };
    const std::int64_t wanted = std::ranges::count_if(distances, given) + !given(distances[source]);
    attach(source, source);
    for (std::int64_t first = 0; size_ < wanted;) {
      for (std::int64_t next = first; next < size_ && size_ < wanted;) {
        const std::int64_t last = size_;
        // Where members come in order, no later offer can win.
        const bool may_stop = std::is_sorted(&members_[next], &members_[last]);
        for (; next < last && (!may_stop || size_ < wanted); ++next) {
          offer_tight_edges(exits.from(members_[next]));
        }
        for (std::int64_t i = last; i < size_; ++i) before_[members_[i]] &= ~offered;
      }
      if (size_ == wanted) break;
      for (; first < size_; ++first) note_detours(exits.from(members_[first]));
      if (!take_least_detour()) break;
    }
    before_[source] = no_predecessor;
  }

  /// Whether it is short of a vertex or took an edge with much slack, and an edge leads out of it
  /// to a vertex whose distance is not given.
  [[nodiscard]] bool may_need_gaps() const { return is_strained_ && meets_gap_; }
  [[nodiscard]] std::vector<std::int32_t> predecessors() && { return std::move(before_); }

 private:
  /// Marks a predecessor that a lower one may yet replace, until the round ends.
  static constexpr std::int32_t offered = std::numeric_limits<std::int32_t>::min();

  using Detour = std::tuple<double, std::int32_t, std::int32_t>;  // Slack, target and source.

  [[nodiscard]] double slack_of(const Edge& edge) const {
    return distances_[edge.source] + edge.weight - distances_[edge.target];
  }

  void attach(std::int32_t vertex, std::int32_t predecessor) {
    before_[vertex] = predecessor;
    members_[size_++] = vertex;
  }

  /// Written without branches, since which edges are tight cannot be predicted.
  void offer_tight_edges(std::span<const Edge> edges) {
    for (const Edge& edge : edges) {
      const double distance = distances_[edge.target];
      const std::uint32_t is_tight =
          int{distance < infinity} & int{slack_of(edge) <= rounding_ * std::abs(distance)};
      // Unsigned, a settled predecessor is less than an offer, and that is less than none.
      const auto before = static_cast<std::uint32_t>(before_[edge.target]);
      const std::uint32_t offer =
          static_cast<std::uint32_t>(edge.source | offered) | (is_tight - 1);
      before_[edge.target] = static_cast<std::int32_t>(std::min(before, offer));
      members_[size_] = edge.target;
      size_ += is_tight & int{before == ~0U};
    }
  }

  void note_detours(std::span<const Edge> edges) {
    for (const Edge& edge : edges) {
      if (before_[edge.target] != no_predecessor) continue;
      if (distances_[edge.target] < infinity) {
        detours_.emplace(slack_of(edge), edge.target, edge.source);
      } else {
        meets_gap_ = true;
      }
    }
  }

  bool take_least_detour() {
    for (; !detours_.empty(); detours_.pop()) {
      const auto [slack, target, source] = detours_.top();
      if (before_[target] != no_predecessor) continue;
      if (slack > 16 * rounding_ * std::abs(distances_[target])) is_strained_ = true;
      attach(target, source);
      return true;
    }
    is_strained_ = true;
    return false;
  }

  std::span<const double> distances_;
  double rounding_;
  std::vector<std::int32_t> before_;
  std::vector<std::int32_t> members_;  ///< In the order in which they joined.
  std::int64_t size_ = 0;
  std::priority_queue<Detour, std::vector<Detour>, std::greater<>> detours_;
  bool is_strained_ = false;
  bool meets_gap_ = false;
};

/// Finds the distances that max_distance cut off, by Bellman-Ford from those that it left. A path
/// to a near vertex can lead through a far one, by a negative edge or by rounding.
std::vector<double> fill_gaps(Exits& exits, std::span<const double> given) {
  // A cycle may be negative by rounding alone, so a gain that small is none.
  constexpr double least_gain = 0x1p-40;
  const auto n = static_cast<std::int32_t>(given.size());
  std::vector<double> distances(given.begin(), given.end());
  std::vector<std::int32_t> hops(n);
  std::vector<bool> is_waiting(n);
  std::deque<std::int32_t> waiting;
  for (std::int32_t vertex = 0; vertex < n; ++vertex) {
    if (given[vertex] < infinity) waiting.push_back(vertex);
  }
  for (; !waiting.empty(); waiting.pop_front()) {
    is_waiting[waiting.front()] = false;
    if (hops[waiting.front()] == n) continue;
    for (const auto [from, to, weight] : exits.from(waiting.front())) {
      const double through = distances[from] + weight;
      const double margin = weight == std::trunc(weight) ? 0 : least_gain * std::abs(through);
      if (given[to] < infinity || through + margin >= distances[to]) continue;
      distances[to] = through;
      hops[to] = hops[from] + 1;
      if (!is_waiting[to]) waiting.push_back(to);
      is_waiting[to] = true;
    }
  }
  return distances;
}

/// Keeps only the paths that end at a vertex whose distance was given.
void prune_tree(std::vector<std::int32_t>& predecessors, std::span<const double> given) {
  std::vector<std::int32_t> kept(predecessors.size(), no_predecessor);
  for (std::int32_t end = 0; end < std::ssize(given); ++end) {
    if (given[end] == infinity) continue;
    for (auto vertex = end; vertex >= 0 && kept[vertex] < 0; vertex = predecessors[vertex]) {
      kept[vertex] = predecessors[vertex];
    }
  }
  predecessors = std::move(kept);
}

}  // namespace

double slack_tolerance(const Graph& graph, bool is_float64) {
  if (graph.data().weights.whole) return 0;
  return is_float64 ? 0x1p-52 : 0x1p-23;
}

Tracer::Tracer(Graph graph, bool is_float64)
    : graph_(std::move(graph)),
      tolerance_(slack_tolerance(graph_, is_float64)),
      first_arc_(graph_.vertex_count() + 1),
      is_terminal_(graph_.vertex_count()) {
  constexpr std::int64_t arcs_a_bisection = 64;  // The two take about as long.
  const std::vector<Edge>& arcs = graph_.data().arcs;
  if (std::ssize(arcs) > arcs_a_bisection * graph_.vertex_count()) {
    for (std::int64_t vertex = 1; vertex <= graph_.vertex_count(); ++vertex) {
      first_arc_[vertex] = std::ranges::lower_bound(arcs, vertex, {}, &Edge::source) - arcs.begin();
    }
  } else {
    for (const Edge& arc : arcs) ++first_arc_[arc.source + 1];
    std::partial_sum(first_arc_.begin(), first_arc_.end(), first_arc_.begin());
  }
  for (const std::int64_t terminal : graph_.terminals()) is_terminal_[terminal] = true;
}

std::vector<std::int32_t> Tracer::tree(std::int64_t source,
                                       std::span<const double> distances) const {
  const auto root = static_cast<std::int32_t>(source);
  Exits exits(*this, source);
  PathTree tree(exits, root, distances, tolerance_);
  const bool needs_gaps = tree.may_need_gaps();
  std::vector<std::int32_t> predecessors = std::move(tree).predecessors();
  if (needs_gaps) {
    predecessors = PathTree(exits, root, fill_gaps(exits, distances), tolerance_).predecessors();
    prune_tree(predecessors, distances);
  }
  for (std::int64_t vertex = 0; vertex < graph_.vertex_count(); ++vertex) {
    if (predecessors[vertex] < 0 && vertex != source && distances[vertex] != infinity) {
      throw InputError("the distances do not belong to this graph: they have a path that it lacks");
    }
  }
  return predecessors;
}

std::vector<std::int64_t> path_to(std::int64_t target, std::span<const std::int32_t> tree) {
  std::vector<std::int64_t> path;
  for (std::int64_t vertex = target; vertex >= 0; vertex = tree[vertex]) path.push_back(vertex);
  std::ranges::reverse(path);
  return path;
}

}  // namespace detail::apsp

std::vector<std::int32_t> find_predecessors(const Graph& graph, std::int64_t source,
                                            std::span<const double> distances, bool is_float64) {
  const std::int64_t n = graph.vertex_count();
  if (std::ssize(distances) != n) {
    throw InputError(
        fmt::format("{} distances do not belong to a graph of {} vertices", distances.size(), n));
  }
  if (source < 0 || source >= n) {
    throw InputError(fmt::format("there is no vertex {} in a graph of {}", source, n));
  }
  const detail::apsp::Scale scale = scale_for(graph.data().weights, Precision::automatic);
  std::vector<double> units(distances.begin(), distances.end());
  scale.to_units(units);
  return detail::apsp::Tracer(to_units(graph, scale), is_float64).tree(source, units);
}

std::vector<std::int64_t> find_path(const Graph& graph, const Matrix& distances,
                                    std::int64_t source, std::int64_t target) {
  const std::int64_t n = graph.vertex_count();
  if (distances.rows() != n || distances.columns() != n) {
    throw InputError(fmt::format("{} x {} distances do not belong to a graph of {} vertices",
                                 distances.rows(), distances.columns(), n));
  }
  if (distances.at(source, target) == detail::apsp::infinity) return {};

  std::vector<double> row(n);
  distances.read_row(source, row);
  return detail::apsp::path_to(target,
                               find_predecessors(graph, source, row, distances.is_float64()));
}

}  // namespace runnel
