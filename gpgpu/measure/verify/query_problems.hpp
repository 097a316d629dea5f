// Jobs whose every output is held to a plain loop. An entry counts units of the last of `places`
// decimal places, so that the reference adds exactly.
#pragma once

#include <memory>

#include "measure/problems/problem.hpp"
#include "runnel/matrix.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::measure {

/// A summary, statistics, a subset under a limit, pairs and predecessors, by this method. In place,
/// the weights and the results are arrays on the device.
[[nodiscard]] std::unique_ptr<Problem> query_problem(const Matrix& units, int places, Method method,
                                                     bool directed = true);

/// The same by the dense method, on a GPU that may hold only a small part of the matrix.
[[nodiscard]] std::unique_ptr<Problem> streamed_problem(const Matrix& units);

[[nodiscard]] std::unique_ptr<Problem> decimal_product_problem(const Matrix& a_units,
                                                               const Matrix& b_units, int places);

}  // namespace runnel::detail::measure
