// A solve in tiles from end to end: reduce the weights, choose types, solve, and prove the result
// exact. Narrow types are a bet. When the proof fails, the solve is repeated in wider ones.
#include "paths/shortest_paths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/placement.hpp"
#include "core/stopwatch.hpp"
#include "graph/graph_data.hpp"
#include "paths/numbers/lane_choice.hpp"
#include "paths/numbers/reduced_graph.hpp"
#include "paths/tiles/schedule.hpp"
#include "paths/tiles/streamed.hpp"

namespace runnel::detail::apsp {
namespace {

Alternatives alternatives_past_host() {
  return {
      "the dijkstra method on cpu holds no matrix and can keep to some sources or targets, and "
      "runnel-mpi spreads a matrix over several machines",
      {{"method", "dijkstra"}}};
}

/// Only the dense method can stream its matrix through a device, and not while it is watched.
Demand demand_of(const Graph& graph, const JobOptions& options, bool is_sparse, bool is_watched) {
  const auto n = static_cast<double>(graph.vertex_count());
  const std::vector<ElementType> types = allowed_types(graph.data().weights, n, options.precision);
  const double entries = resident_entries(graph.vertex_count());
  const double least_entries = std::min(entries, StreamedCut().device_entries(Symmetry::symmetric));
  return {.job = "apsp",
          .variant = options.variant,
          .types = types,
          .cpu_seconds = cpu_seconds_for(n * n * n / (graph.directed() ? 1 : 2), types.front()),
          .host_entries = entries,
          .device_entries = is_sparse || is_watched ? entries : least_entries,
          .past_host = alternatives_past_host(),
          .past_device = is_sparse
                             ? Alternatives{"the dense method can stream its matrix from the host",
                                            {{"method", "dense"}, {"backend", "cpu"}}}
                             : Alternatives(),
          .past_types = ways_past_float64(graph.data().weights)};
}

/// The cut for streaming a matrix, if the device has no room for the whole and that takes less.
std::optional<StreamedCut> cut_for(const Engine& engine, const Placement& placement,
                                   std::int64_t vertices, Symmetry symmetry) {
  const double whole = resident_entries(vertices);
  if (whole <= StreamedCut().device_entries(Symmetry::symmetric)) return std::nullopt;
  const double room = entries_with_room(engine, placement.device, placement.type);
  if (whole <= room) return std::nullopt;
  return StreamedCut::fitted(vertices, room, symmetry);
}

/// One attempt, in the type of `placement`. Adds its times to `run`.
LaneMatrix solve_in_lanes(Engine& engine, const Placement& placement, const Graph& graph,
                          const ReducedGraph& reduced, const Monitor& monitor, RunRecord& run,
                          SolveObserver* observer, const SparsePlan* plan) {
  Stopwatch watch;
  Device& device = placement.device;
  const DeviceScope scope(device);
  auto& kernels = engine.kernels<TileKernels>(placement.variant, placement.type);
  run.seconds.setup += watch.lap();

  LaneMatrix matrix(graph.vertex_count(), graph.vertex_count(), placement.type, engine.threads());
  reduced.fill(matrix, monitor);
  run.symmetric = !observer && (graph.data().matrix ? !graph.directed() || matrix.is_symmetric()
                                                    : has_symmetric_arcs(graph));
  const Symmetry symmetry = run.symmetric ? Symmetry::symmetric : Symmetry::none;
  if (const auto cut = observer != nullptr || plan != nullptr
                           ? std::nullopt
                           : cut_for(engine, placement, graph.vertex_count(), symmetry)) {
    run.streamed_tile = cut->tile;
    run.seconds.upload += watch.lap();
    const std::unique_ptr<Event> start = device.queue().record();
    solve_streamed(device, kernels, matrix, *cut, symmetry, monitor);
    run.seconds.compute += device.queue().record()->seconds_since(*start);
    return matrix;
  }

  run.streamed_tile = 0;
  const std::unique_ptr<Buffer> buffer = matrix.send(device, monitor);
  Schedule schedule(device, kernels, matrix.shape(), graph.vertex_count());
  const std::unique_ptr<Event> start = device.queue().record();
  start->wait();
  run.seconds.upload += watch.lap();

  if (observer) {
    const auto read_back = [&](Pivot pivot, Phase phase) {
      if (!observer->wants(phase)) return;
      matrix.receive(device, *buffer, monitor);
      observer->after_phase(matrix, pivot, phase);
    };
    const int pivot_depth = observer->begin(matrix, reduced, schedule.tiling());
    schedule.solve_observed(buffer->view(), pivot_depth, read_back, monitor);
  } else if (plan != nullptr) {
    schedule.solve_sparse(buffer->view(), *plan, symmetry, monitor);
  } else {
    schedule.solve(buffer->view(), symmetry, monitor);
  }
  run.seconds.compute += device.queue().record()->seconds_since(*start);
  watch.lap();

  matrix.receive(device, *buffer, monitor);
  run.seconds.download += watch.lap();
  return matrix;
}

}  // namespace

void require_host_matrix(std::int64_t vertices, ElementType type) {
  const auto n = static_cast<double>(vertices);
  require_memory(fmt::format("a matrix of {} vertices", vertices), "on the host",
                 n * n * element_size(type), available_host_bytes(), alternatives_past_host());
}

ShortestPaths solve(Engine& engine, const Graph& graph, const JobOptions& options,
                    SolveObserver* observer, const MethodChoice& choice) {
  Stopwatch watch;
  RunRecord run{.method = choice.plan != nullptr ? "sparse" : "dense"};
  const Weights& weights = graph.data().weights;
  const bool exact = must_be_exact(weights, options.precision);
  Demand demand = demand_of(graph, options, choice.plan != nullptr, observer != nullptr);
  demand.cpu_seconds = choice.cpu_seconds.value_or(demand.cpu_seconds);
  require_host_matrix(graph.vertex_count(), demand.types.front());

  const ReducedGraph reduced(graph, options.monitor);
  if (reduced.spread() >= result_limit(ElementType::f64, exact))
    throw_too_wide(ElementType::f64, exact);
  reduced.drop_narrow_lanes(demand.types, engine.threads());
  run.seconds.upload += watch.lap();

  while (true) {
    const Placement placement = place(engine, demand);
    const ElementType type = placement.type;
    run.seconds.setup += watch.lap();
    LaneMatrix matrix = solve_in_lanes(engine, placement, graph, reduced, options.monitor, run,
                                       observer, choice.plan);

    watch.lap();
    const LaneRange range = matrix.range(options.monitor);
    const bool proven = range.largest < result_limit(type, exact) &&
                        (caps_are_unreachable(range, reduced.heaviest_edge(), type) ||
                         !reduced.outgrows_cap(matrix, options.monitor));
    if (proven && (!observer || observer->saw_true_numbers())) {
      Shift shift = reduced.shift();
      const double magnitude = shift.rows.empty() ? range.largest : matrix.magnitude(shift);
      if (magnitude >= result_limit(ElementType::f64, exact))
        throw_too_wide(ElementType::f64, exact);
      describe(run, placement);
      run.seconds.download += watch.lap();
      const bool is_float64 = needs_float64(weights, options.precision, type, magnitude);
      return {std::move(matrix).publish(std::move(shift), is_float64), run};
    }
    run.seconds.download += watch.lap();
    std::erase_if(demand.types, [&](ElementType other) { return other <= type; });
    if (demand.types.empty()) throw_too_wide(type, exact);
  }
}

}  // namespace runnel::detail::apsp
