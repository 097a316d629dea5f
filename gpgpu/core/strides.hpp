#pragma once

#include <algorithm>

#include "runnel/array.hpp"

namespace runnel::detail {

/// Whether each element follows the one before, with no gap.
[[nodiscard]] inline bool is_row_major(const Extents& extents, const Extents& strides) {
  std::int64_t stride = 1;
  for (std::size_t axis = extents.size(); axis-- > 0; stride *= extents[axis]) {
    if (extents[axis] > 1 && strides[axis] != stride) return std::ranges::count(extents, 0) > 0;
  }
  return true;
}

}  // namespace runnel::detail
