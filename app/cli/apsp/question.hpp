// What `runnel apsp` is asked: as flags, and then as vertices of the graph.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "runnel/io.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::cli {

inline constexpr std::string_view sample_name = "the built-in sample";

/// A path that was not given is empty.
struct ApspRequest {
  std::string graph_path;  ///< Empty for the built-in sample.
  ReadOptions reading;

  std::string no_through_path;

  std::string sources_path;
  std::string targets_path;
  std::string pairs_path;
  bool zones = false;
  std::vector<std::string> route_ends;
  std::optional<double> max_distance;
  std::int64_t nearest = 0;
  std::string along;
  std::string opportunities_path;
  std::string demand_path;
  std::string demand_matrix;
  bool inward = false;

  std::string output_path;
  MatrixFormat output_format = MatrixFormat::automatic;
  std::string predecessors_path;
  std::string statistics_path;
  std::string image_path;
  std::string closeness_path;
  std::string betweenness_path;
  std::string edge_betweenness_path;
  std::string loads_path;

  Method method = Method::automatic;
  Precision precision = Precision::automatic;
  std::int64_t memory_bytes = 0;
  bool verify = false;

  /// The graph's, as a message calls it.
  [[nodiscard]] std::string input_name() const;
  /// Those that were given.
  [[nodiscard]] std::vector<std::string> input_paths() const;
  [[nodiscard]] std::vector<std::string> output_paths() const;
};

/// The binary graph formats are answered in kind, unless the output's name or a flag says
/// otherwise. Pairs in a pipe are CSV.
[[nodiscard]] MatrixFormat distance_format(const ApspRequest& request, GraphFormat input_format);

/// Throws InputError for flags that make no sense together.
void check_flags(const ApspRequest& request, const CommonOptions& common);

/// How a file of labels was read.
struct ListRecord {
  std::string title;
  std::string path;
  std::int64_t entries = 0;
  std::int64_t skipped_lines = 0;
};

struct Question {
  PathOptions paths;
  std::vector<VertexPair> pairs;  ///< If there are any, they take the place of the matrix.
  std::optional<VertexPair> route;
  std::vector<std::string> along_names;
  std::vector<std::vector<double>> along;
  std::optional<std::vector<Trip>> trips;
  std::optional<std::vector<double>> opportunities;
  /// Whether the start of the route was made the only source, to answer it at once.
  bool is_cut_to_route = false;
  std::int64_t rows = 0;  ///< The shape of the answer.
  std::int64_t columns = 0;
  std::vector<ListRecord> lists;

  [[nodiscard]] bool is_subset() const { return paths.sources || paths.targets; }
};

/// Reads the files of labels, trips and opportunities. Throws InputError for what the graph lacks.
[[nodiscard]] Question ask(const ApspRequest& request, const CommonOptions& common,
                           const GraphFile& file, const Monitor& monitor);

}  // namespace runnel::cli
