// Chooses the format of an output, and sees that it appears together with its files of labels.
#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "io/bytes/text.hpp"
#include "io/results/label_files.hpp"
#include "io/results/matrix_writers.hpp"
#include "runnel/error.hpp"
#include "runnel/io.hpp"
#include "runnel/monitor.hpp"
#include "runnel/output.hpp"

namespace runnel {
namespace {

namespace io = detail::io;

void check_label_count(const std::vector<std::string>& labels, std::int64_t count,
                       std::string_view side) {
  if (labels.empty() || std::ssize(labels) == count) return;
  throw InputError(fmt::format("{} labels were given for {} {}", labels.size(), count, side));
}

}  // namespace

MatrixFormat settle_format(const std::filesystem::path& path, MatrixFormat format) {
  if (format == MatrixFormat::automatic) format = matrix_format_of(path);
  if (format != MatrixFormat::automatic) return format;
  throw InputError(fmt::format("{}: the name does not end in .npy, .npz, .omx, .csv, .bin or .out, "
                               "so its format is unknown",
                               path.string()),
                   {{"output-format", "npy"}, {"output-format", "csv"}, {"output-format", "bin"}});
}

PartWriter start_matrix(OutputSet& outputs, OutputFile& file, MatrixShape shape,
                        const WriteOptions& options) {
  check_label_count(options.labels.rows, shape.rows, "rows");
  check_label_count(options.labels.columns, shape.columns, "columns");
  switch (options.format) {
    case MatrixFormat::csv: return io::csv_writer(file, shape, options);
    case MatrixFormat::long_csv:
    case MatrixFormat::npz:
    case MatrixFormat::omx:
      return [write = start_tables(outputs, file, shape, {}, options)](
                 std::int64_t first, const Matrix& rows) { write(first, {&rows, 1}); };
    case MatrixFormat::int32: return io::int32_writer(file, shape, options);
    case MatrixFormat::npy:
    case MatrixFormat::automatic: break;
  }
  outputs.add_labels(file, options.labels, shape.is_subset);
  return io::npy_writer(file, {shape.rows, shape.columns}, options);
}

TablesWriter start_tables(OutputSet& outputs, OutputFile& file, MatrixShape shape,
                          std::span<const std::string> further_names, const WriteOptions& options) {
  using enum MatrixFormat;
  const Destination& destination = file.destination();
  if (options.format != long_csv && options.format != npz && options.format != omx) {
    if (further_names.empty()) {
      return [write = start_matrix(outputs, file, shape, options)](
                 std::int64_t first, std::span<const Matrix> tables) { write(first, tables[0]); };
    }
    throw UnsupportedError(
        destination.name + ": this format holds one matrix, and has no room for the sums",
        {{"output-format", "long"}, {"output-format", "npz"}, {"output-format", "omx"}});
  }
  check_label_count(options.labels.rows, shape.rows, "rows");
  check_label_count(options.labels.columns, shape.columns, "columns");
  std::vector<std::string> names{"distance"};
  for (std::string name : further_names) {
    if (options.format != long_csv) std::ranges::replace(name, '/', '_');
    if (io::is_one_of(name, {"", ".", "origin", "destination", "distance", "sources", "targets"}))
      name += "_along";
    if (std::ranges::count(names, name) > 0)
      throw InputError(fmt::format("{} is summed twice", io::excerpt(name)));
    names.push_back(std::move(name));
  }
  if (options.format == long_csv) return io::long_csv_writer(file, shape, names, options);

  if (destination.is_stream) {
    throw UnsupportedError(fmt::format("{}: {} must go to a file, not to a pipe or a device",
                                       destination.name, to_string(options.format)),
                           {{"output-format", "long"}});
  }
  io::check_label_files(destination);
  outputs.expect(file, 2 * io::least_entry_bytes(options.format) * further_names.size() *
                           shape.rows * shape.columns);
  return (options.format == npz ? io::npz_writer : io::omx_writer)(file, shape, names, options);
}

MatrixFormat matrix_format_of(const std::filesystem::path& path) {
  const std::string extension = io::lower_case(path.extension().string());
  if (extension == ".npy") return MatrixFormat::npy;
  if (extension == ".npz") return MatrixFormat::npz;
  if (extension == ".omx") return MatrixFormat::omx;
  if (extension == ".csv") return MatrixFormat::csv;
  if (extension == ".bin" || extension == ".out") return MatrixFormat::int32;
  return MatrixFormat::automatic;
}

void check_matrix_output(const std::filesystem::path& path, const WriteOptions& options) {
  const Destination destination = locate_destination(path, options.inputs);
  io::BySide<std::string> fingerprints;
  if (settle_format(path, options.format) == MatrixFormat::npy && !destination.is_stream) {
    std::ranges::transform(io::label_texts(options.labels, false), fingerprints.begin(),
                           io::fingerprint_of);
  }
  io::check_label_files(destination, fingerprints);
}

std::string_view to_string(MatrixFormat format) {
  switch (format) {
    case MatrixFormat::npy: return "npy";
    case MatrixFormat::csv: return "csv";
    case MatrixFormat::long_csv: return "long";
    case MatrixFormat::int32: return "bin";
    case MatrixFormat::npz: return "npz";
    case MatrixFormat::omx: return "omx";
    case MatrixFormat::automatic: break;
  }
  return "auto";
}

void write_matrix(const std::filesystem::path& path, const Matrix& matrix,
                  const WriteOptions& options) {
  WriteOptions settled = options;
  settled.format = settle_format(path, options.format);
  OutputSet outputs(options.inputs);
  OutputFile& file = outputs.open(path);
  outputs.expect(file, static_cast<double>(matrix.rows()) * static_cast<double>(matrix.columns()) *
                           io::least_entry_bytes(settled.format));
  start_matrix(outputs, file, {matrix.rows(), matrix.columns()}, settled)(0, matrix);
  throw_if_stopped(options.monitor);
  outputs.commit();
}

}  // namespace runnel
