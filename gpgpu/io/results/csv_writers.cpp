// Matrices as CSV: a table with labels on two sides, or a row for each finite entry.
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/host_memory.hpp"
#include "io/bytes/fields.hpp"
#include "io/bytes/numbers.hpp"
#include "io/results/matrix_writers.hpp"
#include "io/results/row_writer.hpp"

namespace runnel::detail::io {
namespace {

constexpr std::int64_t usual_number_bytes = 8;

std::vector<std::string> label_fields(const std::vector<std::string>& labels, std::int64_t count) {
  require_memory("the list of labels", "on the host",
                 static_cast<double>(count) * sizeof(std::string), available_host_bytes());
  std::vector<std::string> fields;
  fields.reserve(count);
  for (std::int64_t index = 0; index < count; ++index) {
    fields.push_back(labels.empty() ? std::to_string(index) : label_field(labels[index]));
  }
  return fields;
}

/// Writes the header, and calls append(label, values, is_float64, text) for each row.
template <typename Append>
PartWriter line_writer(OutputFile& file, MatrixShape shape, const WriteOptions& options,
                       std::string header, std::int64_t numbers_per_entry, Append append) {
  check_label_files(file.destination());
  const std::int64_t row_bytes = shape.columns * numbers_per_entry * usual_number_bytes;
  return [&file, shape, row_bytes, header = std::move(header), append = std::move(append),
          labels = label_fields(options.labels.rows, shape.rows), threads = options.threads,
          whole = options.monitor](std::int64_t first_row, const Matrix& rows) {
    if (first_row == 0) file.append(header);
    write_rows(file, {rows.rows(), row_bytes, threads, monitor_for(whole, rows, shape.rows)},
               [&](std::int64_t first, std::int64_t last, std::string& text) {
                 std::vector<double> values(shape.columns);
                 for (std::int64_t row = first; row < last; ++row) {
                   rows.read_row(row, values);
                   append(labels[first_row + row], values, rows.is_float64(), text);
                 }
               });
  };
}

}  // namespace

std::string label_field(std::string_view label) {
  return csv_field(guard_formula(label));
}

PartWriter csv_writer(OutputFile& file, MatrixShape shape, const WriteOptions& options) {
  std::string header;
  for (const std::string& label : label_fields(options.labels.columns, shape.columns)) {
    header.append(1, ',').append(label);
  }
  const auto append = [](const std::string& label, std::span<const double> values, bool is_float64,
                         std::string& text) {
    text += label;
    for (const double value : values) append_number(text += ',', value, is_float64);
    text += '\n';
  };
  return line_writer(file, shape, options, header + '\n', 1, append);
}

PartWriter long_csv_writer(OutputFile& file, MatrixShape shape, const WriteOptions& options) {
  auto append = [columns = label_fields(options.labels.columns, shape.columns),
                 omit_self_pairs = options.omit_self_pairs](const std::string& label,
                                                            std::span<const double> values,
                                                            bool is_float64, std::string& text) {
    for (std::size_t column = 0; column < values.size(); ++column) {
      const double value = values[column];
      if (value == infinity || (omit_self_pairs && columns[column] == label)) continue;
      text.append(label).append(1, ',').append(columns[column]);
      append_number(text += ',', value, is_float64);
      text += '\n';
    }
  };
  return line_writer(file, shape, options, std::string(long_csv_header), 3, std::move(append));
}

}  // namespace runnel::detail::io
