#include "cli/apsp/outputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>
#include <utility>

#include "core/host_memory.hpp"
#include "core/progress.hpp"
#include "core/stopwatch.hpp"
#include "graph/graph_data.hpp"
#include "graph/terminals.hpp"
#include "io/bytes/npy.hpp"
#include "io/bytes/numbers.hpp"
#include "io/results/output_check.hpp"
#include "io/results/row_writer.hpp"
#include "paths/numbers/potentials.hpp"
#include "paths/numbers/scaling.hpp"
#include "picture/matrix_picture.hpp"
#include "runnel/error.hpp"

namespace runnel::cli {
namespace {

namespace io = detail::io;

constexpr std::int64_t largest_image_side = 2048;

std::vector<std::filesystem::path> protected_inputs(const ApspRequest& request) {
  const std::vector<std::string> paths = request.input_paths();
  return {paths.begin(), paths.end()};
}

/// How far above 0 rounding can put a distance of 0. That takes negative fractions that were
/// not added exactly, which are solved relative to a potential at each vertex.
class ZeroTolerance {
 public:
  ZeroTolerance(const Graph& graph, const Matrix& rows, const Monitor& monitor)
      : is_split_(!graph.terminals().empty()) {
    const bool is_exact = graph.data().weights.whole ||
                          (rows.is_float64() && detail::apsp::units_of(rows).scale.places() > 0);
    if (is_exact || graph.data().weights.lowest >= 0) return;
    potentials_ = detail::apsp::find_potentials(detail::apsp::split_terminals(graph), monitor);
    if (!potentials_.empty()) depth_ = -std::ranges::min(potentials_);
  }

  [[nodiscard]] double between(std::int64_t source, std::int64_t target, bool is_float64) const {
    if (potentials_.empty()) return 0;
    // The errors of a longer path mostly cancel, and its worst case would hide true distances.
    constexpr std::int64_t most_edges = 32;
    constexpr double cycle_allowance = 0x1p-40;
    const auto edges =
        static_cast<double>(std::min<std::int64_t>(std::ssize(potentials_) - 1, most_edges));
    const double shift = is_split_ ? depth_ : std::abs(potentials_[source] - potentials_[target]);
    return edges * ((is_float64 ? 0x1p-53 : 0x1p-24) * shift + cycle_allowance * depth_);
  }

