// The answer to a query for shortest paths, in files. docs/formats.md gives the rules of each.
#pragma once

#include <cstdint>
#include <filesystem>
#include <thread>
#include <vector>

#include "runnel/output.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel {

/// The labels of the sources and of the targets.
[[nodiscard]] MatrixLabels labels_of(const Graph& graph, const PathOptions& paths);

/// An empty path is no file.
struct PathFiles {
  std::filesystem::path distances;
  MatrixFormat format = MatrixFormat::automatic;  ///< Of the distances.
  std::filesystem::path predecessors;             ///< .npy
  std::filesystem::path vertex_stats;             ///< CSV
  std::filesystem::path image;                    ///< PNG
  std::vector<std::filesystem::path> inputs;      ///< None of them may be replaced.
  int threads = 0;
  Monitor monitor;
};

/// The files take the answer a few rows at a time, as a PathQuery hands it over, and appear
/// together.
class PathWriter {
 public:
  /// Refuses whatever can be refused before the work. The graph and the query must outlive it.
  PathWriter(const Graph& graph, const PathQuery& query, const PathFiles& files);

  [[nodiscard]] bool takes_distances() const { return !writers_.empty(); }
  /// Those of pairs come all at once.
  void take_distances(std::int64_t first, const Matrix& rows);
  /// Whether take_reached() can stand in for take_distances(), as for `long` alone.
  [[nodiscard]] bool takes_reached() const { return listed_ != nullptr && writers_.size() == 1; }
  void take_reached(const ReachedRows& rows);
  void take_predecessors(std::int64_t first, const Array& rows);
  void take_statistics(const PathAnswer& answer);
  void commit();

  /// The time spent so far.
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  [[nodiscard]] PartWriter start_distances(const std::filesystem::path& path, MatrixFormat format);
  [[nodiscard]] PartWriter start_pair_lines(OutputFile& file) const;
  [[nodiscard]] PartWriter start_image(OutputFile& file) const;

  const Graph& graph_;
  const PathQuery& query_;
  MatrixShape shape_;
  int threads_;
  Monitor monitor_;
  OutputSet files_;
  std::vector<PartWriter> writers_;
  std::vector<std::jthread> preparers_;
  OutputFile* listed_ = nullptr;
  std::optional<MatrixLabels> listed_labels_;
  OutputFile* predecessors_ = nullptr;
  OutputFile* statistics_ = nullptr;
  double seconds_ = 0;
};

}  // namespace runnel
