// Matrices as .npy, as raw int32 and as CSV.
#include "io/results/matrix_writers.hpp"

#include <fmt/core.h>
#include <charconv>

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/host_memory.hpp"
#include "core/wide_loop.hpp"
#include "io/bytes/binary.hpp"
#include "io/bytes/fields.hpp"
#include "io/bytes/npy.hpp"
#include "io/bytes/numbers.hpp"
#include "io/results/label_files.hpp"
#include "io/results/row_writer.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::io {
namespace {

/// Calls convert(row, values, bytes) for each row, to store it in entries of this size.
template <typename Convert>
void write_as(OutputFile& file, const Matrix& matrix, std::int64_t entry_bytes, int threads,
              const Monitor& monitor, Convert convert) {
  const std::int64_t row_bytes = matrix.columns() * entry_bytes;
  write_fixed_rows(file, {matrix.rows(), row_bytes, threads, monitor},
                   [&](std::int64_t first, std::int64_t last, char* bytes) {
                     std::vector<double> values(matrix.columns());
                     for (std::int64_t row = first; row < last; ++row, bytes += row_bytes) {
                       matrix.read_row(row, values);
                       convert(row, values, bytes);
                     }
                   });
}

template <typename T>
void store_floats(std::span<const double> values, char* bytes) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    store(bytes + i * sizeof(T), static_cast<T>(values[i]));
  }
}

/// False if some value is a fraction or out of range. Without branches, so that it runs on vectors.
RUNNEL_WIDE_LOOP bool store_int32(std::span<const double> values, char* bytes) {
  constexpr double lowest = std::numeric_limits<std::int32_t>::min();
  constexpr double no_path = no_path_i32;
  const double* const data = values.data();
  const std::size_t size = values.size();
  double misfits = 0;
#pragma omp simd reduction(+ : misfits)
  for (std::size_t i = 0; i < size; ++i) {
    const double capped = data[i] < no_path ? data[i] : no_path;
    const auto stored = static_cast<std::int32_t>(capped > lowest ? capped : lowest);
    const auto widened = static_cast<double>(stored);
    const double read_back = widened < no_path ? widened : infinity;
    misfits += read_back == data[i] ? 0.0 : 1.0;
    store(bytes + i * sizeof stored, stored);
  }
  return misfits == 0;
}

// Matrices as CSV: a table with labels on two sides, or a row for each finite entry.

constexpr std::int64_t usual_number_bytes = 8;

std::vector<std::string> label_fields(const std::vector<std::string>& labels, std::int64_t count) {
  require_host_memory("the list of labels", static_cast<double>(count) * sizeof(std::string));
  std::vector<std::string> fields;
  fields.reserve(count);
  for (std::int64_t index = 0; index < count; ++index) {
    fields.push_back(labels.empty() ? std::to_string(index) : label_field(labels[index]));
  }
  return fields;
}

/// Writes the header, and calls append(label, tables, rows, text) with each row of every table.
template <typename Append>
TablesWriter line_writer(OutputFile& file, MatrixShape shape, const WriteOptions& options,
                         std::string header, std::int64_t numbers_per_entry, Append append) {
  check_label_files(file.destination());
  const std::int64_t row_bytes = shape.columns * numbers_per_entry * usual_number_bytes;
  return [&file, shape, row_bytes, header = std::move(header), append = std::move(append),
          labels = label_fields(options.labels.rows, shape.rows), threads = options.threads,
          whole = options.monitor](std::int64_t first_row, std::span<const Matrix> tables) {
    if (first_row == 0) file.append(header);
    write_rows(file,
               {tables[0].rows(), row_bytes, threads, monitor_for(whole, tables[0], shape.rows)},
               [&](std::int64_t first, std::int64_t last, std::string& text) {
                 std::vector rows(tables.size(), std::vector<double>(shape.columns));
                 for (std::int64_t row = first; row < last; ++row) {
                   for (std::size_t i = 0; i < rows.size(); ++i) tables[i].read_row(row, rows[i]);
                   append(labels[first_row + row], tables, rows, text);
                 }
               });
  };
}

}  // namespace

void store_npy_row(std::span<const double> values, bool is_float64, char* bytes) {
  (is_float64 ? store_floats<double> : store_floats<float>)(values, bytes);
}

