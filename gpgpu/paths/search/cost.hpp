// How long searches take, told from the work that a few of them do. No clock is read, so the same
// question always gets the same estimate, and so the same method.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "paths/search/dijkstra.hpp"
#include "runnel/graph.hpp"

namespace runnel::detail::search {

/// Which of this many searches to try beforehand: a few, or none of very few. They are spread
/// evenly, and so are the first several of them.
[[nodiscard]] std::vector<std::int64_t> choose_samples(std::int64_t searches);

/// Stands in for a sample: a search that reaches everything.
[[nodiscard]] Effort full_effort(double nodes, double arcs);

/// Times are for one core.
[[nodiscard]] double dijkstra_seconds(const Effort& effort, double nodes);
/// For one search in a batch of `width`, of which `sharing` on average arrive at a node at once.
[[nodiscard]] double breadth_first_seconds(const Effort& effort, double width, double sharing,
                                           double nodes);
/// For making a matrix, and writing those of its entries that are finite.
[[nodiscard]] double storing_seconds(double bytes, double scattered_entries);

/// The time for a graph so dense that merely preparing to search it would take a good part of a
/// solve by tiles; infinite if there is no memory for that. Empty for other graphs.
[[nodiscard]] std::optional<double> seconds_if_dense(const Graph& graph, std::int64_t searches,
                                                     int threads);

}  // namespace runnel::detail::search
