// The weights of a contraction hierarchy. With them, some shortest path between any two vertices
// climbs by arcs of `up`, and then descends by arcs of `down`.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "paths/hierarchy/elimination_tree.hpp"

namespace runnel::detail::apsp {

/// For each rank, its arcs to or from higher ones.
struct HigherArcs : Links {
  std::vector<double> weights;
};

struct Metric {
  std::shared_ptr<const HigherArcs> up;
  std::shared_ptr<const HigherArcs> down;  ///< The same as `up` if the graph is symmetric.
  double bound = 0;                        ///< No distance is greater.
};

/// Weighs the shortcuts, and drops those that no shortest path needs. `weight_of` gives no negative
/// number.
[[nodiscard]] Metric customize(const Graph& graph,
                               const std::function<double(const Edge&)>& weight_of,
                               const EliminationTree& tree, const Links& shortcuts, int threads,
                               const Monitor& monitor);

}  // namespace runnel::detail::apsp
