// Bellman-Ford from all vertices at once, one strongly connected component after another, so that
// the acyclic parts of a graph take linear time. Within a component it keeps the tree of the edges
// that set each potential. When a vertex is lowered, those under it in the tree wait until the gain
// reaches them, and a negative cycle shows as soon as it closes (Tarjan's subtree disassembly).
//
// A potential is kept as the sum of two doubles, so that rounding neither fakes a cycle nor hides a
// small one behind large potentials. That leaves the error of writing fractions in binary, by which
// most cycles that sum to zero, such as 1/3, 1/7, -10/21, are not quite zero. So when a cycle turns
// up among fractions, the search is repeated with each fraction nudged up by more than that error.
#include "paths/numbers/potentials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <string>
#include <utility>

#include "graph/graph_data.hpp"
#include "paths/numbers/types.hpp"
#include "runnel/error.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {
namespace {

using Cycle = std::vector<std::int64_t>;

/// Fractions of these types are raised by this share of their size before a cycle is believed.
constexpr double float32_nudge = 0x1p-23;
constexpr double float64_nudge = 0x1p-40;

struct Potential {
  double high = 0;
  double low = 0;

  /// The rounded sum, and exactly what the rounding lost.
  [[nodiscard]] static Potential sum(double a, double b) {
    const double high = a + b;
    const double b_as_added = high - a;
    return {high, (a - (high - b_as_added)) + (b - b_as_added)};
  }

  [[nodiscard]] Potential plus(double weight) const {
    const Potential first = sum(high, weight);
    return sum(first.high, first.low + low);
  }

  /// By more than rounding could explain, even after millions of additions.
  [[nodiscard]] bool is_below(const Potential& other) const {
    return (high - other.high) + (low - other.low) < 0x1p-80 * other.high;
  }
};

/// The edges that leave each vertex.
class OutEdges {
 public:
  OutEdges(const Graph& graph, const Monitor& monitor) : graph_(graph), monitor_(monitor) {
    const GraphData& data = graph.data();
    if (data.matrix && data.weights.count > data.vertex_count * data.vertex_count / 16) return;
    // A row may be visited n times, so a sparse matrix is read just once.
    if (data.matrix) read_ = arcs_of(graph);
    arcs_ = data.matrix ? read_ : data.arcs;
    first_arc_.resize(data.vertex_count + 1);
    for (const Edge& arc : arcs_) ++first_arc_[arc.source + 1];
    std::partial_sum(first_arc_.begin(), first_arc_.end(), first_arc_.begin());
  }

  /// Valid until the next call.
  [[nodiscard]] std::span<const Edge> from(std::int32_t vertex) {
    throw_if_stopped(monitor_);
    if (first_arc_.empty()) return read_ = graph_.edges_from(vertex);
    return arcs_.subspan(first_arc_[vertex], first_arc_[vertex + 1] - first_arc_[vertex]);
  }

 private:
  const Graph& graph_;
  const Monitor& monitor_;
  std::vector<Edge> read_;
  std::span<const Edge> arcs_;
  std::vector<std::int64_t> first_arc_;
};

/// The strongly connected components of the edges up to some weight, by Tarjan's search.
struct Components {
  Components(OutEdges& edges, std::int32_t n, double heaviest) : of(n, unknown), order(n) {
    std::vector<std::int32_t> visit(n, unknown);  // Each vertex's place in `open`.
    std::vector<std::int32_t> open;
    struct Step {
      std::int32_t vertex;
      std::int32_t lowest_visit;
      std::size_t next_edge;
    };
    std::vector<Step> path;
    const auto enter = [&](std::int32_t vertex) {
      visit[vertex] = static_cast<std::int32_t>(open.size());
      open.push_back(vertex);
      path.push_back({vertex, visit[vertex], 0});
    };
    std::int32_t unplaced = n;
    for (std::int32_t root = 0; root < n; ++root) {
      if (visit[root] == unknown) enter(root);
      while (!path.empty()) {
        Step& step = path.back();
        const std::span<const Edge> leaving = edges.from(step.vertex);
        for (; step.next_edge < leaving.size(); ++step.next_edge) {
          const auto& [source, target, weight] = leaving[step.next_edge];
          if (weight > heaviest) continue;
          if (visit[target] == unknown) break;
          if (of[target] == unknown) step.lowest_visit = std::min(step.lowest_visit, visit[target]);
        }
        if (step.next_edge < leaving.size()) {
          enter(leaving[step.next_edge].target);
          continue;
        }
        const Step done = step;
        path.pop_back();
        if (done.lowest_visit < visit[done.vertex]) {
          path.back().lowest_visit = std::min(path.back().lowest_visit, done.lowest_visit);
          continue;
        }
        for (const std::int32_t end = unplaced; std::ssize(open) > done.lowest_visit;
             open.pop_back()) {
          of[open.back()] = end;
          order[--unplaced] = open.back();
        }
      }
    }
  }

