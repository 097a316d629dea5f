// How long a solve is expected to take. The estimates only choose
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
  double handled_entries = 0;          ///< Filled in, checked and read once.
  double crossing_entries = infinity;  ///< Handled on the host as well, and sent or fetched.
  double reordered_entries = 0;        ///< Put back in the graph's own order as they are read.
  std::int64_t gap = 0;                ///< See Grain.
  double bus_entries = 0;              ///< Sent or fetched.
  double room = infinity;              ///< The entries that the processor can hold.
};

[[nodiscard]] Speed cpu_speed(ElementType type, int threads);
/// In `type`, or in i32 where the device would run a job for u16 in that.
[[nodiscard]] Speed gpu_speed(Engine& engine, Device& device, ElementType type);
/// As fast as any GPU, for deciding whether to start one and see.
[[nodiscard]] Speed best_gpu_speed(ElementType type, int threads);

/// A solve by tiles, and how many of its entries the host must write or read.
struct Workload {
  std::int64_t vertices = 0;
  Symmetry symmetry = Symmetry::none;
  double sent_entries = 0;
  double fetched_entries = 0;
};

[[nodiscard]] double dense_seconds(const Speed& speed, const Workload& work);
[[nodiscard]] double sparse_seconds(const Speed& speed, const Workload& work,
                                    const SparsePlan& plan);

/// Making a plan.
[[nodiscard]] double planning_seconds(std::int64_t vertices, std::int64_t arcs);
/// A hopeful guess at the width of its borders, from a breadth-first search, and at solving by it.
[[nodiscard]] double hoped_border(const Graph& graph);
[[nodiscard]] double hoped_sparse_seconds(const Speed& speed, const Workload& work, double border);

}  // namespace runnel::detail::apsp