 private:
  bool is_split_;  ///< If so, a terminal has two potentials, and the deepest of all stands in.
  std::vector<double> potentials_;
  double depth_ = 0;
};

void append_statistics(std::string& text, const Question& question, std::int64_t source,
                       std::span<const double> distances, bool is_float64,
                       const ZeroTolerance& zero) {
  std::int64_t reach = 0;
  double eccentricity = -io::infinity;
  double closeness = 0;
  for (std::int64_t column = 0; column < question.columns; ++column) {
    const double distance = distances[column];
    if (distance == io::infinity || question.target_of(column) == source) continue;
    ++reach;
    eccentricity = std::max(eccentricity, distance);
    if (distance > zero.between(source, question.target_of(column), is_float64)) {
      closeness += 1 / distance;
    }
  }
  text += fmt::format(",{},", reach);
  io::append_number(text, reach > 0 ? eccentricity : 0, is_float64);
  io::append_number(text += ',', closeness);
  text += '\n';
}

}  // namespace

MatrixFormat distance_format(const ApspRequest& request, GraphFormat input_format) {
  if (request.output_format != MatrixFormat::automatic) return request.output_format;
  const MatrixFormat by_name = detail::matrix_format_of(request.output_path);
  if (by_name != MatrixFormat::automatic) return by_name;
  if (!request.pairs_path.empty() && request.output_path == "-") return MatrixFormat::csv;
  const bool is_binary =
      input_format == GraphFormat::edges_bin || input_format == GraphFormat::dense_u8;
  return is_binary ? MatrixFormat::int32 : by_name;
}

std::vector<std::string> side_labels(const Graph& graph,
                                     const std::optional<std::vector<std::int64_t>>& vertices) {
  const std::int64_t count = vertices ? std::ssize(*vertices) : graph.vertex_count();
  constexpr double copies = 4;  // Two sides, each as labels and as text.
  detail::require_memory(fmt::format("a list of {} labels", count), "on the host",
                         copies * sizeof(std::string) * count, detail::available_host_bytes());
  std::vector<std::string> labels;
  labels.reserve(count);
  for (std::int64_t i = 0; i < count; ++i) {
    labels.push_back(graph.label(vertices ? (*vertices)[i] : i));
  }
  return labels;
}

ApspOutputs::ApspOutputs(const ApspRequest& request, const GraphFile& file,
                         const Question& question, int threads, Monitor monitor)
    : graph_(file.graph),
      question_(question),
      threads_(threads),
      monitor_(std::move(monitor)),
      files_(protected_inputs(request)) {
  if (!request.output_path.empty()) {
    writers_.push_back(
        start_distances(request.output_path, distance_format(request, file.record.format)));
  }
  if (!request.predecessors_path.empty()) {
    predecessors_ = start_predecessors(open(request.predecessors_path, "--predecessors", ".npy"));
  }
  if (!request.statistics_path.empty()) {
    writers_.push_back(start_statistics(open(request.statistics_path, "--vertex-stats", ".csv")));
  }
  if (!request.image_path.empty()) {
    writers_.push_back(start_image(open(request.image_path, "--image", ".png")));
  }
}

void ApspOutputs::take(std::int64_t first, const Matrix& asked, const Matrix& whole) {
  const detail::Stopwatch watch;
  for (const PartWriter& write : writers_) write(first, asked);
  if (predecessors_) predecessors_(first, whole);
  seconds_ += watch.seconds();
}

void ApspOutputs::commit() {
  const detail::Stopwatch watch;
  detail::throw_if_stopped(monitor_);
  files_.commit();
  if (!writers_.empty() || predecessors_) seconds_ += watch.seconds();
}

io::OutputFile& ApspOutputs::open(const std::string& path, std::string_view flag,
                                  std::string_view extension) {
  OutputFile& file = files_.open(path);
  if (!file.destination().is_stream && !io::lower_case(path).ends_with(extension)) {
    throw InputError(
        fmt::format("{}: {} writes a {} file, and its name must say so", path, flag, extension));
  }
  return file;
}

double ApspOutputs::entries() const {
  return static_cast<double>(question_.rows) * static_cast<double>(question_.columns);
}

io::PartWriter ApspOutputs::start_distances(const std::string& path, MatrixFormat format) {
  OutputFile& file = files_.open(path);
  WriteOptions options{.format = io::settle_format(path, format),
                       .threads = threads_,
                       .monitor = monitor_,
                       .omit_self_pairs = true};
  files_.expect(file, entries() * io::least_entry_bytes(options.format));
  const io::MatrixShape shape{question_.rows, question_.columns, question_.is_subset()};
  if (options.format == MatrixFormat::int32) return io::int32_writer(file, shape, options);

  const bool is_npy = options.format == MatrixFormat::npy;
  if (question_.pairs.empty()) {
    options.labels = {side_labels(graph_, question_.paths.sources),
                      side_labels(graph_, question_.paths.targets)};
  } else if (!is_npy) {
    return start_pair_lines(file);
  }
  if (!is_npy) return io::start_matrix(files_, file, shape, options);

  io::write_label_files(files_, file, options.labels, shape.is_subset);
  std::vector<std::int64_t> extents{shape.rows};
  if (question_.pairs.empty()) extents.push_back(shape.columns);
  return [this, &file, write = io::npy_writer(file, extents, options)](std::int64_t first,
                                                                       const Matrix& rows) {
    // Only now is it known whether the entries are twice as wide as was expected.
    if (first == 0 && rows.is_float64()) files_.expect(file, entries() * sizeof(float));
    write(first, rows);
  };
}

io::PartWriter ApspOutputs::start_pair_lines(OutputFile& file) const {
  return [this, &file](std::int64_t /*first*/, const Matrix& distances) {
    constexpr std::int64_t usual_line_bytes = 24;
    file.append(io::long_csv_header);
    io::write_rows(file, {distances.rows(), usual_line_bytes, threads_, monitor_},
                   [&](std::int64_t first, std::int64_t last, std::string& text) {
                     for (std::int64_t row = first; row < last; ++row) {
                       const auto [source, target] = question_.pairs[row];
                       text.append(io::label_field(graph_.label(source))) += ',';
                       text.append(io::label_field(graph_.label(target))) += ',';
                       io::append_number(text, distances.at(row, 0), distances.is_float64());
                       text += '\n';
                     }
                   });
  };
}

io::PartWriter ApspOutputs::start_predecessors(OutputFile& file) {
  const std::int64_t n = graph_.vertex_count();
  const std::int64_t row_bytes = n * std::int64_t{sizeof(std::int32_t)};
  files_.expect(file, static_cast<double>(question_.rows) * static_cast<double>(row_bytes));
  const auto& sources = question_.paths.sources;
  io::write_label_files(files_, file, {side_labels(graph_, sources), side_labels(graph_, {})},
                        question_.is_subset());

  return [this, &file, n, row_bytes](std::int64_t first_row, const Matrix& rows) {
    if (first_row == 0) file.append(io::npy_header("<i4", {question_.rows, n}));
    const auto fill = [&](std::int64_t first, std::int64_t last, char* bytes) {
      std::vector<double> distances(n);
      for (std::int64_t row = first; row < last; ++row, bytes += row_bytes) {
        detail::throw_if_stopped(monitor_);
        rows.read_row(row, distances);
        const auto tree = find_predecessors(graph_, question_.source_of(first_row + row), distances,
                                            rows.is_float64());
        std::memcpy(bytes, tree.data(), row_bytes);
      }
    };
    const Monitor monitor = io::monitor_for(monitor_, rows, question_.rows);
    io::write_fixed_rows(file, {rows.rows(), row_bytes, threads_, monitor}, fill);
  };
}

io::PartWriter ApspOutputs::start_statistics(OutputFile& file) const {
  return [this, &file, zero = std::optional<ZeroTolerance>()](std::int64_t first_row,
                                                              const Matrix& rows) mutable {
    if (!zero) zero.emplace(graph_, rows, monitor_);
    if (first_row == 0) file.append("label,reach,eccentricity,harmonic_closeness\n");
    const auto append = [&](std::int64_t first, std::int64_t last, std::string& text) {
      std::vector<double> distances(rows.columns());
      for (std::int64_t row = first; row < last; ++row) {
        const std::int64_t source = question_.source_of(first_row + row);
        rows.read_row(row, distances);
        text += io::label_field(graph_.label(source));
        append_statistics(text, question_, source, distances, rows.is_float64(), *zero);
      }
    };
    // The work is in the bytes that are read, so those size the tasks.
    const std::int64_t row_bytes = rows.columns() * std::int64_t{sizeof(double)};
    const Monitor monitor = io::monitor_for(monitor_, rows, question_.rows);
    io::write_rows(file, {rows.rows(), row_bytes, threads_, monitor}, append);
  };
}

io::PartWriter ApspOutputs::start_image(OutputFile& file) const {
  return [this, &file,
          picture = detail::picture::PictureByRows(
              question_.rows, question_.columns, largest_image_side)](std::int64_t first,
                                                                      const Matrix& rows) mutable {
    picture.add(rows, threads_, io::monitor_for(monitor_, rows, question_.rows));
    if (first + rows.rows() == question_.rows) {
      detail::write_png(file, picture.draw({}, threads_), monitor_);
    }
  };
}

}  // namespace runnel::cli
