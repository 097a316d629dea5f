#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <tuple>
#include <vector>

#include "graph/value_range.hpp"
#include "runnel/graph.hpp"

namespace runnel::detail::apsp {

struct SearchTree {
  static constexpr std::int64_t no_parent = -1;
  std::vector<double> cost;  ///< Infinite where a vertex was not reached.
  std::vector<std::int64_t> parent;
};

/// Dijkstra's search from one vertex, with `cost_of(edge)` ≥ 0 in place of the weights. Of equal
/// costs, the way with fewer edges wins. It stops early if it settles `target`.
template <typename CostOf>
[[nodiscard]] SearchTree search(const Graph& graph, std::int64_t source, std::int64_t target,
                                CostOf cost_of) {
  const std::int64_t n = graph.vertex_count();
  SearchTree tree{std::vector<double>(n, infinity),
                  std::vector<std::int64_t>(n, SearchTree::no_parent)};
  std::vector<std::int64_t> hops(n, 0);
  using Entry = std::tuple<double, std::int64_t, std::int64_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> frontier;
  tree.cost[source] = 0;
  frontier.emplace(0, 0, source);

  while (!frontier.empty()) {
    const auto [cost, hop_count, vertex] = frontier.top();
    frontier.pop();
    if (cost != tree.cost[vertex] || hop_count != hops[vertex]) continue;
    if (vertex == target) break;
    for (const Edge& edge : graph.edges_from(vertex)) {
      const std::tuple<double, std::int64_t> through(cost + cost_of(edge), hop_count + 1);
      const auto best = std::tie(tree.cost[edge.target], hops[edge.target]);
      if (through < best) {
        std::tie(tree.cost[edge.target], hops[edge.target]) = through;
        tree.parent[edge.target] = vertex;
        frontier.emplace(tree.cost[edge.target], hop_count + 1, edge.target);
      }
    }
  }
  return tree;
}

}  // namespace runnel::detail::apsp
