#pragma once

#include "paths/numbers/proof.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::apsp {

/// solve_paths(). A caller that has a `home` of its own for the matrix gets the dense method there.
/// `totals` gets those of the summary, in units of the run's decimal places.
[[nodiscard]] PathAnswer answer_query(Engine& engine, const Graph& graph, const PathQuery& query,
                                      const JobOptions& job, MatrixHome* home = nullptr,
                                      Totals* totals = nullptr);

}  // namespace runnel::detail::apsp
