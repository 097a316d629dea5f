// The sweep down a hierarchy, cut to the vertices from which its arcs lead to some target.
#pragma once

#include <vector>

#include "paths/hierarchy/hierarchy.hpp"
#include "paths/rows/lanes.hpp"

namespace runnel::detail::apsp {

/// By falling rank, and with each vertex's depth for its row. A target that repeats has a step for
/// each of its columns.
[[nodiscard]] std::vector<Step> steps_down_to(const Hierarchy& hierarchy,
                                              std::span<const std::int32_t> targets);

/// Calls visit(tail, weight) for each arc of each step in turn.
void for_each_arc(const Hierarchy& hierarchy, std::span<const Step> steps, auto visit) {
  const HigherArcs& down = *hierarchy.metric.down;
  for (const Step& step : steps) {
    for (std::int32_t arc = down.starts[step.rank]; arc < down.starts[step.rank + 1]; ++arc) {
      visit(down.ends[arc], down.weights[arc]);
    }
  }
}

[[nodiscard]] std::unique_ptr<RowMaker> sweep_on_host(Numbers& numbers, const Hierarchy& hierarchy,
                                                      const RowShape& shape);
[[nodiscard]] std::unique_ptr<RowMaker> sweep_on_device(Numbers& numbers, Device& device,
                                                        const Hierarchy& hierarchy,
                                                        const RowShape& shape);

}  // namespace runnel::detail::apsp
