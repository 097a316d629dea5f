// All-pairs shortest paths, and the min-plus product that they are made of.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runnel/context.hpp"
#include "runnel/graph.hpp"
#include "runnel/job.hpp"
#include "runnel/matrix.hpp"

namespace runnel {

enum class Method {
  automatic,  ///< Whichever is expected to finish first, of those that the back end has.
  dense,      ///< Blocked Floyd-Warshall over every tile.
  sparse,     ///< Sweeps down a contraction hierarchy, which suits roads and meshes.
  /// A search from each source, on the cpu. Its memory is that of the graph and the answer.
  dijkstra,
  bellman_ford,  ///< Every edge is relaxed for many sources at once, which suits small worlds.
};

/// "auto", "dense", "sparse", "dijkstra" or "bellman-ford".
[[nodiscard]] std::string_view to_string(Method method);

/// Which distances are wanted, and how to find them.
struct PathOptions {
  Method method = Method::automatic;
  /// The vertices of the rows and of the columns, in order. By default, all.
  std::optional<std::vector<std::int64_t>> sources;
  std::optional<std::vector<std::int64_t>> targets;
  std::optional<double> max_distance;  ///< Farther pairs count as unreachable.
};

struct VertexPair {
  std::int64_t source = 0;
  std::int64_t target = 0;
};

/// Covers the ordered pairs of distinct vertices. `min` to `mean` are over the reachable ones, and
/// are empty when there is none.
struct DistanceSummary {
  std::int64_t reachable_pairs = 0;
  std::int64_t unreachable_pairs = 0;
  std::optional<double> min;
  std::optional<double> max;
  std::optional<double> sum;
  std::optional<double> mean;
  /// The sum in decimal digits where it is known to be a whole number, as when every distance is
  /// one under 2⁵³; else empty. It is exact even where `sum` has to round.
  std::string whole_sum;
};

/// Of the paths out of one source, to its targets other than itself. For those into it, ask about
/// reversed(graph).
struct VertexStats {
  std::int64_t reach = 0;         ///< How many it has a path to.
  double eccentricity = 0;        ///< The greatest of those distances, or 0.
  double harmonic_closeness = 0;  ///< The sum of 1 / distance, over those above 0.
  double sum = 0;                 ///< Of those distances.
  /// reach / sum, times the share of the targets that it reaches; 0 unless the sum is above 0.
  double closeness = 0;
  double efficiency = 0;  ///< The harmonic closeness, divided by the number of targets.
};

// The arcs of a graph are in the order of edges_from(), vertex by vertex. <runnel/io.hpp> converts
// between them and the links of a file.

struct Trip {
  std::int32_t origin = 0;
  std::int32_t destination = 0;
  double demand = 0;
};

struct Loads {
  std::vector<double> on_arcs;
  double demand = 0;                  ///< Of all the trips.
  std::int64_t unassigned_trips = 0;  ///< Those with a demand, and no path.
  double unassigned_demand = 0;
};

/// How many pairs have their shortest paths through each vertex, and along each arc. A pair is
/// shared equally among its equal paths. In an undirected graph a pair counts once, and both arcs
/// of an edge have its whole value.
struct Betweenness {
  std::vector<double> of_vertices;
  std::vector<double> of_arcs;
};

struct Route {
  /// Both ends included and none repeated; empty when there is no path.
  std::vector<std::int64_t> vertices;
  std::optional<double> distance;
  bool is_float64 = false;  ///< If not, float32 holds the distance exactly.
};

/// Takes consecutive rows of the distances, the first of which is row `first` of the whole.
using RowTaker = std::function<void(std::int64_t first, const Matrix& rows)>;

/// Some consecutive rows, as their pairs of distinct vertices that have a distance.
struct ReachedRows {
  std::int64_t first_row = 0;
  std::vector<std::int64_t> starts{0};  ///< Of each row's entries, and one more for the end.
  std::vector<std::int32_t> columns;    ///< In ascending order within a row, or the nearest first.
  std::vector<double> distances;
  bool is_float64 = false;

