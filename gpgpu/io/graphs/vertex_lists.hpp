// Files that name some of a graph's vertices: a label a line, or two.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runnel/graph.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::io {

struct VertexList {
  std::vector<std::int64_t> vertices;  ///< Line after line.
  std::int64_t skipped_lines = 0;      ///< Headers, comments and empty lines.
};

struct ListOptions {
  std::size_t labels_per_line = 1;    ///< 1 or 2.
  std::optional<std::int64_t> zones;  ///< Only this many of the first vertices may be named.
  Monitor monitor;
  std::string encoding;  ///< As in ReadOptions.
};

/// Throws InputError, with the line, for a label that the graph lacks, and for an empty list.
[[nodiscard]] VertexList read_vertex_list(const std::filesystem::path& path, const Graph& graph,
                                          const ListOptions& options);

}  // namespace runnel::detail::io
