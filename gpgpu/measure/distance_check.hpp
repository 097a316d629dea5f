// Checks the distances of any graph, by searches that share no code with the solvers.
#pragma once

#include <cstdint>
#include <string>

#include "measure/problem.hpp"
#include "runnel/graph.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::measure {

struct DistanceCheck {
  std::int64_t checked_rows = 0;
  std::string fault;  ///< The first thing wrong, in row-major order; empty if there is none.
};

/// A few seconds of one core.
inline constexpr std::int64_t default_search_steps = std::int64_t{1} << 30;

/// Searches from every source if `steps` buy that many, and otherwise from a sample of at least
/// eight. Whole numbers must be exact, and fractions within the bounds of docs/shortest-paths.md.
[[nodiscard]] DistanceCheck check_distances(const Graph& graph, const ShortestPaths& result,
                                            const Sampling& sampling = {},
                                            std::int64_t steps = default_search_steps);

}  // namespace runnel::detail::measure
