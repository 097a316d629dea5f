// The top of a graph file, for someone who is to say how it should be read.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runnel/error.hpp"
#include "runnel/io.hpp"

namespace runnel::detail {

inline constexpr std::size_t preview_rows = 20;
inline constexpr std::size_t preview_columns = 64;

struct GraphPreview {
  GraphFormat format = GraphFormat::automatic;
  /// For edge lists, TNTP, GraphML and GML: each column's name, or else its number from 1. Other
  /// formats have no columns to choose.
  std::vector<std::string> columns;
  bool has_header = false;
  /// The first rows, below any header, all of one width. Without columns, they are the first lines
  /// cut into cells, and a binary file has none. Cells are printable UTF-8, and short.
  std::vector<std::vector<std::string>> rows;

  /// The columns that read_graph would choose, from 0; ReadOptions numbers them from 1. One that is
  /// in doubt is left out, as is the weight where every edge counts 1.
  std::optional<std::size_t> source;
  std::optional<std::size_t> target;
  std::optional<std::size_t> weight;
  /// What the top of a file with columns says of its direction.
  Direction direction = Direction::automatic;
  /// Why these options do not settle the columns or the first line. Only read_graph sees the rest
  /// of the file, so it may fail where this is empty.
  std::optional<InputError> doubt;
};

/// Throws as read_graph does only where there is nothing to show: for a file that is missing or
/// empty, an archive, a format that has no reader, or damaged GraphML, GML or dictionaries.
[[nodiscard]] GraphPreview preview_graph_file(const std::filesystem::path& path,
                                              const ReadOptions& options = {});

}  // namespace runnel::detail