  [[nodiscard]] std::int64_t rows() const { return std::ssize(starts) - 1; }
};
using ReachedTaker = std::function<void(const ReachedRows& rows)>;

/// Which distances are meant, and all that is wanted of them. Each output is made where the
/// distances lie, so only what is asked for leaves a GPU.
struct PathQuery {
  PathOptions paths;
  /// In place of sources and targets. The distances are then one column, with a row for each pair.
  std::optional<std::vector<VertexPair>> pairs;

  bool summary = false;
  bool vertex_stats = false;
  std::optional<VertexPair> route;

  bool keep_distances = false;
  /// Is filled with the distances. It is of f32 or f64, on the host or the context's device. Unless
  /// a precision is named, the job takes the quickest that is as accurate as this type.
  std::optional<Array> distances;
  /// Is called on this thread with every row in order, and at least once. The rows need not fit in
  /// memory together. All parts agree in is_float64().
  RowTaker take_rows;
  /// The same for only the pairs within reach. With a small `max_distance`, and no output that has
  /// whole rows, the work is then in proportion to those.
  ReachedTaker take_reached;

  /// Both get a row of i32 for each source: the vertex before each of the graph's on a shortest
  /// path. Of several such paths it is one with the fewest edges, and then the lowest vertex.
  std::optional<Array> predecessors;
  std::function<void(std::int64_t first, const Array& rows_on_host)> take_predecessors;
  std::int32_t no_predecessor = -1;  ///< For the source, and where there is no path.

  /// Columns to sum along those same paths, each with a number for every arc. `take_along` is
  /// called as `take_rows` is, with the distances and then the sums of each column. No path is
  /// +infinity.
  std::vector<std::vector<double>> along;
  std::function<void(std::int64_t first, std::span<const Matrix> tables)> take_along;
  /// To be loaded on those same paths, all or nothing. Each origin must be a source.
  std::optional<std::vector<Trip>> trips;
  /// Over the pairs of sources and targets. A cycle of zero weight is an InputError.
  bool betweenness = false;

