// Bellman-Ford from all vertices at once.
//
// A potential is kept as the sum of two doubles, so that rounding neither fakes a cycle nor hides a
// small one behind large potentials. That leaves the error of writing decimals in binary, by which
// most cycles that sum to zero, such as 0.7, 0.1, -0.8, are in fact negative. So when a cycle turns
// up among fractions, the search is repeated with each fraction nudged up by more than that error.
#include "apsp/potentials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "apsp/graph_data.hpp"
#include "apsp/lane_choice.hpp"
#include "core/progress.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::apsp {
namespace {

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

class BellmanFord {
 public:
  BellmanFord(const Graph& graph, const Monitor& monitor)
      : graph_(graph), monitor_(monitor), n_(graph.vertex_count()) {
    // A row may be visited n times, so a sparse matrix is read just once.
    if (!graph.data().matrix || graph.data().weights.count > n_ * n_ / 16) return;
    rows_.resize(n_);
    for (std::int64_t vertex = 0; vertex < n_; ++vertex) {
      throw_if_stopped(monitor);
      rows_[vertex] = graph.edges_from(vertex);
    }
  }

  /// Runs until the potentials settle, or a negative cycle is found.
  [[nodiscard]] Cycle run(double nudge) {
    potential_.assign(n_, {});
    parent_.assign(n_, no_vertex);
    lowered_.assign(n_, true);
    for (std::int64_t pass = 0; std::find(lowered_.begin(), lowered_.end(), true) != lowered_.end();
         ++pass) {
      report_progress(monitor_, "reweighting",
                      std::min(1.0, static_cast<double>(pass) / static_cast<double>(n_)));
      // Sweeping up and down in turn settles a chain in one pass, whichever way it is numbered.
      for (std::int64_t step = 0; step < n_; ++step) {
        const std::int64_t source = pass % 2 == 0 ? step : n_ - 1 - step;
        if (!lowered_[source]) continue;
        throw_if_stopped(monitor_);
        lowered_[source] = false;
        relax(rows_.empty() ? graph_.edges_from(source) : rows_[source], nudge);
      }
      if (Cycle cycle = cycle_among(parent_); !cycle.empty()) return cycle;
    }
    return {};
  }

  [[nodiscard]] std::vector<double> potentials() const {
    std::vector<double> rounded(n_);
    std::ranges::transform(potential_, rounded.begin(), &Potential::high);
    return rounded;
  }

 private:
  void relax(const std::vector<Edge>& edges, double nudge) {
    for (const auto& [source, target, weight] : edges) {
      if (weight < 0 && target == source) throw_cycle(graph_, {source});
      if (weight < 0 && !graph_.directed()) throw_cycle(graph_, {source, target});
      const bool is_nudged = nudge > 0 && weight != std::trunc(weight);
      const Potential through =
          potential_[source].plus(is_nudged ? weight + nudge * std::abs(weight) : weight);
      if (weight < 0 && !std::isfinite(through.high)) throw_too_wide(Lane::f64, false);
      if (through.is_below(potential_[target])) {
        potential_[target] = through;
        parent_[target] = source;
        lowered_[target] = true;
      }
    }
  }

  const Graph& graph_;
  const Monitor& monitor_;
  std::int64_t n_;
  std::vector<std::vector<Edge>> rows_;
  std::vector<Potential> potential_;
  std::vector<std::int64_t> parent_;
  std::vector<bool> lowered_;
};

}  // namespace

Cycle cycle_among(std::span<const std::int64_t> parents) {
  std::vector<std::int64_t> reached_from(parents.size(), no_vertex);
  for (std::int64_t start = 0; start < std::ssize(parents); ++start) {
    std::int64_t vertex = start;
    for (; vertex != no_vertex && reached_from[vertex] == no_vertex; vertex = parents[vertex]) {
      reached_from[vertex] = start;
    }
    if (vertex == no_vertex || reached_from[vertex] != start) continue;
    Cycle cycle{vertex};
    for (auto step = parents[vertex]; step != vertex; step = parents[step]) cycle.push_back(step);
    std::ranges::reverse(cycle);
    return cycle;
  }
  return {};
}

void throw_cycle(const Graph& graph, Cycle cycle) {
  constexpr std::size_t most_named = 100;
  std::ranges::rotate(cycle, std::ranges::min_element(cycle));
  std::string names;
  for (std::size_t i = 0; i < std::min(cycle.size(), most_named); ++i) {
    names += graph.label(cycle[i]) + " -> ";
  }
  if (cycle.size() > most_named) names += fmt::format("({} more) -> ", cycle.size() - most_named);
  names += graph.label(cycle.front());
  const bool one_edge = !graph.directed() && cycle.size() == 2;
  throw NegativeCycleError(
      fmt::format("negative cycle: {}{}", names,
                  one_edge ? " (an undirected edge can be crossed both ways)" : ""),
      std::move(cycle));
}

std::vector<double> find_potentials(const Graph& graph, const Monitor& monitor) {
  const GraphData& data = graph.data();
  if (data.weights.lowest >= 0) return {};
  BellmanFord search(graph, monitor);
  Cycle cycle = search.run(0);
  if (!cycle.empty() && !data.weights.whole) {
    cycle = search.run(data.matrix && !data.matrix->is_float64() ? float32_nudge : float64_nudge);
  }
  if (!cycle.empty()) throw_cycle(graph, std::move(cycle));
  return search.potentials();
}

}  // namespace runnel::detail::apsp
