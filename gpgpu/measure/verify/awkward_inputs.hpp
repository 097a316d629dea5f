// Small seeded graphs and matrices, each shaped to expose one kind of mistake.
#pragma once

#include <cstdint>

#include "generate/generate.hpp"
#include "runnel/graph.hpp"
#include "runnel/matrix.hpp"

namespace runnel::detail::measure {

enum class Layout {
  sparse,    ///< About three edges a vertex: long paths, and some pairs with none.
  islands,   ///< The same, in three parts that never meet and whose vertices are interleaved.
  chain,     ///< One path through all vertices in random order, so that every pivot matters.
  complete,  ///< Every edge, handed over as a matrix rather than a list.
};

struct GraphShape {
  std::int64_t vertices = 0;
  Layout layout = Layout::sparse;
  WeightRange weights = {1, 20};
  bool symmetric = false;
  /// Shifts weights by vertex potentials up to this size, which makes many of them negative but no
  /// cycle. Not for symmetric graphs.
  double potential = 0;
  /// If not zero, a chain's weights are replaced by near-equal whole numbers with this sum.
  double chain_length = 0;
};

/// One graph in two forms: for the solver, and for the reference.
struct GraphInput {
  Graph graph;
  Matrix weights;
};

[[nodiscard]] GraphInput awkward_graph(const GraphShape& shape, std::uint64_t seed);

/// Random values, of which about `infinite_share` are infinite. If any are, so is all of one row
/// and one column, unless that would leave nothing else.
[[nodiscard]] Matrix awkward_matrix(std::int64_t rows, std::int64_t columns,
                                    const WeightRange& values, double infinite_share,
                                    std::uint64_t seed);

}  // namespace runnel::detail::measure
