// The last step of every reader: the options that all formats share, and the Graph itself.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/bytes/input_file.hpp"
#include "runnel/io.hpp"

namespace runnel::detail::io {

/// What a reader found, beside the edges themselves.
struct Findings {
  ReadRecord record;
  Direction direction = Direction::automatic;  ///< The file's own word, if it has one.
  std::vector<std::string> labels;             ///< As in GraphOptions.
  std::int64_t first_label = 0;
  std::vector<std::int64_t> terminals;
  /// Where each edge has its own direction: the places of the undirected ones, in order.
  std::vector<std::size_t> undirected_edges;
  /// The columns that ReadOptions::kept_columns names, with a value for each edge.
  std::vector<LinkColumn> kept;
  /// The same for each edge's way back, if that has numbers of its own.
  std::vector<double> weights_back;
  std::vector<LinkColumn> kept_back;
};

[[nodiscard]] GraphFile assemble(const InputFile& file, std::int64_t vertex_count,
                                 std::vector<Edge> edges, Findings findings,
                                 const ReadOptions& options);

/// Also settles what the zeros of the matrix mean.
[[nodiscard]] GraphFile assemble(const InputFile& file, Matrix weights, Findings findings,
                                 const ReadOptions& options);

/// Fails at the first entry that is NaN or -infinity.
void check_entries(const InputFile& file, const Matrix& matrix, const Monitor& monitor);

}  // namespace runnel::detail::io