  /// Unless it is 0, `take_reached` and the summary get only so many of each source's nearest
  /// targets, and there may be no other output. Of equal ones the earlier comes first. A source
  /// that is listed as a target is its own nearest.
  std::int64_t nearest = 0;
  /// A value for each target, to be summed for each source over those in reach, itself included.
  std::optional<std::vector<double>> opportunities;
};

/// What was not asked for is empty.
struct PathAnswer {
  DistanceSummary summary;
  std::vector<VertexStats> vertex_stats;
  std::optional<Route> route;
  Matrix distances;
  bool is_float64 = false;  ///< If not, float32 holds every distance exactly.
  /// Where large negative fractions may have cost the small weights their digits, says so.
  std::string lost_digits;
  RunRecord run;
  Loads loads;
  Betweenness betweenness;
  std::vector<double> opportunities;
};

/// Whole-number weights give exact distances or an UnsupportedError, and decimals give the float64
/// nearest to the true sum. Negative weights work, and a negative cycle throws NegativeCycleError.
[[nodiscard]] PathAnswer solve_paths(Context& context, const Graph& graph, const PathQuery& query,
                                     const JobOptions& options = {});

/// The same graph with its hierarchy, so that later queries need not make one. If `order` has been
/// prepared, its order is taken where it fits, as it does if only the weights differ. Throws
/// NegativeCycleError, and UnsupportedError for a graph with no small separators.
[[nodiscard]] Graph prepare(Context& context, const Graph& graph, const Monitor& monitor = {},
                            const Graph* order = nullptr);

// The usual queries have short forms.

struct ShortestPaths {
  Matrix distances;  ///< Entry (a, b) is the distance from source a to target b, or +infinity.
  RunRecord run;
};

[[nodiscard]] ShortestPaths shortest_paths(Context& context, const Graph& graph,
                                           const JobOptions& options = {},
                                           const PathOptions& paths = {});

/// The same without keeping the result; see PathQuery::take_rows.
RunRecord shortest_paths_by_rows(Context& context, const Graph& graph, const RowTaker& take,
                                 const JobOptions& options = {}, const PathOptions& paths = {});

struct PairDistances {
  std::vector<double> distances;  ///< Of each pair in turn, or +infinity.
  RunRecord run;
};

/// `paths` names no sources or targets.
[[nodiscard]] PairDistances pair_distances(Context& context, const Graph& graph,
                                           std::span<const VertexPair> pairs,
                                           const JobOptions& options = {},
                                           const PathOptions& paths = {});

/// `paths` is what the distances were found with, and says which vertex each row and column is.
[[nodiscard]] DistanceSummary summarize(Context& context, const Matrix& distances,
                                        const PathOptions& paths = {});

struct PathSummary {
  DistanceSummary summary;
  RunRecord run;
};

/// The summary of distances that are not kept.
[[nodiscard]] PathSummary summarize_paths(Context& context, const Graph& graph,
                                          const JobOptions& options = {},
                                          const PathOptions& paths = {});

/// The vertices of a shortest path, both ends included and none repeated; empty when there is no
/// path. `distances` must be the result for `graph`.
[[nodiscard]] std::vector<std::int64_t> find_path(const Graph& graph, const Matrix& distances,
                                                  std::int64_t source, std::int64_t target);

/// The vertex before each on a shortest path from `source`, given the distances from there to every
/// vertex; -1 for the source and where there is no path. Following them never runs in a loop.
/// `is_float64` is that of the distances' matrix: false makes tracing float32 distances quicker.
[[nodiscard]] std::vector<std::int32_t> find_predecessors(const Graph& graph, std::int64_t source,
                                                          std::span<const double> distances,
                                                          bool is_float64 = true);

/// "No edge" and "no path" in a matrix of int32.
inline constexpr std::int32_t no_path_i32 = (1 << 30) - 1;

/// A square, row-major matrix in memory that the caller owns.
template <typename T>
struct BorrowedMatrix {
  T* data = nullptr;
  std::int64_t size = 0;   ///< Rows, and columns.
  std::int64_t pitch = 0;  ///< Elements from one row to the next; 0 means `size`.
};

/// Replaces weights by distances without moving them: in device memory when the context names
/// Backend::cuda, and in host memory when it names Backend::cpu. It waits for earlier work on the
/// device, and the result is complete when it returns.
///
/// No edge is +infinity, or in int32 anything from no_path_i32 up. A negative or NaN weight throws
/// InputError with the matrix untouched. If the type may be too narrow for some distance, it throws
/// UnsupportedError; the finite entries are then right, and the others are unknown. After
/// Cancelled, the matrix is a graph with the same distances as the original.
RunRecord shortest_paths_in_place(Context& context, BorrowedMatrix<std::int32_t> matrix,
                                  const JobOptions& options = {});
RunRecord shortest_paths_in_place(Context& context, BorrowedMatrix<float> matrix,
                                  const JobOptions& options = {});
RunRecord shortest_paths_in_place(Context& context, BorrowedMatrix<double> matrix,
                                  const JobOptions& options = {});

struct MinPlusProduct {
  Matrix product;
  RunRecord run;
};

/// product(i, j) = min over k of a(i, k) + b(k, j), for any shapes that agree and any signs.
[[nodiscard]] MinPlusProduct min_plus(Context& context, const Matrix& a, const Matrix& b,
                                      const JobOptions& options = {});

/// The same into an array, as for PathQuery::distances. Each matrix may lie on the context's
/// device.
RunRecord min_plus_into(Context& context, const Matrix& a, const Matrix& b, const Array& product,
                        const JobOptions& options = {});

}  // namespace runnel