  static constexpr std::int32_t unknown = -1;
  std::vector<std::int32_t> of;  ///< For each vertex, where its component ends in `order`.
  /// The vertices component by component. No edge leads to an earlier component.
  std::vector<std::int32_t> order;
};

/// Whether the graph is a matrix whose only negative value is -1.
bool may_mark_no_edge_by_minus_one(const Graph& graph) {
  const GraphData& data = graph.data();
  const double minus_one = -data.weights.factor;
  if (!data.matrix || data.weights.lowest != minus_one) return false;
  std::vector<double> row(data.vertex_count);
  for (std::int64_t source = 0; source < data.vertex_count; ++source) {
    data.matrix->read_row(source, row);
    if (std::ranges::any_of(row, [&](double weight) { return weight < 0 && weight > minus_one; }))
      return false;
  }
  return true;
}

[[noreturn]] void throw_cycle(const Graph& graph, Cycle cycle) {
  constexpr std::size_t most_named = 100;
  std::ranges::rotate(cycle, std::ranges::min_element(cycle));
  std::string names;
  for (std::size_t i = 0; i < std::min(cycle.size(), most_named); ++i) {
    names += graph.label(cycle[i]) + " -> ";
  }
  if (cycle.size() > most_named) names += fmt::format("({} more) -> ", cycle.size() - most_named);
  names += graph.label(cycle.front());
  if (may_mark_no_edge_by_minus_one(graph)) {
    names += " (the matrix's only negative value is -1; if that means no edge, write inf for it)";
  } else if (!graph.directed() && cycle.size() == 2) {
    names += " (an undirected edge can be crossed both ways)";
  }
  throw NegativeCycleError("negative cycle: " + names, std::move(cycle));
}

class BellmanFord {
 public:
  BellmanFord(const Graph& graph, const Monitor& monitor)
      : graph_(graph),
        monitor_(monitor),
        n_(static_cast<std::int32_t>(graph.vertex_count())),
        edges_(graph, monitor),
        components_(edges_, n_, infinity) {
    // Within a component, one pass in this order settles any run of negative edges.
    components_.order = Components(edges_, n_, 0).order;
    std::ranges::stable_sort(components_.order, {},
                             [&](std::int32_t vertex) { return components_.of[vertex]; });
  }

  /// Runs until the potentials settle, or a negative cycle is found.
  [[nodiscard]] Cycle run(double nudge) {
    constexpr std::int64_t scans_a_report = 1 << 12;
    nodes_.assign(n_ + 1, {});
    root().depth = 0;
    root().before = root().after = n_;
    queue_.clear();
    std::int64_t scans = 0;
    const std::vector<std::int32_t>& order = components_.order;
    for (std::int32_t next = 0; next < n_;) {
      const double done = static_cast<double>(next) / n_;
      for (const std::int32_t end = components_.of[order[next]]; next < end; ++next)
        attach(order[next], n_);
      for (; !queue_.empty(); queue_.pop_front()) {
        if (scans++ % scans_a_report == 0) report_progress(monitor_, "reweighting", done);
        if (Cycle cycle = scan(queue_.front(), nudge); !cycle.empty()) return cycle;
      }
    }
    return {};
  }

