// Chooses the format of an output, and sees that it appears together with its files of labels.
#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <string>
#include <vector>

#include "core/progress.hpp"
#include "io/matrix_writers.hpp"
#include "io/output_check.hpp"
#include "io/text.hpp"
#include "runnel/error.hpp"
#include "runnel/io.hpp"

namespace runnel {
namespace {

namespace io = detail::io;

MatrixFormat settle_format(const std::filesystem::path& path, MatrixFormat format) {
  if (format == MatrixFormat::automatic) format = detail::matrix_format_of(path);
  if (format != MatrixFormat::automatic) return format;
  throw InputError(
      fmt::format("{}: the name does not end in .npy, .csv, .bin or .out, so its format is unknown",
                  path.string()),
      {{"output-format", "npy"}, {"output-format", "csv"}, {"output-format", "bin"}});
}

/// OUT.npy has its labels in OUT.labels.txt, or in OUT.rows.txt and OUT.columns.txt.
io::Destination find_sidecar(std::filesystem::path path, std::string_view side,
                             const WriteOptions& options) {
  if (detail::matrix_format_of(path) == MatrixFormat::npy) path.replace_extension();
  return io::find_destination(path += fmt::format(".{}.txt", side), options.inputs);
}

void check_label_count(const std::vector<std::string>& labels, std::int64_t count,
                       std::string_view side) {
  if (labels.empty() || std::ssize(labels) == count) return;
  throw InputError(fmt::format("{} labels were given for {} {}", labels.size(), count, side));
}

std::list<io::OutputFile> write_sidecars(const std::filesystem::path& path,
                                         const WriteOptions& options) {
  std::list<io::OutputFile> files;
  const auto write_side = [&](std::string_view side, const std::vector<std::string>& labels) {
    if (labels.empty()) return;
    std::string text;
    for (const std::string& label : labels) {
      if (label.find_first_of("\r\n") != std::string::npos) {
        throw UnsupportedError(
            fmt::format("the label {} does not fit on one line", io::excerpt(label)),
            {{"output-format", "csv"}});
      }
      text.append(label) += '\n';
    }
    files.emplace_back(find_sidecar(path, side, options)).append(text);
  };
  if (options.labels.rows == options.labels.columns) {
    write_side("labels", options.labels.rows);
  } else {
    write_side("rows", options.labels.rows);
    write_side("columns", options.labels.columns);
  }
  return files;
}

/// The label files of an older matrix that the new ones do not replace.
std::vector<std::filesystem::path> stale_sidecars(const std::filesystem::path& path,
                                                  const WriteOptions& options,
                                                  const std::list<io::OutputFile>& fresh) {
  std::vector<std::filesystem::path> stale;
  for (const std::string_view side : {"labels", "rows", "columns"}) {
    const io::Destination old = find_sidecar(path, side, options);
    const auto replaces = [&](const io::OutputFile& file) {
      return file.destination().path == old.path;
    };
    if (!old.is_stream && std::ranges::none_of(fresh, replaces)) stale.emplace_back(old.name);
  }
  return stale;
}

}  // namespace

MatrixFormat detail::matrix_format_of(const std::filesystem::path& path) {
  const std::string extension = io::lower_case(path.extension().string());
  if (extension == ".npy") return MatrixFormat::npy;
  if (extension == ".csv") return MatrixFormat::csv;
  if (extension == ".bin" || extension == ".out") return MatrixFormat::int32;
  return MatrixFormat::automatic;
}

void detail::check_matrix_output(const std::filesystem::path& path, const WriteOptions& options) {
  const io::Destination destination = io::find_destination(path, options.inputs);
  if (settle_format(path, options.format) != MatrixFormat::npy || destination.is_stream) return;
  for (const std::string_view side : {"labels", "rows", "columns"}) {
    find_sidecar(path, side, options);
  }
}

std::string_view to_string(MatrixFormat format) {
  switch (format) {
    case MatrixFormat::npy: return "npy";
    case MatrixFormat::csv: return "csv";
    case MatrixFormat::long_csv: return "long";
    case MatrixFormat::int32: return "bin";
    case MatrixFormat::automatic: break;
  }
  return "auto";
}

MatrixLabels labels_of(const Graph& graph) {
  std::vector<std::string> labels;
  labels.reserve(graph.vertex_count());
  for (std::int64_t vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    labels.push_back(graph.label(vertex));
  }
  return {labels, labels};
}

void write_matrix(const std::filesystem::path& path, const Matrix& matrix,
                  const WriteOptions& options) {
  check_label_count(options.labels.rows, matrix.rows(), "rows");
  check_label_count(options.labels.columns, matrix.columns(), "columns");
  const MatrixFormat format = settle_format(path, options.format);
  io::OutputFile file(io::find_destination(path, options.inputs));
  std::list<io::OutputFile> sidecars;
  switch (format) {
    case MatrixFormat::csv: io::write_csv(file, matrix, options); break;
    case MatrixFormat::long_csv: io::write_long_csv(file, matrix, options); break;
    case MatrixFormat::int32: io::write_int32(file, matrix, options); break;
    case MatrixFormat::npy:
    case MatrixFormat::automatic:
      if (!file.destination().is_stream) sidecars = write_sidecars(path, options);
      io::write_npy(file, matrix, options);
  }
  detail::throw_if_stopped(options.monitor);
  file.finish();
  for (io::OutputFile& sidecar : sidecars) sidecar.finish();
  const bool replaces_npy = format == MatrixFormat::npy && !file.destination().is_stream &&
                            std::filesystem::exists(file.destination().path);
  const auto stale =
      replaces_npy ? stale_sidecars(path, options, sidecars) : std::vector<std::filesystem::path>();
  file.commit();
  std::error_code ignored;  // The result is written, and an old label file is no reason to fail.
  for (const std::filesystem::path& old : stale) std::filesystem::remove(old, ignored);
  for (io::OutputFile& sidecar : sidecars) sidecar.commit();
}

}  // namespace runnel
