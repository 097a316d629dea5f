// How long a solve is expected to take, from host memory to host memory. The estimates only choose
// among methods and devices, so they need be no better than a third or so, and they read no clock,
// so that one input on one machine takes one course. Only float64 in OpenGL has to be timed.
#pragma once

#include <cstdint>

#include "core/engine.hpp"
#include "graph/value_range.hpp"
#include "paths/tiles/sparse_plan.hpp"

namespace runnel::detail::apsp {

/// What a processor does in a second, in the type of one solve.
struct Speed {
  double relaxations = 0;
  double copied_entries = 0;
  double launches = 0;
  /// Entries of the matrix that are filled in, sent, fetched, checked and read once.
  double handled_entries = 0;
  double reordered_entries = 0;  ///< Put back in the graph's own order as they are read.
  std::int64_t gap = 0;          ///< See Grain.
  double bus_entries = 0;        ///< Sent or fetched.
  double room = infinity;        ///< The entries that the processor can hold.
};

[[nodiscard]] Speed cpu_speed(ElementType type, int threads);
/// In `type`, or in i32 where the device would run a job for u16 in that.
[[nodiscard]] Speed gpu_speed(Engine& engine, Device& device, ElementType type);
/// As fast as any GPU, for deciding whether to start one and see.
[[nodiscard]] Speed best_gpu_speed(ElementType type, int threads);

[[nodiscard]] double dense_seconds(const Speed& speed, std::int64_t vertices, Symmetry symmetry);
[[nodiscard]] double sparse_seconds(const Speed& speed, const SparsePlan& plan, Symmetry symmetry);

/// Making a plan.
[[nodiscard]] double planning_seconds(std::int64_t vertices, std::int64_t arcs);
/// A hopeful guess at solving by one, from a breadth-first search.
[[nodiscard]] double hoped_sparse_seconds(const Speed& speed, const Graph& graph,
                                          Symmetry symmetry);

}  // namespace runnel::detail::apsp
