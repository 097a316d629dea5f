// The plainest possible answers, in doubles. They share no code with the solvers that they check.
// Entry (a, b) of `weights` is the weight from a to b, or +infinity; the diagonal is ignored.
#pragma once

#include <cstdint>
#include <vector>

#include "runnel/matrix.hpp"

namespace runnel::detail::apsp::reference {

/// All distances. Weights may be negative, but no cycle may be.
[[nodiscard]] Matrix floyd_warshall(const Matrix& weights);

/// The distances from one vertex, in n² steps and no more memory than a few rows. No weight may be
/// negative.
[[nodiscard]] std::vector<double> dijkstra(const Matrix& weights, std::int64_t source);

/// One row of the min-plus product.
[[nodiscard]] std::vector<double> min_plus_row(const Matrix& a, const Matrix& b, std::int64_t row);

}  // namespace runnel::detail::apsp::reference
