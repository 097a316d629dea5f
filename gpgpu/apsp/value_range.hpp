#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

namespace runnel::detail::apsp {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// What the choice of lanes needs to know about a set of numbers. +infinity is passed over.
struct ValueRange {
  std::int64_t count = 0;
  double lowest = infinity;
  double highest = -infinity;
  double finest = infinity;  ///< The smallest magnitude other than zero.
  bool whole = true;
  bool valid = true;  ///< No NaN and no -infinity.

  void add(std::span<const double> values);
  void add(double value);
  void merge(const ValueRange& other);

  [[nodiscard]] double magnitude() const { return count == 0 ? 0 : std::max(-lowest, highest); }
};

}  // namespace runnel::detail::apsp
