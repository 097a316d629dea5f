// Problems in decimals, held bit for bit to arithmetic on whole numbers. Each is given in whole
// units, of which the solver sees the decimals with `places` places: 275 and 2 make 2.75.
#pragma once

#include <memory>

#include "measure/problems/problem.hpp"
#include "runnel/matrix.hpp"

namespace runnel::detail::measure {

/// Checks every distance, every route, and a limit that some pairs lie exactly on.
[[nodiscard]] std::unique_ptr<Problem> decimal_graph_problem(Matrix units, int places);

[[nodiscard]] std::unique_ptr<Problem> decimal_product_problem(const Matrix& a_units,
                                                               const Matrix& b_units, int places);

}  // namespace runnel::detail::measure