  [[nodiscard]] std::vector<double> potentials() const {
    std::vector<double> rounded(n_);
    for (std::int32_t vertex = 0; vertex < n_; ++vertex) {
      rounded[vertex] = nodes_[vertex].potential.high;
    }
    return rounded;
  }

 private:
  static constexpr std::int32_t detached = -1;

  /// The tree is kept as a ring in preorder, so a vertex's descendants are the deeper run after it.
  struct Node {
    Potential potential;
    std::int32_t parent = 0;
    std::int32_t depth = detached;
    std::int32_t before = 0;
    std::int32_t after = 0;
    bool is_queued = false;
  };

  Node& root() { return nodes_[n_]; }

  void attach(std::int32_t vertex, std::int32_t parent) {
    Node& node = nodes_[vertex];
    node.parent = node.before = parent;
    node.depth = nodes_[parent].depth + 1;
    node.after = std::exchange(nodes_[parent].after, vertex);
    nodes_[node.after].before = vertex;
    if (!std::exchange(node.is_queued, true)) queue_.push_back(vertex);
  }

  void detach_subtree(std::int32_t vertex) {
    Node& top = nodes_[vertex];
    if (top.depth == detached) return;
    std::int32_t after = top.after;
    for (; nodes_[after].depth > top.depth; after = nodes_[after].after) {
      nodes_[after].depth = detached;
    }
    nodes_[top.before].after = after;
    nodes_[after].before = top.before;
    top.depth = detached;
  }

  /// Lowers the ends of a vertex's edges, unless one of those closes a negative cycle.
  [[nodiscard]] Cycle scan(std::int32_t source, double nudge) {
    Node& from = nodes_[source];
    from.is_queued = false;
    if (from.depth == detached) return {};
    for (const auto& [same_source, target, weight] : edges_.from(source)) {
      if (weight < 0 && target == source) throw_cycle(graph_, {source});
      if (weight < 0 && !graph_.directed()) throw_cycle(graph_, {source, target});
      const bool is_nudged = nudge > 0 && weight != std::trunc(weight);
      const Potential through =
          from.potential.plus(is_nudged ? weight + nudge * std::abs(weight) : weight);
      if (weight < 0 && !std::isfinite(through.high)) throw_too_wide(ElementType::f64, false);
      Node& to = nodes_[target];
      const bool is_lowered = through.is_below(to.potential);
      if (is_lowered) to.potential = through;
      // A gain can be lost to rounding on its way down, and the child must still come back.
      if (!is_lowered && (to.depth != detached || to.parent != source)) continue;
      if (components_.of[target] != components_.of[source]) continue;
      detach_subtree(target);
      if (from.depth == detached) return path_down(target, source);
      attach(target, source);
    }
    return {};
  }

  [[nodiscard]] Cycle path_down(std::int32_t top, std::int32_t bottom) const {
    Cycle path{bottom};
    while (path.back() != top) path.push_back(nodes_[path.back()].parent);
    std::ranges::reverse(path);
    return path;
  }

  const Graph& graph_;
  const Monitor& monitor_;
  std::int32_t n_;
  OutEdges edges_;
  Components components_;
  std::vector<Node> nodes_;
  std::deque<std::int32_t> queue_;
};

}  // namespace

std::vector<double> find_potentials(const Graph& graph, const Monitor& monitor) {
  const GraphData& data = graph.data();
  if (data.weights.lowest >= 0) return {};
  BellmanFord search(graph, monitor);
  Cycle cycle = search.run(0);
  if (!cycle.empty() && !data.weights.whole) {
    cycle = search.run(data.weights.float32 ? float32_nudge : float64_nudge);
  }
  if (!cycle.empty()) throw_cycle(graph, std::move(cycle));
  return search.potentials();
}

}  // namespace runnel::detail::apsp
