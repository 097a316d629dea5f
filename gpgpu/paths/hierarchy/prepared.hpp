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

/// The numbers' own graph, with a hierarchy that was weighed for them.
[[nodiscard]] Graph with_hierarchy(Numbers& numbers, Hierarchy hierarchy);

}  // namespace runnel::detail::apsp
