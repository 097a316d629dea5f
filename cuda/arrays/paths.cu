// Shortest paths and min-plus products of a caller's arrays: apsp/shortest_paths.cpp and
// apsp/min_plus.cpp with a pass on the GPU for each of their loops on the host.
#include <string>

#include "apsp/lane_choice.hpp"
#include "apsp/lane_kernels.hpp"
#include "apsp/schedule.hpp"
#include "core/placement.hpp"
#include "core/stopwatch.hpp"
#include "cuda/apsp/kernels.hpp"
#include "cuda/arrays/predecessors.cuh"

namespace runnel::detail::cuda {
namespace {

struct FillWeights {
  CappedNumbers lanes;
  EdgeWeights weights;

  __device__ void operator()(std::int64_t from, std::int64_t to) const {
    lanes.set(from, to, from == to ? 0 : weights(from, to));
  }
};

struct PublishDistances {
  Numbers distances;
  CappedNumbers lanes;
  const std::int64_t* sources;
  const double* potential;

  __device__ void operator()(std::int64_t row, std::int64_t to) const {
    const std::int64_t from = sources != nullptr ? sources[row] : row;
    const double shift = potential != nullptr ? potential[to] - potential[from] : 0;
    distances.set(row, to, lanes(from, to) + shift);
  }
};

template <typename To, typename From>
struct ShiftEntries {
  To to;
  From from;
  double shift;

