#pragma once

#include <queue>

#include "graph/graph_data.hpp"

namespace runnel::detail {

/// Dijkstra's search from one vertex, for when there are too few to repay preparing the graph.
/// `cost_of(edge)` ≥ 0 takes the place of the weights.
[[nodiscard]] std::vector<double> costs_from(const Graph& graph, std::int64_t source,
                                             auto cost_of) {
  std::vector<double> costs(graph.vertex_count(), apsp::infinity);
  using Entry = std::pair<double, std::int64_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> frontier;
  frontier.emplace(costs[source] = 0, source);
  while (!frontier.empty()) {
    const auto [cost, vertex] = frontier.top();
    frontier.pop();
    if (cost != costs[vertex]) continue;
    for (const Edge& edge : graph.edges_from(vertex)) {
      const double through = cost + cost_of(edge);
      if (through < costs[edge.target]) frontier.emplace(costs[edge.target] = through, edge.target);
    }
  }
  return costs;
}

}  // namespace runnel::detail
