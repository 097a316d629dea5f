#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graph/value_range.hpp"
#include "runnel/graph.hpp"

namespace runnel::detail {

/// A graph is held as it came: as a matrix, or as arcs. An undirected edge is two arcs.
struct GraphData {
  std::int64_t vertex_count = 0;
  std::int64_t edge_count = 0;
  bool directed = true;
  std::vector<std::string> labels;
  std::int64_t first_label = 0;
  std::vector<std::int64_t> terminals;  ///< Sorted, and none twice.

  /// If undirected, the lighter of (a, b) and (b, a) counts for both.
  std::optional<Matrix> matrix;
  /// Whether the matrix is a caller's array that only passes read, by `rule`, where it lies.
  bool is_read_by_passes = false;
  EntryRule rule = EntryRule::plain;
  /// Sorted by source and then target, with duplicates merged.
  std::vector<Edge> arcs;
  /// Of the edges that can matter: self-loops count only when negative.
  apsp::Weights weights;

  [[nodiscard]] std::span<const Edge> arcs_from(std::int64_t vertex) const;
};

/// Turns some entries of a matrix into weights.
void apply(EntryRule rule, std::span<double> entries);

/// No edges yet. Throws InputError unless the matrix is square and the options suit it.
[[nodiscard]] GraphData with_matrix_vertices(const Matrix& weights, GraphOptions options);

/// The arcs of a graph, however it is held.
[[nodiscard]] std::vector<Edge> arcs_of(const Graph& graph);

/// Its weights, with zeros on the diagonal, made as they are read.
[[nodiscard]] Matrix adjacency_matrix(const Graph& graph, bool is_float64);

/// Another graph whose arcs have the weights of `graph`, and so are numbers of the same kind.
[[nodiscard]] Graph rearranged(const Graph& graph, std::int64_t vertex_count,
                               std::vector<Edge> arcs, GraphOptions options);

/// A graph with this edge_count(), for a file in which one edge may stand for two arcs or none.
[[nodiscard]] Graph counted_as(std::int64_t edge_count, std::int64_t vertex_count,
                               std::vector<Edge> edges, GraphOptions options);

/// A graph with the vertices and the edge_count() of `model`. It is undirected if that is, and each
/// arc has a reverse of the same weight.
[[nodiscard]] Graph with_arcs(const GraphData& model, std::vector<Edge> arcs, Duplicates rule,
                              bool are_float32 = false);

/// Whether each arc has a reverse of the same weight. A directed matrix is not looked into.
[[nodiscard]] bool has_symmetric_arcs(const Graph& graph);

// A vertex that paths may not cross is split in two: one that arcs only leave, which keeps its
// number, and a sink that they only enter.

/// A graph without terminals, in which the distance from a to arrival_of(b) is that from a to b,
/// for any other vertex b. The sinks come last. A graph that has no terminals is returned as it is.
[[nodiscard]] Graph split_terminals(const Graph& graph);

/// The vertex of the split graph at which paths to `vertex` end.
[[nodiscard]] std::int64_t arrival_of(const Graph& graph, std::int64_t vertex);

}  // namespace runnel::detail
