// Negative weights are settled here, on the host, so that no kernel ever sees one.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runnel/graph.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {

using Cycle = std::vector<std::int64_t>;
inline constexpr std::int64_t no_vertex = -1;

/// Fractions of these types are raised by this share of their size before a cycle is believed.
inline constexpr double float32_nudge = 0x1p-23;
inline constexpr double float64_nudge = 0x1p-40;

/// A cycle among the edges that last lowered each potential, which is a negative one; or none.
[[nodiscard]] Cycle cycle_among(std::span<const std::int64_t> parents);
/// Throws the NegativeCycleError that names it.
[[noreturn]] void throw_cycle(const Graph& graph, Cycle cycle);

/// A potential h ≤ 0 for each vertex, such that w + h[a] - h[b] is not negative for any edge from a
/// to b, but for rounding. Those reduced weights have the same shortest paths (Johnson's method).
/// Empty if no weight is negative. Throws NegativeCycleError.
[[nodiscard]] std::vector<double> find_potentials(const Graph& graph, const Monitor& monitor);

}  // namespace runnel::detail::apsp
