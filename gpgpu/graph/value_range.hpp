#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

namespace runnel::detail::apsp {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// What the choice of types needs to know about a set of numbers. +infinity is passed over.
struct ValueRange {
  std::int64_t count = 0;
  double lowest = infinity;
  double highest = -infinity;
  double finest = infinity;  ///< The smallest magnitude other than zero.
  bool whole = true;
  bool valid = true;  ///< No NaN and no -infinity.

  void add(std::span<const double> values);
  void add(double value) {
    if (value == infinity) return;
    merge({.count = 1,
           .lowest = value,
           .highest = value,
           .finest = value == 0 ? infinity : std::max(value, -value),
           .whole = value == std::trunc(value),
           .valid = value > -infinity});
  }

  constexpr void merge(const ValueRange& other) {
    count += other.count;
    lowest = std::min(lowest, other.lowest);
    highest = std::max(highest, other.highest);
    finest = std::min(finest, other.finest);
    whole = whole && other.whole;
    valid = valid && other.valid;
  }

  [[nodiscard]] double magnitude() const { return count == 0 ? 0 : std::max(-lowest, highest); }
};

/// The same for a job's input, with what kind of numbers it is.
struct Weights : ValueRange {
  int places = 0;        ///< The most decimal places that any has, or `not_decimal`.
  bool float32 = false;  ///< Whether they were given as float32.
  double factor = 1;     ///< Over 1 where they are decimals that now count whole units.
  /// Whether a limit discards every sum that could round, so that none needs to be refused.
  bool limited = false;

  [[nodiscard]] bool scaled() const { return factor > 1; }

  void add(std::span<const double> values);
  void add(double value);
  /// Only the range and `places` change.
  void merge(const Weights& other);
};

}  // namespace runnel::detail::apsp
