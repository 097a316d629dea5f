// The rules that keep or drop a match. They run on the host and in CUDA kernels.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "match/descriptor_data.hpp"
#include "runnel/match.hpp"

namespace runnel::detail::match {

/// Options that have been checked, with COLMAP's rule spelt out.
struct Rules : MatchOptions {
  /// Throws InputError or UnsupportedError.
  Rules(const MatchOptions& options, const DescriptorOutline& queries,
        const DescriptorOutline& train);

  [[nodiscard]] constexpr bool only_best() const { return ratio || cross_check; }
  /// How many of the nearest rows the tests look at, for a query and on the way back.
  [[nodiscard]] constexpr std::int64_t listed() const { return ratio ? 2 : cross_check ? 1 : k; }
  [[nodiscard]] constexpr std::int64_t listed_back() const { return colmap ? 2 : 1; }

  /// Empties the places of one query's list that fail the tests of distance.
  template <typename Real>
  constexpr void test(std::int64_t* indices, Real* scores) const {
    // COLMAP scales SIFT descriptors to a length of 512.
    for (std::int64_t place = 0; colmap && place < listed(); ++place) {
      scores[place] = std::acos(std::min<Real>(scores[place] / (512 * 512), 1));
    }
    // With no second neighbour its score is NaN, and the test fails.
    if (ratio && !(scores[0] < *ratio * scores[1])) drop(indices[0], scores[0]);
    for (std::int64_t place = 0; max_distance && place < listed(); ++place) {
      const bool at_limit = colmap && scores[place] == *max_distance;
      if (scores[place] > *max_distance || at_limit) drop(indices[place], scores[place]);
    }
  }

  static constexpr void drop(std::int64_t& index, double& score) {
    index = -1;
    score = std::numeric_limits<double>::quiet_NaN();
  }
};

}  // namespace runnel::detail::match
