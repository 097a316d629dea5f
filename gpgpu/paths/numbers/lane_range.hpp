#pragma once

#include <algorithm>

namespace runnel::detail::apsp {

/// What a matrix in types holds, as far as proving it exact goes.
struct LaneRange {
  double largest = 0;   ///< Of the entries under the cap.
  bool capped = false;  ///< Whether any entry has reached the cap.

  void merge(const LaneRange& other) {
    largest = std::max(largest, other.largest);
    capped = capped || other.capped;
  }
};

}  // namespace runnel::detail::apsp
