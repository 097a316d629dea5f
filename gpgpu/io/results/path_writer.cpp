#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "core/stopwatch.hpp"
#include "io/bytes/fields.hpp"
#include "io/bytes/npy.hpp"
#include "io/bytes/numbers.hpp"
#include "io/results/matrix_writers.hpp"
#include "io/results/row_writer.hpp"
#include "picture/matrix_picture.hpp"
#include "runnel/host.hpp"
#include "runnel/path_io.hpp"

namespace runnel {
namespace {

namespace io = detail::io;

constexpr std::int64_t largest_image_side = 2048;

std::vector<std::string> side_labels(const Graph& graph,
                                     const std::optional<std::vector<std::int64_t>>& vertices) {
  const std::int64_t count = vertices ? std::ssize(*vertices) : graph.vertex_count();
  constexpr double copies = 4;  // Two sides, each as labels and as text.
  require_host_memory(fmt::format("a list of {} labels", count),
                      copies * sizeof(std::string) * count);
  std::vector<std::string> labels;
  labels.reserve(count);
  for (std::int64_t i = 0; i < count; ++i) {
    labels.push_back(graph.label(vertices ? (*vertices)[i] : i));
  }
  return labels;
}

MatrixShape shape_of_answer(const Graph& graph, const PathQuery& query) {
  if (query.pairs) return {std::ssize(*query.pairs), 1};
  const auto size_of = [&](const auto& side) {
    return side ? std::ssize(*side) : graph.vertex_count();
  };
  const PathOptions& paths = query.paths;
  return {size_of(paths.sources), size_of(paths.targets), paths.sources || paths.targets};
}

}  // namespace

MatrixLabels labels_of(const Graph& graph, const PathOptions& paths) {
  return {side_labels(graph, paths.sources), side_labels(graph, paths.targets)};
}

MatrixLabels labels_of(const Graph& graph) {
  return labels_of(graph, {});
}

PathWriter::PathWriter(const Graph& graph, const PathQuery& query, const PathFiles& files)
    : graph_(graph),
      query_(query),
      shape_(shape_of_answer(graph, query)),
      threads_(files.threads),
      monitor_(files.monitor),
      files_(files.inputs),
      is_inward_(files.is_inward) {
  if (!files.distances.empty() && !files.along.empty()) {
    start_along(files);
  } else if (!files.distances.empty()) {
    writers_.push_back(start_distances(files.distances, files.format));
  }
  if (!files.predecessors.empty()) {
    predecessors_ = &files_.open(files.predecessors);
    files_.expect(*predecessors_, 4.0 * shape_.rows * graph.vertex_count());
    files_.add_labels(*predecessors_, labels_of(graph, {.sources = query.paths.sources}),
                      shape_.is_subset);
  }
  const auto open = [&](const std::filesystem::path& path) {
    return path.empty() ? nullptr : &files_.open(path);
  };
  statistics_ = open(files.vertex_stats);
  closeness_ = open(files.closeness);
  betweenness_ = open(files.betweenness);
  edge_betweenness_ = open(files.edge_betweenness);
  loads_ = open(files.loads);
  if (!files.image.empty()) writers_.push_back(start_image(files_.open(files.image)));
}

void PathWriter::take_distances(std::int64_t first, const Matrix& rows) {
  const detail::Stopwatch watch;
  preparers_.clear();
  for (const PartWriter& write : writers_) write(first, rows);
  if (takes_distances()) seconds_ += watch.seconds();
}

void PathWriter::take_reached(const ReachedRows& rows) {
  const detail::Stopwatch watch;
  if (!listed_labels_) {
    listed_labels_ = labels_of(graph_, query_.paths);
    for (auto* side : {&listed_labels_->rows, &listed_labels_->columns}) {
      for (std::string& label : *side) label = io::label_field(label);
    }
    listed_->append(io::long_csv_header);
  }
  const MatrixLabels& labels = *listed_labels_;
  const std::int64_t row_bytes = 24 * (rows.starts.back() / (rows.rows() + 1) + 1);
  io::write_rows(*listed_, {rows.rows(), row_bytes, threads_, {.stop = monitor_.stop}},
                 [&](std::int64_t row, std::int64_t last, std::string& text) {
                   for (; row < last; ++row) {
                     for (auto entry = rows.starts[row]; entry < rows.starts[row + 1]; ++entry) {
                       text.append(labels.rows[rows.first_row + row]) += ',';
                       text.append(labels.columns[rows.columns[entry]]) += ',';
                       io::append_number(text, rows.distances[entry], rows.is_float64);
                       text += '\n';
                     }
                   }
                 });
  seconds_ += watch.seconds();
}

void PathWriter::take_predecessors(std::int64_t first, const Array& rows) {
  if (predecessors_ == nullptr) return;
  const detail::Stopwatch watch;
  const std::int64_t n = graph_.vertex_count();
  if (first == 0) predecessors_->append(io::npy_header("<i4", {shape_.rows, n}));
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

void PathWriter::take_along(std::int64_t first, std::span<const Matrix> tables) {
  const detail::Stopwatch watch;
  if (along_) along_(first, tables);
  seconds_ += watch.seconds();
}

void PathWriter::commit() {
  const detail::Stopwatch watch;
  throw_if_stopped(monitor_);
  files_.commit();
  if (seconds_ > 0) seconds_ += watch.seconds();
}

void PathWriter::start_along(const PathFiles& files) {
  OutputFile& file = files_.open(files.distances);
  WriteOptions options{settle_format(files.distances, files.format),
                       labels_of(graph_, query_.paths),
                       {},
                       threads_,
                       monitor_,
                       true};
  files_.expect(file, io::least_entry_bytes(options.format) * shape_.rows * shape_.columns);
  along_ = start_tables(files_, file, shape_, files.along, options);
}

PartWriter PathWriter::start_distances(const std::filesystem::path& path, MatrixFormat format) {
  const double entries = static_cast<double>(shape_.rows) * static_cast<double>(shape_.columns);
  OutputFile& file = files_.open(path);
  WriteOptions options{.format = settle_format(path, format),
                       .threads = threads_,
                       .monitor = monitor_,
                       .omit_self_pairs = true};
  files_.expect(file, entries * io::least_entry_bytes(options.format));
  if (options.format == MatrixFormat::npz || options.format == MatrixFormat::omx) {
    if (query_.pairs)
      throw UnsupportedError("pairs are a list, and no matrix",
                             {{"output-format", "csv"}, {"output-format", "npy"}});
  } else {
    preparers_ =
        io::back_with_pages(file, entries * io::least_entry_bytes(options.format), threads_);
  }
  if (options.format == MatrixFormat::int32) return io::int32_writer(file, shape_, options);

  const bool is_npy = options.format == MatrixFormat::npy;
  if (!query_.pairs) {
    options.labels = labels_of(graph_, query_.paths);
  } else if (!is_npy) {
    return start_pair_lines(file);
  }
  if (options.format == MatrixFormat::long_csv) listed_ = &file;
  if (!is_npy) return start_matrix(files_, file, shape_, options);

  files_.add_labels(file, options.labels, shape_.is_subset);
  std::vector<std::int64_t> extents{shape_.rows};
  if (!query_.pairs) extents.push_back(shape_.columns);
  return [this, &file, entries, write = io::npy_writer(file, extents, options)](
             std::int64_t first, const Matrix& rows) {
    // Only now is it known whether the entries are twice as wide as was expected.
    if (first == 0 && rows.is_float64()) files_.expect(file, entries * sizeof(float));
    write(first, rows);
  };
}

PartWriter PathWriter::start_pair_lines(OutputFile& file) const {
  return [this, &file](std::int64_t /*first*/, const Matrix& distances) {
    constexpr std::int64_t usual_line_bytes = 24;
    file.append(io::long_csv_header);
    io::write_rows(file, {distances.rows(), usual_line_bytes, threads_, monitor_},
                   [&](std::int64_t first, std::int64_t last, std::string& text) {
                     for (std::int64_t row = first; row < last; ++row) {
                       const auto [source, target] = (*query_.pairs)[row];
                       text.append(io::label_field(graph_.label(source))) += ',';
                       text.append(io::label_field(graph_.label(target))) += ',';
                       io::append_number(text, distances.at(row, 0), distances.is_float64());
                       text += '\n';
                     }
                   });
  };
}

PartWriter PathWriter::start_image(OutputFile& file) const {
  return
      [this, &file,
       picture = detail::picture::PictureByRows(shape_.rows, shape_.columns, largest_image_side)](
          std::int64_t first, const Matrix& rows) mutable {
        picture.add(rows, threads_, io::monitor_for(monitor_, rows, shape_.rows));
        if (first + rows.rows() == shape_.rows) {
          write_png(file, picture.draw(threads_), monitor_);
        }
      };
}

}  // namespace runnel
