// Problems for the match job.
#pragma once

#include <memory>

#include "measure/problems/match_inputs.hpp"
#include "measure/problems/problem.hpp"

namespace runnel::detail::measure {

/// The `k` nearest train rows of each query. The reference searches for every query of a small
/// input, and for an even sample of a large one; the order and scores of all lists are checked.
[[nodiscard]] std::unique_ptr<Problem> match_problem(const MatchShape& shape, Metric metric,
                                                     std::int64_t k, const Sampling& sampling);

}  // namespace runnel::detail::measure
