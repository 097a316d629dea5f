// Matrices as CSV: a table with labels on two sides, or a row for each finite entry.
#include <string>
#include <vector>

#include "io/fields.hpp"
#include "io/matrix_writers.hpp"
#include "io/numbers.hpp"
#include "io/row_writer.hpp"

namespace runnel::detail::io {
namespace {

constexpr std::int64_t usual_number_bytes = 8;

std::vector<std::string> label_fields(const std::vector<std::string>& labels, std::int64_t count) {
  std::vector<std::string> fields;
  fields.reserve(count);
  for (std::int64_t index = 0; index < count; ++index) {
    fields.push_back(labels.empty() ? std::to_string(index)
                                    : csv_field(guard_formula(labels[index])));
  }
  return fields;
}

/// Calls append(label, values, text) for each row.
template <typename Append>
void write_lines(OutputFile& file, const Matrix& matrix, const WriteOptions& options,
                 std::int64_t numbers_per_entry, Append append) {
  const std::vector<std::string> labels = label_fields(options.labels.rows, matrix.rows());
  const std::int64_t row_bytes = matrix.columns() * numbers_per_entry * usual_number_bytes;
  write_rows(file, {matrix.rows(), row_bytes, options.threads, options.monitor},
             [&](std::int64_t first, std::int64_t last, std::string& text) {
               std::vector<double> values(matrix.columns());
               for (std::int64_t row = first; row < last; ++row) {
                 matrix.read_row(row, values);
                 append(labels[row], values, text);
               }
             });
}

}  // namespace

void write_csv(OutputFile& file, const Matrix& matrix, const WriteOptions& options) {
  std::string header;
  for (const std::string& label : label_fields(options.labels.columns, matrix.columns())) {
    header.append(1, ',').append(label);
  }
  file.append(header + '\n');

  const bool is_float64 = matrix.is_float64();
  write_lines(file, matrix, options, 1,
              [&](const std::string& label, const std::vector<double>& values, std::string& text) {
                text += label;
                for (const double value : values) append_number(text += ',', value, is_float64);
                text += '\n';
              });
}

void write_long_csv(OutputFile& file, const Matrix& matrix, const WriteOptions& options) {
  file.append("origin,destination,distance\n");
  const std::vector<std::string> columns = label_fields(options.labels.columns, matrix.columns());
  const bool is_float64 = matrix.is_float64();
  write_lines(file, matrix, options, 3,
              [&](const std::string& label, const std::vector<double>& values, std::string& text) {
                for (std::size_t column = 0; column < values.size(); ++column) {
                  const double value = values[column];
                  if (value == infinity || (options.omit_self_pairs && columns[column] == label))
                    continue;
                  text.append(label).append(1, ',').append(columns[column]);
                  append_number(text += ',', value, is_float64);
                  text += '\n';
                }
              });
}

}  // namespace runnel::detail::io
