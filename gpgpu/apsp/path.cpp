// Recovers a path from finished distances. An edge's slack is how much longer the way through it is
// than the known distance to its end, and a shortest path is one with no slack. Searching for the
// least slack, rather than following edges that have none, survives rounding and zero-weight
// cycles: a search tree always arrives, and has no loops.
#include <fmt/core.h>

#include <algorithm>

#include "apsp/search.hpp"
#include "runnel/error.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel {

std::vector<std::int64_t> find_path(const Graph& graph, const Matrix& distances,
                                    std::int64_t source, std::int64_t target) {
  using detail::apsp::infinity;
  const std::int64_t n = graph.vertex_count();
  if (distances.rows() != n || distances.columns() != n) {
    throw InputError(fmt::format("{} x {} distances do not belong to a graph of {} vertices",
                                 distances.rows(), distances.columns(), n));
  }
  if (distances.at(source, target) == infinity) return {};

  std::vector<double> distance(n);
  distances.read_row(source, distance);
  const auto tree = detail::apsp::search(graph, source, target, [&](const Edge& edge) {
    return std::max(0.0, distance[edge.source] + edge.weight - distance[edge.target]);
  });
  if (tree.cost[target] == infinity) {
    throw InputError("the distances do not belong to this graph: they have a path that it lacks");
  }

  std::vector<std::int64_t> path{target};
  while (path.back() != source) path.push_back(tree.parent[path.back()]);
  std::ranges::reverse(path);
  return path;
}

}  // namespace runnel
