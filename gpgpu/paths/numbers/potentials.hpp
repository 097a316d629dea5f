// Negative weights are settled here, on the host, so that no kernel ever sees one.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runnel/graph.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {

/// A potential h ≤ 0 for each vertex, such that w + h[a] - h[b] is not negative for any edge from a
/// to b, but for rounding. Those reduced weights have the same shortest paths (Johnson's method).
/// Empty if no weight is negative. Throws NegativeCycleError.
[[nodiscard]] std::vector<double> find_potentials(const Graph& graph, const Monitor& monitor);

}  // namespace runnel::detail::apsp
