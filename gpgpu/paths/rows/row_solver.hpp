#pragma once

#include "paths/numbers/solver.hpp"
#include "paths/rows/row_method.hpp"

namespace runnel::detail::apsp {

/// Settles the type, and takes the device's memory. The arguments must outlive the result.
[[nodiscard]] std::unique_ptr<Solver> start_by_rows(Numbers& numbers, const Table& table, Use use,
                                                    RowMethod method, RunRecord run);

}  // namespace runnel::detail::apsp
