// What a pass adds up over distances, and the summary that is made of that.
#pragma once

#include <cstdint>
#include <span>

#include "graph/decimals.hpp"
#include "graph/value_range.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::apsp {

__extension__ using Int128 = __int128;

/// A sum, and all that it has rounded away. So the two together do not depend on the terms' order.
struct CompensatedSum {
  double high = 0;
  double low = 0;

  void add(double term) {
    const double rounded = high + term;
    const double as_added = rounded - high;
    low += (high - (rounded - as_added)) + (term - as_added);
    high = rounded;
  }
  void add(const CompensatedSum& other) {
    add(other.high);
    low += other.low;
  }
  [[nodiscard]] double value() const { return high < infinity ? high + low : high; }
};

/// Of some values in whole units. +infinity is passed over.
struct Totals {
  std::int64_t pairs = 0;  ///< Set by the caller. Those that were not added are unreachable.
  Weights range;
  long double sum = 0;
  Int128 whole_sum = 0;     ///< Meaningful while is_exact().
  CompensatedSum harmonic;  ///< Of the reciprocals.

  [[nodiscard]] bool is_exact() const;
  void add(std::span<const double> distances);
  /// Adds the entries that are under their type's cap, and within the limit. None is negative.
  template <typename T>
  void add(std::span<const T> entries, double limit);
  /// Adds so many whole distances.
  void add(std::int64_t count, double least, double greatest, std::int64_t their_sum);
  /// Adds a finite distance `count` > 0 times.
  void add(double distance, std::int64_t count);
  void merge(const Totals& other);
  /// In the caller's numbers.
  [[nodiscard]] DistanceSummary summary(const Scale& scale) const;
};

}  // namespace runnel::detail::apsp
