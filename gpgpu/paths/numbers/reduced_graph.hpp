#pragma once

#include <vector>

#include "paths/numbers/lane_matrix.hpp"
#include "runnel/graph.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {

/// A graph as the kernels see it: with its weights reduced so that none is negative.
class ReducedGraph {
 public:
  /// Throws NegativeCycleError.
  ReducedGraph(const Graph& graph, const Monitor& monitor);

  /// How far reducing can move a distance; 0 if no weight was negative.
  [[nodiscard]] double spread() const { return spread_; }
  /// No reduced weight is heavier.
  [[nodiscard]] double heaviest_edge() const;

  /// What the kernels take for an edge's weight.
  [[nodiscard]] double reduce(std::int64_t source, std::int64_t target, double weight) const;

  /// Drops the integer types that the distances seem to outgrow, if wider ones are left. Finding
  /// that out costs far less than solving.
  void drop_narrow_lanes(std::vector<ElementType>& types, int threads) const;

  /// Writes the reduced weights, with zeros on the diagonal.
  void fill(LaneMatrix& matrix, const Monitor& monitor) const;

  /// Whether some capped distance is one edge beyond a known one, and so is not truly unreachable.
  /// This is exact where caps_are_unreachable() is cautious, but costs another pass over the
  /// distances and the edges.
  [[nodiscard]] bool outgrows_cap(const LaneMatrix& distances, const Monitor& monitor) const;

  /// What turns reduced distances into true ones.
  [[nodiscard]] Shift shift() const;

 private:
  /// Some true distance, which is usually near the largest.
  [[nodiscard]] double far_distance(int threads) const;

  const Graph& graph_;
  std::vector<double> potential_;
  double spread_ = 0;
};

}  // namespace runnel::detail::apsp
