// A vertex that paths may not cross is split in two: one that arcs only leave, which keeps its
// number, and a sink that they only enter.
#pragma once

#include <cstdint>

#include "runnel/graph.hpp"

namespace runnel::detail::apsp {

/// A graph without terminals, in which the distance from a to arrival_of(b) is that from a to b,
/// for any other vertex b. The sinks come last. A graph that has no terminals is returned as it is.
[[nodiscard]] Graph split_terminals(const Graph& graph);

/// The vertex of the split graph at which paths to `vertex` end.
[[nodiscard]] std::int64_t arrival_of(const Graph& graph, std::int64_t vertex);

}  // namespace runnel::detail::apsp