void store_int32_row(std::string_view file_name, std::int64_t row, std::span<const double> values,
                     bool is_float64, char* bytes) {
  if (store_int32(values, bytes)) return;
  std::size_t column = 0;
  while (store_int32(values.subspan(column, 1), bytes)) ++column;
  std::string misfit;
  append_number(misfit, values[column], is_float64);
  throw UnsupportedError(
      fmt::format(
          "{}: raw int32 holds whole numbers from -2147483648 to {}, but entry [{}, {}] is {}",
          file_name, no_path_i32 - 1, row, column, misfit),
      {{"output-format", "npy"}, {"output-format", "csv"}});
}

PartWriter npy_writer(OutputFile& file, std::vector<std::int64_t> shape,
                      const WriteOptions& options) {
  return [&file, shape = std::move(shape), threads = options.threads, whole = options.monitor](
             std::int64_t first, const Matrix& rows) {
    if (first == 0) file.append(npy_header(rows.is_float64() ? "<f8" : "<f4", shape));
    const auto convert = [&](std::int64_t /*row*/, std::span<const double> values, char* bytes) {
      store_npy_row(values, rows.is_float64(), bytes);
    };
    write_as(file, rows, rows.is_float64() ? 8 : 4, threads,
             monitor_for(whole, rows, shape.front()), convert);
  };
}

PartWriter int32_writer(OutputFile& file, MatrixShape shape, const WriteOptions& options) {
  check_label_files(file.destination());
  return [&file, shape, threads = options.threads, whole = options.monitor](std::int64_t first,
                                                                            const Matrix& rows) {
    const auto convert = [&](std::int64_t row, std::span<const double> values, char* bytes) {
      store_int32_row(file.destination().name, first + row, values, rows.is_float64(), bytes);
    };
    write_as(file, rows, 4, threads, monitor_for(whole, rows, shape.rows), convert);
  };
}

PartWriter csv_writer(OutputFile& file, MatrixShape shape, const WriteOptions& options) {
  std::string header;
  for (const std::string& label : label_fields(options.labels.columns, shape.columns)) {
    header.append(1, ',').append(label);
  }
  const auto append = [](const std::string& label, std::span<const Matrix> tables, const auto& rows,
                         std::string& text) {
    const bool is_float64 = tables[0].is_float64();
    text += label;
    for (const double value : rows[0]) append_number(text += ',', value, is_float64);
    text += '\n';
  };
  return [write = line_writer(file, shape, options, header + '\n', 1, append)](
             std::int64_t first, const Matrix& rows) { write(first, {&rows, 1}); };
}

TablesWriter long_csv_writer(OutputFile& file, MatrixShape shape,
                             const std::vector<std::string>& names, const WriteOptions& options) {
  auto append = [columns = label_fields(options.labels.columns, shape.columns),
                 omit_self_pairs = options.omit_self_pairs](const std::string& label,
                                                            std::span<const Matrix> tables,
                                                            const auto& rows, std::string& text) {
    for (std::size_t column = 0; column < columns.size(); ++column) {
      if (rows[0][column] == infinity || (omit_self_pairs && columns[column] == label)) continue;
      text.append(label).append(1, ',').append(columns[column]);
      for (std::size_t i = 0; i < rows.size(); ++i)
        append_number(text += ',', rows[i][column], tables[i].is_float64());
      text += '\n';
    }
  };
  std::string header = "origin,destination";
  for (const std::string& name : names) header.append(1, ',').append(label_field(name));
  return line_writer(file, shape, options, header + '\n', 2 + std::ssize(names), std::move(append));
}

std::optional<std::vector<std::int64_t>> whole_labels(std::span<const std::string> labels) {
  std::vector<std::int64_t> numbers(labels.size());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    std::from_chars(labels[i].data(), labels[i].data() + labels[i].size(), numbers[i]);
    if (std::to_string(numbers[i]) != labels[i]) return std::nullopt;
  }
  return numbers;
}

double least_entry_bytes(MatrixFormat format) {
  if (format == MatrixFormat::long_csv) return 0;
  if (format == MatrixFormat::npz) return 8;  // With its scratch file.
  return format == MatrixFormat::csv ? 2 : 4;
}

Monitor monitor_for(const Monitor& monitor, const Matrix& part, std::int64_t all_rows) {
  return part.rows() == all_rows ? monitor : Monitor{.stop = monitor.stop};
}

}  // namespace runnel::detail::io
