// Matrices on their way to files, a few rows at a time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes/input_file.hpp"
#include "io/results/output_file.hpp"

namespace runnel::detail::io {

/// The fewest bytes that an entry can take in a format.
[[nodiscard]] double least_entry_bytes(MatrixFormat format);

/// For work on some of `all_rows` rows. Only work on them all tells its progress, since between
/// smaller parts the stage that makes them goes on.
[[nodiscard]] Monitor monitor_for(const Monitor& monitor, const Matrix& part,
                                  std::int64_t all_rows);

// One for each format. The options' labels have been checked against the shape.

/// An array of any dimensions, whose entries come in rows of any one length.
[[nodiscard]] PartWriter npy_writer(OutputFile& file, std::vector<std::int64_t> shape,
                                    const WriteOptions& options);
[[nodiscard]] PartWriter int32_writer(OutputFile& file, MatrixShape shape,
                                      const WriteOptions& options);
[[nodiscard]] PartWriter csv_writer(OutputFile& file, MatrixShape shape,
                                    const WriteOptions& options);
[[nodiscard]] TablesWriter long_csv_writer(OutputFile& file, MatrixShape shape,
                                           const std::vector<std::string>& names,
                                           const WriteOptions& options);
[[nodiscard]] TablesWriter npz_writer(OutputFile& file, MatrixShape shape,
                                      const std::vector<std::string>& names,
                                      const WriteOptions& options);
[[nodiscard]] TablesWriter omx_writer(OutputFile& file, MatrixShape shape,
                                      const std::vector<std::string>& names,
                                      const WriteOptions& options);

/// `name` may be empty if there is only one matrix.
[[nodiscard]] MatrixFile read_omx(const InputFile& file, std::string_view name);

/// The labels as numbers, if each is a whole number as it is usually written.
[[nodiscard]] std::optional<std::vector<std::int64_t>> whole_labels(
    std::span<const std::string> labels);

// One row as the binary formats hold it, for a caller that places the bytes itself.

void store_npy_row(std::span<const double> values, bool is_float64, char* bytes);
/// Throws UnsupportedError, naming the file and the entry, for a value that does not fit.
void store_int32_row(std::string_view file_name, std::int64_t row, std::span<const double> values,
                     bool is_float64, char* bytes);

inline constexpr std::string_view long_csv_header = "origin,destination,distance\n";

}  // namespace runnel::detail::io
