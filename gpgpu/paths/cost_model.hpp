// How long a solve is expected to take. The estimates only choose
// among methods and devices, so they need be no better than a third or so, and they read no clock,
// so that one input on one machine takes one course. Only float64 in OpenGL has to be timed.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/engine.hpp"
#include "graph/value_range.hpp"
#include "paths/hierarchy/hierarchy.hpp"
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
  double lane_arcs = 0;  ///< Arcs followed for one source each, by a method that makes rows.
};

[[nodiscard]] Speed cpu_speed(ElementType type, int threads);
/// In `type`, or in i32 where the device would run a job for u16 in that.
[[nodiscard]] Speed gpu_speed(Engine& engine, Device& device, ElementType type);
/// As fast as any GPU, for deciding whether to start one and see.
[[nodiscard]] Speed best_gpu_speed(ElementType type, int threads);

/// A table of a graph, and how many of its entries the host must write or read.
struct Workload {
  const Table* table = nullptr;
  std::int64_t vertices = 0;
  double arcs = 0;
  double rows = 0;
  double columns = 0;
  Symmetry symmetry = Symmetry::none;
  double sent_entries = 0;
  double fetched_entries = 0;
  int threads = 1;
  bool is_summed = false;  ///< Whether only a summary is wanted.
  int edges_a_path = 0;    ///< On the longest, if that has been sampled.
  bool is_named = false;   ///< Whether the method is.
};

[[nodiscard]] double dense_seconds(const Speed& speed, const Workload& work);
[[nodiscard]] double sparse_seconds(const Speed& speed, const Workload& work,
                                    const SparsePlan& plan);

/// How many times longer than its estimate a job takes in that variant. Only the tuned kernels have
/// rates, since nothing is chosen among the rest. The device may be null.
[[nodiscard]] double slowdown_of(std::string_view variant, Device* device);

/// One pass over a graph that copies or sorts its arcs.
[[nodiscard]] double reading_seconds(const Graph& graph);
/// Following the shortest paths from one of many sources, whose distances are known.
[[nodiscard]] double tracing_seconds(const Graph& graph, int threads);
[[nodiscard]] double ordering_seconds(const Graph& graph, int threads);
/// Ordering and weighing, before the separators are known.
[[nodiscard]] double hoped_preparing_seconds(const Graph& graph, int threads);
[[nodiscard]] double weighing_seconds(double triangles, const Workload& work);

/// What a hierarchy has to do for one source.
struct SweepWork {
  double steps = 0;
  double arcs = 0;
  double height = 0;
  double climbed_arcs = 0;
  double weighing_seconds = 0;  ///< Once, before any.
};
[[nodiscard]] SweepWork sweep_work(const Hierarchy& hierarchy, const Workload& work);
[[nodiscard]] SweepWork sweep_work(const Contraction& contraction, const Workload& work);
/// If the graph turns out to be like a road network.
[[nodiscard]] SweepWork hoped_sweep_work(const Workload& work);
[[nodiscard]] double sweep_seconds(const Speed& speed, const Workload& work,
                                   const SweepWork& sweep);

/// The most edges on a shortest path from two of the table's sources, of which it takes a search
/// each.
[[nodiscard]] int sampled_edges_a_path(Numbers& numbers, const Table& table);
/// `depth` is that of a breadth-first search.
[[nodiscard]] double relaxation_seconds(const Speed& speed, const Workload& work,
                                        const Graph& graph, int depth);

}  // namespace runnel::detail::apsp
