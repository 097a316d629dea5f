// The Bellman-Ford method. Every arc is relaxed for a block of sources at once, round after round,
// until no distance falls. That is far more work than a search does for each, but it is all on
// vectors, and in a small world there are few rounds.
#pragma once

#include "paths/rows/row_method.hpp"
#include "paths/search/network.hpp"

namespace runnel::detail::apsp {

[[nodiscard]] RowMethod relaxation_method(Numbers& numbers, Device& device);

/// `entering` has the arcs that enter each vertex.
[[nodiscard]] std::unique_ptr<RowMaker> relax_on_device(Numbers& numbers, Device& device,
                                                        const search::Network& entering,
                                                        const RowShape& shape);

/// Whether 16 bits hold all that is wanted.
[[nodiscard]] inline bool fits_u16(const RowShape& shape) {
  return shape.type == ElementType::i32 && shape.reach < cap<std::uint16_t>;
}

}  // namespace runnel::detail::apsp
