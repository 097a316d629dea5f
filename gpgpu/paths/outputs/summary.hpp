#pragma once

#include <cstdint>
#include <span>

#include "graph/decimals.hpp"
#include "graph/value_range.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::apsp {

__extension__ using Int128 = __int128;

/// A summary in the making. +infinity is passed over.
struct Totals {
  std::int64_t pairs = 0;  ///< Set by the caller. Those that were not added are unreachable.
  ValueRange range;
  long double sum = 0;
  Int128 whole_sum = 0;  ///< Meaningful while is_exact().
  int places = 0;        ///< The decimal place that `whole_sum` counts.

  [[nodiscard]] bool is_exact() const;

  void add(std::span<const double> distances);
  /// Adds a finite distance `count` > 0 times.
  void add(double distance, std::int64_t count);
  void merge(const Totals& other);

  /// The totals of the caller's numbers, given those of their units.
  [[nodiscard]] Totals from_units(const Scale& scale) const;
  [[nodiscard]] DistanceSummary summary() const;
};

/// Over the pairs of distinct vertices; see summarize().
[[nodiscard]] Totals totals_of(const Matrix& distances, const PathOptions& paths, int threads);

}  // namespace runnel::detail::apsp
