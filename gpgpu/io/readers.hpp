// A reader for each format, and the test by which its content is recognised.
#pragma once

#include "io/input_file.hpp"
#include "io/table.hpp"
#include "runnel/io.hpp"

namespace runnel::detail::io {

[[nodiscard]] bool has_edges_bin_size(const InputFile& file);
/// Whether it also names no vertex out of range.
[[nodiscard]] bool is_valid_edges_bin(const InputFile& file);
[[nodiscard]] GraphFile read_edges_bin(const InputFile& file, const ReadOptions& options);

[[nodiscard]] bool has_dense_u8_size(const InputFile& file);
[[nodiscard]] GraphFile read_dense_u8(const InputFile& file, const ReadOptions& options);

[[nodiscard]] bool looks_like_mtx(Lines lines);
[[nodiscard]] GraphFile read_mtx(const InputFile& file, const ReadOptions& options);

[[nodiscard]] bool looks_like_dimacs(Lines lines);
[[nodiscard]] GraphFile read_dimacs(const InputFile& file, const ReadOptions& options);

[[nodiscard]] bool looks_like_matrix(const Table& table);
[[nodiscard]] GraphFile read_text_matrix_graph(const Table& table, const ReadOptions& options);
[[nodiscard]] MatrixFile read_text_matrix(const Table& table);

[[nodiscard]] GraphFile read_edge_list(const Table& table, const ReadOptions& options);

}  // namespace runnel::detail::io
