#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "runnel/graph.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail {

struct PositionsFile {
  /// One for each vertex of the graph. Both coordinates are NaN where the file does not place it.
  std::vector<Position> positions;
  std::int64_t placed = 0;
  std::int64_t unknown_labels = 0;  ///< Rows whose label is not a vertex of the graph.
};

/// Reads DIMACS's .co, a TNTP node file, or a table of labels and coordinates, and matches its rows
/// to the vertices by label. Throws InputError for a damaged row, for a vertex in two places, and
/// if no vertex is placed. `encoding` is that of the graph's file.
[[nodiscard]] PositionsFile read_positions(const std::filesystem::path& path, const Graph& graph,
                                           const Monitor& monitor = {},
                                           std::string_view encoding = {});

}  // namespace runnel::detail
