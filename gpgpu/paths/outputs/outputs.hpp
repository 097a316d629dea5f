// Outputs take bands where they lie, and keep what a query has asked for.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "paths/numbers/numbers.hpp"

namespace runnel::detail::apsp {

class Output {
 public:
  Output() = default;
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  virtual ~Output() = default;

  /// Bands come in the order of their rows.
  virtual void take(const Band& band) = 0;
};

/// What the caller's own functions have been given, which outlasts a retry in other units.
struct Delivered {
  std::int64_t distance_rows = 0;
  std::int64_t predecessor_rows = 0;
  double seconds = 0;  ///< Spent in them.
};

// Each writes to `answer` or `totals` as it goes. Its arguments must outlive it.

/// The summary's totals, and the statistics of each row if they are wanted.
[[nodiscard]] std::unique_ptr<Output> totals_output(Numbers& numbers, const PathQuery& query,
                                                    Totals& totals, PathAnswer& answer);
/// The distances themselves: kept, written to an array, or given to a function.
[[nodiscard]] std::unique_ptr<Output> distances_output(Numbers& numbers, const PathQuery& query,
                                                       Delivered& delivered, PathAnswer& answer);

// These two need rows that run to every vertex.

[[nodiscard]] std::unique_ptr<Output> predecessors_output(Numbers& numbers, const PathQuery& query,
                                                          Delivered& delivered);
/// `row` is that of the route's source.
[[nodiscard]] std::unique_ptr<Output> route_output(Numbers& numbers, VertexPair ends,
                                                   std::int64_t row, PathAnswer& answer);

}  // namespace runnel::detail::apsp
