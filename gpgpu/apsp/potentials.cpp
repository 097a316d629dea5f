// Bellman-Ford from all vertices at once. Two things keep rounding from faking a negative cycle:
// fractions are nudged up by more than the error of writing them in binary, and sums round upward.
#include "apsp/potentials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "apsp/graph_data.hpp"
#include "core/progress.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::apsp {
namespace {

constexpr std::int64_t no_vertex = -1;

/// Without this, most cycles that sum to zero in decimal, such as 0.7, 0.1, -0.8, look negative.
double relative_nudge(const GraphData& graph) {
  if (graph.weights.whole) return 0;
  return graph.matrix && !graph.matrix->is_float64() ? 0x1p-23 : 0x1p-40;
}

double add_rounding_up(double a, double b) {
  const double sum = a + b;
  const double b_as_added = sum - a;
  const double lost = (a - (sum - b_as_added)) + (b - b_as_added);
  return lost > 0 ? std::nextafter(sum, infinity) : sum;
}

[[noreturn]] void throw_cycle(const Graph& graph, std::vector<std::int64_t> cycle) {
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

/// A cycle among the edges that last lowered each potential is a negative one.
void check_for_cycle(const Graph& graph, const std::vector<std::int64_t>& parent) {
  std::vector<std::int64_t> reached_from(parent.size(), no_vertex);
  for (std::int64_t start = 0; start < std::ssize(parent); ++start) {
    std::int64_t vertex = start;
    for (; vertex != no_vertex && reached_from[vertex] == no_vertex; vertex = parent[vertex]) {
      reached_from[vertex] = start;
    }
    if (vertex == no_vertex || reached_from[vertex] != start) continue;
    std::vector<std::int64_t> cycle{vertex};
    for (auto step = parent[vertex]; step != vertex; step = parent[step]) cycle.push_back(step);
    std::ranges::reverse(cycle);
    throw_cycle(graph, std::move(cycle));
  }
}

}  // namespace

std::vector<double> find_potentials(const Graph& graph, const Monitor& monitor) {
  if (graph.data().weights.lowest >= 0) return {};
  const std::int64_t n = graph.vertex_count();
  const double nudge = relative_nudge(graph.data());
  std::vector<double> potential(n, 0.0);
  std::vector<std::int64_t> parent(n, no_vertex);
  std::vector<bool> lowered(n, true);

  const auto relax_edges_from = [&](std::int64_t source) {
    for (const Edge& edge : graph.edges_from(source)) {
      if (edge.weight < 0 && edge.target == source) throw_cycle(graph, {source});
      if (edge.weight < 0 && !graph.directed()) throw_cycle(graph, {source, edge.target});
      const double through =
          add_rounding_up(potential[source], edge.weight + nudge * std::abs(edge.weight));
      if (through < potential[edge.target]) {
        potential[edge.target] = through;
        parent[edge.target] = source;
        lowered[edge.target] = true;
      }
    }
  };

  // Sweeping up and down in turn settles a chain in one pass, whichever way it is numbered.
  for (std::int64_t pass = 0; std::find(lowered.begin(), lowered.end(), true) != lowered.end();
       ++pass) {
    report_progress(monitor, "reweighting",
                    std::min(1.0, static_cast<double>(pass) / static_cast<double>(n)));
    for (std::int64_t step = 0; step < n; ++step) {
      const std::int64_t source = pass % 2 == 0 ? step : n - 1 - step;
      if (!lowered[source]) continue;
      throw_if_stopped(monitor);
      lowered[source] = false;
      relax_edges_from(source);
    }
    check_for_cycle(graph, parent);
  }
  return potential;
}

}  // namespace runnel::detail::apsp
