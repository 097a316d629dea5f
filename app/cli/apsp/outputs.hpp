#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/apsp/question.hpp"
#include "io/results/matrix_writers.hpp"

namespace runnel::cli {

/// The binary graph formats are answered in kind, unless the output's name or a flag says
/// otherwise. Pairs in a pipe are CSV.
[[nodiscard]] MatrixFormat distance_format(const ApspRequest& request, GraphFormat input_format);

/// Of the vertices given, or else of all.
[[nodiscard]] std::vector<std::string> side_labels(
    const Graph& graph, const std::optional<std::vector<std::int64_t>>& vertices);

/// The files of `runnel apsp`. They take the answer a few rows at a time, and appear together.
class ApspOutputs {
 public:
  /// Refuses whatever can be refused before the work. The graph and the question must outlive it.
  ApspOutputs(const ApspRequest& request, const GraphFile& file, const Question& question,
              int threads, Monitor monitor);

  [[nodiscard]] bool takes_distances() const { return !writers_.empty(); }
  void take_distances(std::int64_t first, const Matrix& rows);
  void take_predecessors(std::int64_t first, const Array& rows);
  void take_statistics(const PathAnswer& answer);
  void commit();

  /// The time spent so far.
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  using OutputFile = detail::io::OutputFile;
  using PartWriter = detail::io::PartWriter;

  /// Opens a file whose name must say what it holds, unless it is a pipe or a device.
  OutputFile& open(const std::string& path, std::string_view flag, std::string_view extension);
  [[nodiscard]] double entries() const;

  [[nodiscard]] PartWriter start_distances(const std::string& path, MatrixFormat format);
  [[nodiscard]] PartWriter start_pair_lines(OutputFile& file) const;
  [[nodiscard]] PartWriter start_image(OutputFile& file) const;

  const Graph& graph_;
  const Question& question_;
  int threads_;
  Monitor monitor_;
  detail::io::OutputSet files_;
  std::vector<PartWriter> writers_;
  OutputFile* predecessors_ = nullptr;
  OutputFile* statistics_ = nullptr;
  double seconds_ = 0;
};

}  // namespace runnel::cli
