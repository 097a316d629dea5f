#include "paths/tiles/resident.hpp"

#include <algorithm>

#include "core/stopwatch.hpp"
#include "paths/numbers/types.hpp"
#include "paths/tiles/streamed.hpp"

namespace runnel::detail::apsp {

Alternatives alternatives_past_host() {
  return {
      "the other methods hold no matrix and can keep to some sources or targets, and "
      "runnel-mpi spreads a matrix over several machines",
      {{"method", "auto"}, {"method", "dijkstra"}}};
}

Placement ResidentMatrix::place(Numbers& numbers, Demand demand) {
  const GraphData& graph = numbers.split().data();
  const auto n = static_cast<double>(graph.vertex_count);
  demand.cpu_seconds = options_.cpu_seconds.value_or(
      cpu_seconds_for(n * n * n / (graph.directed ? 1 : 2), demand.types.front()));
  demand.host_entries = options_.kept_entries;
  demand.device_entries = demand.matrix_entries = resident_entries(graph.vertex_count);
  demand.past_host = alternatives_past_host();
  demand.backend = numbers.backend_of_weights();
  if (options_.plan) {
    demand.past_device = {"the dense method can stream its matrix from the host",
                          {{"method", "dense"}, {"backend", "cpu"}}};
  } else if (options_.may_stream) {
    demand.device_entries =
        std::min(demand.device_entries, StreamedCut().device_entries(Symmetry::symmetric));
  }
  return detail::place(numbers.engine(), demand);
}

void ResidentMatrix::solve(Numbers& numbers, const Placement& placement, RunRecord& run) {
  Stopwatch watch;
  Passes& passes = numbers.passes();
  Device& device = placement.device;
  const DeviceScope scope(device);
  auto& kernels = numbers.engine().kernels<TileKernels>(placement.variant, placement.type);
  run.seconds.setup += watch.lap();

  const Graph& graph = numbers.split();
  const double whole = resident_entries(graph.vertex_count());
  const bool could_stream = options_.may_stream && !options_.plan &&
                            whole > StreamedCut().device_entries(Symmetry::symmetric);
  matrix_ = {};
  const double room =
      could_stream ? entries_with_room(numbers.engine(), device, placement.type) : infinity;
  matrix_ = filled(numbers, whole > room ? numbers.engine().host() : passes.home_for(device),
                   placement.type);
  run.symmetric =
      options_.may_use_symmetry &&
      (graph.data().matrix && graph.directed() ? passes.mirror(matrix_, matrix_, Mirror::compare)
                                               : has_symmetric_arcs(graph));
  const Symmetry symmetry = run.symmetric ? Symmetry::symmetric : Symmetry::none;

  if (whole > room) {
    const StreamedCut cut = StreamedCut::fitted(graph.vertex_count(), room, symmetry);
    run.streamed_tile = cut.tile;
    run.seconds.upload += watch.lap();
    const std::unique_ptr<Event> start = device.queue().record();
    solve_streamed(device, kernels, matrix_, cut, symmetry, numbers.job().monitor);
    run.seconds.compute += device.queue().record()->seconds_since(*start);
    return;
  }
  run.streamed_tile = 0;
  const StoredMatrix there = passes.moved(matrix_, device);
  const bool is_kept_whole = options_.kept_entries == 1.0 * there.view.rows * there.view.rows;
  const auto touching = is_kept_whole ? passes.prepare_fetch(matrix_) : nullptr;
  const double seconds = close(numbers, there, kernels, symmetry);
  run.seconds.compute += seconds;
  run.seconds.upload += std::max(0.0, watch.lap() - seconds);
  passes.copy(matrix_, there);
  run.seconds.download += watch.lap();
}

StoredMatrix ResidentMatrix::filled(Numbers& numbers, Device& home, ElementType type) {
  Axis order{numbers.split().vertex_count()};
  if (options_.plan) order.places = options_.plan->order();
  StoredMatrix matrix = numbers.passes().allocate(home, type, order.count, order.count);
  numbers.fill(matrix, order, order);
  return matrix;
}

double ResidentMatrix::close(Numbers& numbers, const StoredMatrix& matrix, TileKernels& kernels,
                             Symmetry symmetry) {
  Device& device = *matrix.device;
  Schedule schedule(device, kernels, matrix.buffer->shape(), matrix.view.rows);
  const std::unique_ptr<Event> start = device.queue().record();
  if (options_.plan) {
    schedule.solve_sparse(matrix.view, *options_.plan, symmetry, numbers.job().monitor);
  } else {
    schedule.solve(matrix.view, symmetry, numbers.job().monitor);
  }
  return device.queue().record()->seconds_since(*start);
}

}  // namespace runnel::detail::apsp
