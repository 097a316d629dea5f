// The two methods that hold a whole matrix, and the choice between them and searching.
#pragma once

#include <optional>
#include <string>

#include "core/engine.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::apsp {

struct TileAnswer {
  std::optional<ShortestPaths> solved;  ///< Empty where searching is the better way.
  std::string reason;                   ///< For RunRecord::method_reason.
};

/// Solves by `paths.method`, which is not Method::dijkstra, and gives the rows and columns that
/// `paths` asks for, whose vertices have been checked. With Method::automatic, it takes the cheaper
/// of the two, or neither if searches, which would take `search_seconds`, are cheaper still or the
/// matrix does not fit. Pass infinity where the back end or the variant rules searches out.
[[nodiscard]] TileAnswer solve_by_tiles(Engine& engine, const Graph& graph, const JobOptions& job,
                                        const PathOptions& paths, double search_seconds);

}  // namespace runnel::detail::apsp
