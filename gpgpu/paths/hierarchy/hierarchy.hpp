// The sparse method: a customizable contraction hierarchy.
//
// Some shortest path between two vertices climbs from the first and descends to the second. So a
// pair takes two climbs, each along one path of the elimination tree. A row takes one climb, and
// then one sweep down over all that leads to its targets, which many sources can share.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "paths/hierarchy/metric.hpp"
#include "paths/rows/row_method.hpp"

namespace runnel::detail::apsp {

struct Hierarchy {
  std::shared_ptr<const EliminationTree> tree;
  Metric metric;

  /// Sets lengths[d] to that of the climb from `rank` to its ancestor at depth d, by these arcs.
  void climb(const HigherArcs& arcs, std::int32_t rank, std::span<double> lengths) const;
};

/// A graph's order and shortcuts, before they are weighed.
struct Contraction {
  std::shared_ptr<const EliminationTree> tree;
  Links shortcuts;

  /// Of the split graph, which is ordered unless `model` has an order that fits. Empty if it would
  /// have more than `most_triangles`.
  [[nodiscard]] static std::optional<Contraction> of(Numbers& numbers, const Links& links,
                                                     double most_triangles, const Prepared* model);
  [[nodiscard]] Hierarchy weighed(Numbers& numbers) const;
};

[[nodiscard]] RowMethod hierarchy_method(Numbers& numbers, Device& device,
                                         const Hierarchy& hierarchy);

}  // namespace runnel::detail::apsp
