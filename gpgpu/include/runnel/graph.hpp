#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runnel/matrix.hpp"

namespace runnel {

namespace detail {
struct GraphData;
struct Prepared;
}  // namespace detail

/// Vertices are numbered from 0. An infinite weight is no edge.
struct Edge {
  std::int32_t source = 0;
  std::int32_t target = 0;
  double weight = 1;

  friend bool operator==(const Edge&, const Edge&) = default;
};

/// What counts when several edges join the same two vertices. Decimals are summed exactly.
enum class Duplicates { min, last, sum, error };

/// Which entries of a matrix are edges.
enum class EntryRule {
  plain,       ///< All but +infinity.
  nonzero,     ///< As in SciPy: all but 0, NaN and both infinities.
  unweighted,  ///< The same, and each weighs 1.
};

struct GraphOptions {
  /// When false, (a, b) and (b, a) are one edge, which can be crossed both ways.
  bool directed = true;
  Duplicates duplicates = Duplicates::min;
  /// A label for each vertex. When empty, vertex v is labelled `first_label + v`.
  std::vector<std::string> labels;
  std::int64_t first_label = 0;
  /// Vertices at which a path may begin or end, but through which it may not pass.
  std::vector<std::int64_t> terminals;
  EntryRule entries = EntryRule::plain;  ///< For a graph that is given as a matrix.
};

/// Where a vertex lies, in any unit: x grows to the east, and y to the north.
struct Position {
  double x = 0;
  double y = 0;
};

/// An immutable weighted graph. Copies share their storage, and any thread may read.
class Graph {
 public:
  /// Takes memory in proportion to the edges, whatever the vertex count. Throws InputError for a
  /// vertex out of range, or a weight that is NaN or -infinity.
  Graph(std::int64_t vertex_count, std::vector<Edge> edges, GraphOptions options = {});
  /// Entry (a, b) of the square matrix is the weight from a to b; 0 is an edge, +infinity is none.
  /// The diagonal matters only where it is negative.
  explicit Graph(Matrix weights, GraphOptions options = {});
  /// The same for a matrix that may lie on the context's device. It stays there, so such a graph is
  /// solved by the dense method, and edges_from() cannot read it.
  Graph(Context& context, const Matrix& weights, GraphOptions options = {});

  explicit Graph(std::shared_ptr<const detail::GraphData> data);

  [[nodiscard]] std::int64_t vertex_count() const noexcept;
  /// Edges as given, before duplicates are merged. For a matrix, finite entries off the diagonal.
  [[nodiscard]] std::int64_t edge_count() const noexcept;
  [[nodiscard]] bool directed() const noexcept;
  [[nodiscard]] bool has_negative_weight() const noexcept;
  /// In ascending order; see GraphOptions.
  [[nodiscard]] const std::vector<std::int64_t>& terminals() const noexcept;

  [[nodiscard]] std::string label(std::int64_t vertex) const;
  /// As in GraphOptions; empty if it was given labels.
  [[nodiscard]] std::optional<std::int64_t> first_label() const;
  /// The vertex whose label is `label`, as it stands or composed, as the labels of a file are.
  [[nodiscard]] std::optional<std::int64_t> find(std::string_view label) const;

  /// The edges that leave `vertex`, duplicates merged, in order of target.
  [[nodiscard]] std::vector<Edge> edges_from(std::int64_t vertex) const;

  /// Whether it has a hierarchy; see prepare().
  [[nodiscard]] bool is_prepared() const noexcept { return prepared_ != nullptr; }

  [[nodiscard]] const detail::GraphData& data() const noexcept { return *data_; }
  [[nodiscard]] const detail::Prepared* prepared() const noexcept { return prepared_.get(); }
  [[nodiscard]] Graph with(std::shared_ptr<const detail::Prepared> prepared) const;

 private:
  std::shared_ptr<const detail::GraphData> data_;
  std::shared_ptr<const detail::Prepared> prepared_;
};

/// The same graph with every edge turned round.
[[nodiscard]] Graph reversed(const Graph& graph);
/// The same graph with more vertices that paths may not cross. It is no longer prepared.
[[nodiscard]] Graph with_terminals(const Graph& graph, std::vector<std::int64_t> terminals);

}  // namespace runnel
