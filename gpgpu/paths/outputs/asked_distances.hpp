#pragma once

#include <cstdint>
#include <span>

#include "runnel/shortest_paths.hpp"

namespace runnel::detail::apsp {

/// The distances that `paths` asks of `graph`, read from where they lie in `solved`: the distances
/// of its split graph, in which vertex v has the number places[v], or v if `places` is empty.
[[nodiscard]] Matrix asked_distances(const Matrix& solved, const Graph& graph,
                                     std::span<const std::int32_t> places,
                                     const PathOptions& paths);

}  // namespace runnel::detail::apsp
