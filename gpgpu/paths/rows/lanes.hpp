// The host's kernels for the methods that make rows. A vertex's distances from a block of sources
// lie side by side, so following an arc for all of them is a few additions and minima of vectors.
#pragma once

#include <cstdint>
#include <span>

#include "core/element_type.hpp"

namespace runnel::detail::apsp {

/// Fewer lanes leave a sweep waiting on the branch that ends each vertex's arcs.
inline constexpr int sweep_bytes = 256;
/// Relaxing reads all over the graph, so it keeps to what the caches can hold.
inline constexpr int relax_bytes = 128;

template <typename T>
struct LaneArc {
  std::int32_t row;  ///< Where the distances of its tail lie.
  T weight;
};

/// One vertex of a sweep down a hierarchy. Its twin is in shaders/paths/passes/descend.glsl.
struct Step {
  std::int32_t rank;
  std::int32_t first;  ///< The lowest rank under it.
  std::int32_t depth;
  std::int32_t row;     ///< Where its distances are kept for the vertices under it.
  std::int32_t column;  ///< Of the result; -1 if it is no target.
  std::int32_t arcs_end;
};

template <typename T>
struct LaneKernels {
  struct Sweep {
    const LaneArc<T>* arcs;
    const std::int32_t* ranks;  ///< Of each lane's source, in ascending order.
    int count;                  ///< Of the lanes that are in use.
    const T* climbs;            ///< By depth, each source's distance to its ancestor there.
    T* stack;
    T* columns;  ///< Takes `count` distances for each column.
  };
  /// `first_arc` is where the arcs of the first step start.
  void (*descend)(const Sweep& sweep, std::span<const Step> steps, std::int32_t first_arc);

  struct Relaxation {
    std::span<const std::int64_t> starts;  ///< Of the arcs that enter each vertex.
    const LaneArc<T>* arcs;
    T* distances;
    std::int32_t* changed_in;  ///< The last round in which each vertex's distances fell.
  };
  /// Returns whether any distance fell.
  bool (*relax)(const Relaxation& relaxation, std::int32_t round);

  /// Entry j of each of `rows` is taken from a column of as many entries.
  void (*transpose)(std::span<T* const> rows, const T* columns, std::int64_t count);
};

/// For the best instruction set of this processor. Arrays of lanes are aligned to 64 bytes.
template <typename T>
[[nodiscard]] LaneKernels<T> lane_kernels();

}  // namespace runnel::detail::apsp
