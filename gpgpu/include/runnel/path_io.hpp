// A query for shortest paths and its answer, in files. docs/formats.md gives the rules of each.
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

struct TripOptions {
  std::int64_t zones = 0;  ///< A matrix without labels is of so many first vertices, or of all.
  std::string matrix;      ///< Which of an OMX file's, if it has several.
  std::string encoding;
  Monitor monitor;
  DecimalMark decimal = DecimalMark::automatic;
};

/// Reads TNTP's trips, OMX, a matrix, or rows of origin, destination and demand. Throws InputError
/// for a vertex that the graph lacks, and for a demand that is missing or negative.
[[nodiscard]] std::vector<Trip> read_trips(const std::filesystem::path& path, const Graph& graph,
                                           const TripOptions& options = {});

/// Reads rows of a label and a number, and gives their sum for each vertex.
[[nodiscard]] std::vector<double> read_vertex_values(const std::filesystem::path& path,
                                                     const Graph& graph,
                                                     const ListOptions& options = {});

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
  std::vector<std::string> along;  ///< The names of the query's columns.
  // These are CSV.
  std::filesystem::path closeness;
  std::filesystem::path betweenness;
  std::filesystem::path edge_betweenness;
  std::filesystem::path loads;
  bool is_inward = false;  ///< Whether the graph has been reversed, which `closeness` then says.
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
  /// With columns to sum, the file of distances takes these in place of take_distances().
  void take_along(std::int64_t first, std::span<const Matrix> tables);
  /// Whether take_reached() can stand in for take_distances(), as for `long` alone.
  [[nodiscard]] bool takes_reached() const { return listed_ != nullptr && writers_.size() == 1; }
  void take_reached(const ReachedRows& rows);
  void take_predecessors(std::int64_t first, const Array& rows);
  /// Also closeness and betweenness.
  void take_statistics(const PathAnswer& answer);
  void take_loads(const GraphFile& network, const Loads& loads);
  void commit();

  /// The time spent so far.
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  void write_lines(OutputFile* file, const std::string& header, std::int64_t count,
                   const std::function<void(std::int64_t, std::string&)>& append);
  void write_by_edge(OutputFile* file, const char* name, std::span<const Edge> edges,
                     std::span<const double> values);
  void start_along(const PathFiles& files);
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
  TablesWriter along_;
  std::vector<std::jthread> preparers_;
  OutputFile* listed_ = nullptr;
  std::optional<MatrixLabels> listed_labels_;
  OutputFile* predecessors_ = nullptr;
  OutputFile* statistics_ = nullptr;
  OutputFile* closeness_ = nullptr;
  OutputFile* betweenness_ = nullptr;
  OutputFile* edge_betweenness_ = nullptr;
  OutputFile* loads_ = nullptr;
  bool is_inward_;
  double seconds_ = 0;
};

}  // namespace runnel
