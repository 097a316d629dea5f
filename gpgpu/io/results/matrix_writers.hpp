// Matrices on their way to files, a few rows at a time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/results/output_set.hpp"
#include "runnel/io.hpp"

namespace runnel::detail::io {

/// Writes the next rows of a matrix, the first of which is row `first` of the whole. It must be
/// given every row in order, and be called at least once. Before that it has written nothing.
using PartWriter = std::function<void(std::int64_t first, const Matrix& rows)>;

struct MatrixShape {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  bool is_subset = false;  ///< Each side has a file of labels, even if the two are the same.
};

/// `format`, or else the one that the extension names. Throws InputError if there is neither.
[[nodiscard]] MatrixFormat settle_format(const std::filesystem::path& path, MatrixFormat format);

/// The fewest bytes that an entry can take in a format.
[[nodiscard]] double least_entry_bytes(MatrixFormat format);

/// Starts to write a matrix to a file of `outputs`, in a format that has been settled.
[[nodiscard]] PartWriter start_matrix(OutputSet& outputs, OutputFile& file, MatrixShape shape,
                                      const WriteOptions& options);

/// Adds the files of labels that go beside a .npy. Throws InputError if they, or the old result's
/// removal, would cost the user a file.
void write_label_files(OutputSet& outputs, const OutputFile& npy, const MatrixLabels& labels,
                       bool is_subset);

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
[[nodiscard]] PartWriter long_csv_writer(OutputFile& file, MatrixShape shape,
                                         const WriteOptions& options);

// One row as the binary formats hold it, for a caller that places the bytes itself.

void store_npy_row(std::span<const double> values, bool is_float64, char* bytes);
/// Throws UnsupportedError, naming the file and the entry, for a value that does not fit.
void store_int32_row(std::string_view file_name, std::int64_t row, std::span<const double> values,
                     bool is_float64, char* bytes);

inline constexpr std::string_view long_csv_header = "origin,destination,distance\n";

/// A label as a field that neither a reader nor a spreadsheet takes for anything else.
[[nodiscard]] std::string label_field(std::string_view label);

}  // namespace runnel::detail::io