  __device__ void operator()(std::int64_t row, std::int64_t column) const {
    to.set(row, column, from(row, column) + shift);
  }
};

struct NoPaths {
  __device__ double operator()(std::int64_t /*row*/, std::int64_t /*column*/) const {
    return endless;
  }
};

/// Returns how far the potentials can move a distance. Throws NegativeCycleError.
double reweight(const Workbench& bench, const EdgeWeights& weights, bool whole,
                const Scratch<double>& potential, const Monitor& monitor) {
  const std::int64_t n = weights.entries.rows;
  apsp::Cycle cycle = settle_potentials(bench, weights, 0, potential, monitor);
  if (!cycle.empty() && !whole) {
    const double nudge =
        weights.entries.type == Lane::f32 ? apsp::float32_nudge : apsp::float64_nudge;
    cycle = settle_potentials(bench, weights, nudge, potential, monitor);
  }
  if (!cycle.empty()) apsp::throw_cycle(Graph(n, {}, {.directed = weights.directed}), cycle);
  return bench.survey(1, n, Numbers({potential.data(), Lane::f64, 1, n})).range.magnitude();
}

struct Solved {
  std::unique_ptr<Buffer> matrix;
  Lane lane;
};

/// Solves in the narrowest lanes that are then proven to have held every distance.
Solved solve_reduced(Engine& engine, const Workbench& bench, const EdgeWeights& weights,
                     const apsp::ValueRange& values, double spread, const JobOptions& job,
                     RunRecord& run) {
  const std::int64_t n = weights.entries.rows;
  const auto size = static_cast<double>(n);
  const bool exact = apsp::must_be_exact(values, job.precision);
  const double heaviest = std::max(0.0, values.highest + spread);
  Demand demand{.job = "apsp",
                .lanes = apsp::allowed_lanes(values, size, job.precision),
                .device_entries = size * size + apsp::Schedule::panel_entries(n, n, n)};
  if (!apsp::worth_narrowing({heaviest, values.count < n * (n - 1)})) {
    std::erase(demand.lanes, Lane::u16);
  }
  const auto built = build_lane_kernels(bench.device());
  auto& inspector = static_cast<apsp::LaneKernels&>(*built);

  while (true) {
    const Placement placement = place(engine, demand);
    const Lane lane = placement.lane;
    std::unique_ptr<Buffer> matrix = bench.device().allocate({n, n, lane_bytes(lane)});
    const View view = matrix->view();
    bench.for_each(n, n, FillWeights{{view, lane}, weights});
    run.symmetric = !weights.directed || inspector.survey(view, lane).symmetric;
    apsp::Schedule(bench.device(), engine.kernels<apsp::TileKernels>(placement.variant, lane),
                   matrix->shape(), n)
        .solve(view, run.symmetric ? apsp::Symmetry::symmetric : apsp::Symmetry::none, job.monitor);

    const apsp::LaneRange range = inspector.range(view, lane);
    if (range.largest < apsp::result_limit(lane, exact) &&
        range.largest + spread < apsp::result_limit(Lane::f64, exact) &&
        apsp::caps_are_unreachable(range, heaviest, lane)) {
      describe(run, placement);
      return {std::move(matrix), lane};
    }
    std::erase_if(demand.lanes, [&](Lane other) { return other <= lane; });
    if (demand.lanes.empty()) apsp::throw_too_wide(lane, exact);
  }
}

/// As many trees at a time as fill the GPU.
void grow_all_trees(const Workbench& bench, Trees trees, std::int64_t rows,
                    const Monitor& monitor) {
  const std::int64_t n = trees.distances.lanes.rows;
  const std::int64_t at_once = std::min(rows, 4 * bench.target().resident_blocks);
  const Scratch<double> slacks(bench.device(), at_once * n);
  const Scratch<std::int32_t> members(bench.device(), at_once * n);
  trees.slacks = slacks.data();
  trees.members = members.data();
  for (std::int64_t first = 0; first < rows; first += at_once) {
    throw_if_stopped(monitor);
    grow_trees<<<std::min(at_once, rows - first), pass_threads, 0, bench.target().stream>>>(
        trees, static_cast<int>(first));
    check_launch();
    bench.finish();
  }
}

apsp::ValueRange survey_factor(const Workbench& bench, const Numbers& factor, const char* side) {
  const apsp::ValueRange range = bench.survey(factor.rows, factor.columns, factor).range;
  if (range.valid) return range;
  throw InputError(std::string("the ") + side + " matrix holds NaN or -infinity");
}

template <typename From>
std::unique_ptr<Buffer> lanes_of(const Workbench& bench, std::int64_t rows, std::int64_t columns,
                                 From from, double shift, Lane lane) {
  std::unique_ptr<Buffer> lanes = bench.device().allocate({rows, columns, lane_bytes(lane)});
  bench.for_each(rows, columns,
                 ShiftEntries<CappedNumbers, From>{{lanes->view(), lane}, from, shift});
  return lanes;
}

}  // namespace

RunRecord find_array_paths(Engine& engine, const PathRequest& request, const Monitor& monitor) {
  const Stopwatch watch;
  const Workbench bench(engine);
  const std::int64_t n = request.weights.rows;
  const std::int64_t rows = request.distances.rows;
  EdgeWeights weights{bench.numbers(request.weights), request.directed, request.unweighted};
  const apsp::ValueRange values = bench.survey(n, n, weights).range;

  const JobOptions job{.precision = apsp::precision_for_result(
                           values.whole, 2 * values.magnitude() * static_cast<double>(n),
                           request.distances.type == Lane::f64),
                       .monitor = monitor};

  const Scratch<double> potential(bench.device(), n);
  double spread = 0;
  if (values.lowest < 0) {
    spread = reweight(bench, weights, values.whole, potential, job.monitor);
    weights.potential = potential.data();
  }
  RunRecord run{.method = "dense"};
  const Solved solved = solve_reduced(engine, bench, weights, values, spread, job, run);
  const CappedNumbers distances(solved.matrix->view(), solved.lane);

  const Scratch<std::int64_t> listed(bench.device(), request.sources ? rows : 0);
  if (request.sources) listed.upload(*request.sources);
  const std::int64_t* sources = request.sources ? listed.data() : nullptr;
  bench.for_each(
      rows, n,
      PublishDistances{bench.numbers(request.distances), distances, sources, weights.potential});
  if (request.predecessors != nullptr) {
    const double rounding = apsp::must_be_exact(values, job.precision) ? 0
                            : solved.lane == Lane::f32                 ? 0x1p-23
                                                                       : 0x1p-52;
    grow_all_trees(
        bench,
        {weights, distances, rounding, sources, request.predecessors, request.no_predecessor}, rows,
        job.monitor);
  }
  bench.finish();
  run.seconds.compute = watch.seconds();
  return run;
}

RunRecord multiply_min_plus(Engine& engine, Array a, Array b, Array product,
                            const Monitor& monitor) {
  const Stopwatch watch;
  const Workbench bench(engine);
  const Numbers left = bench.numbers(a);
  const Numbers right = bench.numbers(b);
  const apsp::ValueRange a_range = survey_factor(bench, left, "left");
  const apsp::ValueRange b_range = survey_factor(bench, right, "right");
  const double reach = std::max(0.0, a_range.highest - a_range.lowest) +
                       std::max(0.0, b_range.highest - b_range.lowest);
  const Precision precision = apsp::precision_for_result(a_range.whole && b_range.whole,
                                                         a_range.magnitude() + b_range.magnitude(),
                                                         product.type == Lane::f64);
  const auto entries = static_cast<double>(a.rows * a.columns + (b.rows + a.rows) * b.columns);
  const Placement placement = place(
      engine,
      {.job = "minplus",
       .lanes = apsp::product_lanes(a_range, b_range, reach, precision),
       .device_entries = entries + apsp::Schedule::panel_entries(a.rows, b.columns, a.columns)});
  const Lane lane = placement.lane;
  const auto origin = [&](const apsp::ValueRange& range) {
    return apsp::is_shifted(lane) && range.count > 0 ? range.lowest : 0;
  };

  const auto a_lanes = lanes_of(bench, a.rows, a.columns, left, -origin(a_range), lane);
  const auto b_lanes = lanes_of(bench, b.rows, b.columns, right, -origin(b_range), lane);
  const auto c_lanes = lanes_of(bench, a.rows, b.columns, NoPaths(), 0, lane);
  apsp::Schedule(bench.device(), engine.kernels<apsp::TileKernels>(placement.variant, lane),
                 c_lanes->shape(), a.columns)
      .multiply(c_lanes->view(), a_lanes->view(), b_lanes->view(), monitor);
  bench.for_each(
      a.rows, b.columns,
      ShiftEntries<Numbers, CappedNumbers>{
          bench.numbers(product), {c_lanes->view(), lane}, origin(a_range) + origin(b_range)});
  bench.finish();

  RunRecord run{.seconds = {.compute = watch.seconds()}};
  describe(run, placement);
  return run;
}

}  // namespace runnel::detail::cuda
