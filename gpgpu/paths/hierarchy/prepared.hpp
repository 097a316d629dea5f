// The hierarchy of a prepared graph, and the routes that it gives at once.
#pragma once

#include <mutex>
#include <optional>

#include "paths/hierarchy/hierarchy.hpp"
#include "paths/search/network.hpp"

namespace runnel::detail::apsp {

class PreparedHierarchy {
 public:
  explicit PreparedHierarchy(Hierarchy weighed) : whole(std::move(weighed)) {}

  /// As a Solver and its output would give it, from only the vertices that lie near it.
  [[nodiscard]] Route route(Numbers& numbers, VertexPair ends) const;

  const Hierarchy whole;

 private:
  // Routes take turns.
  mutable std::mutex mutex_;
  mutable std::optional<search::Network> entering_;
  mutable std::vector<double> lengths_;  ///< By rank. Each is NaN between routes.
};

/// What a file keeps of a prepared graph, beside the graph.
struct StoredHierarchy {
  int places = 0;
  double bound = 0;
  std::vector<double> potentials;
  Vertices ranks;
  Vertices parents;
  HigherArcs up;
  HigherArcs down;  ///< With no rows if it is the same as `up`.
};

[[nodiscard]] StoredHierarchy stored(const Prepared& prepared);
/// Throws InputError unless it has the shape of a hierarchy of this graph.
[[nodiscard]] Graph with_hierarchy(const Graph& graph, StoredHierarchy stored);

}  // namespace runnel::detail::apsp
