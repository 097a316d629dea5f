// Trees of shortest paths from finished distances, on the host.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runnel/graph.hpp"

namespace runnel::detail::apsp {

/// The share of a distance up to which slack counts as none: the relative error of two roundings.
/// Too little costs only time, and too much takes a longer way.
[[nodiscard]] double slack_tolerance(const Graph& graph, bool is_float64);

/// Any thread may trace.
class Tracer {
 public:
  /// Decimals must be in whole units, in the graph as in the distances.
  Tracer(Graph graph, bool is_float64);

  /// As find_predecessors().
  [[nodiscard]] std::vector<std::int32_t> tree(std::int64_t source,
                                               std::span<const double> distances) const;

 private:
  friend class Exits;

  Graph graph_;
  double tolerance_;
  std::vector<std::int64_t> first_arc_;
  std::vector<bool> is_terminal_;
};

/// The vertices from a tree's source to one that it reaches.
[[nodiscard]] std::vector<std::int64_t> path_to(std::int64_t target,
                                                std::span<const std::int32_t> tree);

}  // namespace runnel::detail::apsp
