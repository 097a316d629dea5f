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
#include "io/bytes/npy.hpp"
#include "io/bytes/numbers.hpp"
#include "io/results/output_check.hpp"
#include "io/results/row_writer.hpp"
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
    predecessors_ = &open(request.predecessors_path, "--predecessors", ".npy");
    files_.expect(*predecessors_, 4.0 * question.rows * graph_.vertex_count());
    io::write_label_files(files_, *predecessors_,
                          {side_labels(graph_, question.paths.sources), side_labels(graph_, {})},
                          question.is_subset());
  }
  if (!request.statistics_path.empty()) {
    statistics_ = &open(request.statistics_path, "--vertex-stats", ".csv");
  }
  if (!request.image_path.empty()) {
    writers_.push_back(start_image(open(request.image_path, "--image", ".png")));
  }
}

void ApspOutputs::take_distances(std::int64_t first, const Matrix& rows) {
  const detail::Stopwatch watch;
  for (const PartWriter& write : writers_) write(first, rows);
  if (takes_distances()) seconds_ += watch.seconds();
}

void ApspOutputs::take_predecessors(std::int64_t first, const Array& rows) {
  const detail::Stopwatch watch;
  const std::int64_t n = graph_.vertex_count();
  if (first == 0) predecessors_->append(io::npy_header("<i4", {question_.rows, n}));
  const auto* trees = static_cast<const std::int32_t*>(rows.data());
  io::write_fixed_rows(*predecessors_,
                       {rows.extents()[0], 4 * n, threads_, {.stop = monitor_.stop}},
                       [&](std::int64_t row, std::int64_t last, char* bytes) {
                         for (; row < last; ++row, bytes += 4 * n) {
                           std::memcpy(bytes, trees + row * rows.strides()[0], 4 * n);
                         }
                       });
  seconds_ += watch.seconds();
}

void ApspOutputs::take_statistics(const PathAnswer& answer) {
  const detail::Stopwatch watch;
  constexpr std::int64_t usual_line_bytes = 48;
  statistics_->append("label,reach,eccentricity,harmonic_closeness\n");
  io::write_rows(*statistics_, {question_.rows, usual_line_bytes, threads_, monitor_},
                 [&](std::int64_t row, std::int64_t last, std::string& text) {
                   for (; row < last; ++row) {
                     const VertexStats& stats = answer.vertex_stats[row];
                     text += io::label_field(graph_.label(question_.source_of(row)));
                     text += fmt::format(",{},", stats.reach);
                     io::append_number(text, stats.eccentricity, answer.is_float64);
                     io::append_number(text += ',', stats.harmonic_closeness);
                     text += '\n';
                   }
                 });
  seconds_ += watch.seconds();
}

void ApspOutputs::commit() {
  const detail::Stopwatch watch;
  detail::throw_if_stopped(monitor_);
  files_.commit();
  if (takes_distances() || predecessors_ != nullptr || statistics_ != nullptr)
    seconds_ += watch.seconds();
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
