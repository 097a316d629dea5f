// Shortest paths and min-plus products of a caller's arrays: paths/shortest_paths.cpp and
// paths/min_plus.cpp with a pass on the GPU for each of their loops on the host.
#include <string>

#include "core/placement.hpp"
#include "core/stopwatch.hpp"
#include "cuda/arrays/predecessors.cuh"
#include "cuda/paths/kernels.hpp"
#include "paths/numbers/scaling.hpp"
#include "paths/tiles/lane_kernels.hpp"
#include "paths/tiles/schedule.hpp"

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
  apsp::Scale scale;

  __device__ void operator()(std::int64_t row, std::int64_t to) const {
    const std::int64_t from = sources != nullptr ? sources[row] : row;
    const double shift = potential != nullptr ? potential[to] - potential[from] : 0;
    distances.set(row, to, scale.from_units(lanes(from, to) + shift));
  }
};

template <typename From>
struct FillFactor {
  CappedNumbers lanes;
  From from;
  double origin;
  apsp::Scale scale;

  __device__ void operator()(std::int64_t row, std::int64_t column) const {
    lanes.set(row, column, scale.to_units(from(row, column)) - origin);
  }
};

struct PublishProduct {
  Numbers product;
  CappedNumbers lanes;
  double origin;
  apsp::Scale scale;

  __device__ void operator()(std::int64_t row, std::int64_t column) const {
    product.set(row, column, scale.from_units(lanes(row, column) + origin));
  }
};

template <typename Read>
struct DecimalPlaces {
  Read read;

  __device__ double operator()(std::int64_t row, std::int64_t column) const {
    return apsp::places_of(read(row, column));
  }
};

/// Of the numbers that `read` makes of these entries.
template <typename Read>
apsp::Weights survey_weights(const Workbench& bench, const Numbers& entries, Read read) {
  apsp::Weights weights{bench.survey(entries.rows, entries.columns, read).range};
  weights.float32 = entries.type == ElementType::f32 || entries.type == ElementType::u8;
  if (weights.whole) return weights;
  weights.places =
      weights.float32
          ? apsp::not_decimal
          : static_cast<int>(bench.survey(entries.rows, entries.columns, DecimalPlaces<Read>{read})
                                 .range.highest);
  return weights;
}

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
        weights.entries.type == ElementType::f32 ? apsp::float32_nudge : apsp::float64_nudge;
    cycle = settle_potentials(bench, weights, nudge, potential, monitor);
  }
  if (!cycle.empty()) apsp::throw_cycle(Graph(n, {}, {.directed = weights.directed}), cycle);
  return bench.survey(1, n, Numbers({potential.data(), ElementType::f64, 1, n})).range.magnitude();
}

struct Solved {
  std::unique_ptr<Buffer> matrix;
  ElementType lane;
};

/// Solves in the narrowest lanes that are then proven to have held every distance.
Solved solve_reduced(Engine& engine, const Workbench& bench, const EdgeWeights& weights,
                     const apsp::Weights& values, double spread, const JobOptions& job,
                     RunRecord& run) {
  const std::int64_t n = weights.entries.rows;
  const auto size = static_cast<double>(n);
  const bool exact = apsp::must_be_exact(values, job.precision);
  const double heaviest = std::max(0.0, values.highest + spread);
  Demand demand{.job = "apsp",
                .types = apsp::allowed_types(values, size, job.precision),
                .device_entries = size * size + apsp::Schedule::panel_entries(n, n, n)};
  if (!apsp::worth_narrowing({heaviest, values.count < n * (n - 1)})) {
    std::erase(demand.types, ElementType::u16);
  }
  const auto built = build_lane_kernels(bench.device());
  auto& inspector = static_cast<apsp::LaneKernels&>(*built);

  while (true) {
    const Placement placement = place(engine, demand);
    const ElementType lane = placement.type;
    std::unique_ptr<Buffer> matrix = bench.device().allocate({n, n, element_size(lane)});
    const View view = matrix->view();
    bench.for_each(n, n, FillWeights{{view, lane}, weights});
    run.symmetric = !weights.directed || inspector.survey(view, lane).symmetric;
    apsp::Schedule(bench.device(), engine.kernels<apsp::TileKernels>(placement.variant, lane),
                   matrix->shape(), n)
        .solve(view, run.symmetric ? apsp::Symmetry::symmetric : apsp::Symmetry::none, job.monitor);

    const apsp::LaneRange range = inspector.range(view, lane);
    if (range.largest < apsp::result_limit(lane, exact) &&
        range.largest + spread < apsp::result_limit(ElementType::f64, exact) &&
        apsp::caps_are_unreachable(range, heaviest, lane)) {
      describe(run, placement);
      return {std::move(matrix), lane};
    }
    std::erase_if(demand.types, [&](ElementType other) { return other <= lane; });
    if (demand.types.empty()) apsp::throw_too_wide(lane, exact);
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

apsp::Weights survey_factor(const Workbench& bench, const Numbers& factor, const char* side) {
  const apsp::Weights range = survey_weights(bench, factor, factor);
  if (range.valid) return range;
  throw InputError(std::string("the ") + side + " matrix holds NaN or -infinity");
}

template <typename From>
std::unique_ptr<Buffer> lanes_of(const Workbench& bench, std::int64_t rows, std::int64_t columns,
                                 From from, double origin, const apsp::Scale& scale,
                                 ElementType lane) {
  std::unique_ptr<Buffer> lanes = bench.device().allocate({rows, columns, element_size(lane)});
  bench.for_each(rows, columns, FillFactor<From>{{lanes->view(), lane}, from, origin, scale});
  return lanes;
}

/// `values` is the range of `weights`, in the units of their scale.
RunRecord find_paths(Engine& engine, const Workbench& bench, const PathRequest& request,
                     EdgeWeights weights, const apsp::Weights& values, const JobOptions& job) {
  const std::int64_t n = request.weights.rows;
  const std::int64_t rows = request.distances.rows;
  const Scratch<double> potential(bench.device(), n);
  double spread = 0;
  if (values.lowest < 0) {
    spread = reweight(bench, weights, values.whole, potential, job.monitor);
    weights.potential = potential.data();
  }
  RunRecord run{.method = "dense", .decimal_places = weights.scale.places()};
  const Solved solved = solve_reduced(engine, bench, weights, values, spread, job, run);
  const CappedNumbers distances(solved.matrix->view(), solved.lane);

  const Scratch<std::int64_t> listed(bench.device(), request.sources ? rows : 0);
  if (request.sources) listed.upload(*request.sources);
  const std::int64_t* sources = request.sources ? listed.data() : nullptr;
  bench.for_each(rows, n,
                 PublishDistances{bench.numbers(request.distances), distances, sources,
                                  weights.potential, weights.scale});
  if (request.predecessors != nullptr) {
    const double rounding = values.whole ? 0 : solved.lane == ElementType::f32 ? 0x1p-23 : 0x1p-52;
    grow_all_trees(
        bench,
        {weights, distances, rounding, sources, request.predecessors, request.no_predecessor}, rows,
        job.monitor);
  }
  bench.finish();
  return run;
}

struct ArrayFactor {
  Numbers entries;
  apsp::Weights range;  ///< In the units of the job's scale.
};

RunRecord multiply(Engine& engine, const Workbench& bench, const ArrayFactor& a,
                   const ArrayFactor& b, const Numbers& product, const apsp::Scale& scale,
                   const JobOptions& job) {
  const std::int64_t rows = product.rows;
  const std::int64_t depth = a.entries.columns;
  const std::int64_t columns = product.columns;
  const double reach = std::max(0.0, a.range.highest - a.range.lowest) +
                       std::max(0.0, b.range.highest - b.range.lowest);
  const auto entries = static_cast<double>(rows * depth + (depth + rows) * columns);
  const Placement placement = place(
      engine, {.job = "minplus",
               .types = apsp::product_types(a.range, b.range, reach, job.precision),
               .device_entries = entries + apsp::Schedule::panel_entries(rows, columns, depth)});
  const ElementType lane = placement.type;
  const auto origin = [&](const ArrayFactor& factor) {
    return apsp::is_shifted(lane) && factor.range.count > 0 ? factor.range.lowest : 0;
  };

  const auto a_lanes = lanes_of(bench, rows, depth, a.entries, origin(a), scale, lane);
  const auto b_lanes = lanes_of(bench, depth, columns, b.entries, origin(b), scale, lane);
  const auto c_lanes = lanes_of(bench, rows, columns, NoPaths(), 0, {}, lane);
  apsp::Schedule(bench.device(), engine.kernels<apsp::TileKernels>(placement.variant, lane),
                 c_lanes->shape(), depth)
      .multiply(c_lanes->view(), a_lanes->view(), b_lanes->view(), job.monitor);
  bench.for_each(rows, columns,
                 PublishProduct{product, {c_lanes->view(), lane}, origin(a) + origin(b), scale});
  bench.finish();

  RunRecord run{.decimal_places = scale.places()};
  describe(run, placement);
  return run;
}

}  // namespace

RunRecord find_array_paths(Engine& engine, const PathRequest& request, const Monitor& monitor) {
  const Stopwatch watch;
  const Workbench bench(engine);
  EdgeWeights weights{bench.numbers(request.weights), request.directed, request.unweighted};
  const apsp::Weights values = survey_weights(bench, weights.entries, weights);
  const double reach = 2 * values.magnitude() * static_cast<double>(request.weights.rows);
  const JobOptions job{
      .precision = precision_for_result(values, reach, request.distances.type == ElementType::f64),
      .monitor = monitor};
  RunRecord run = in_whole_units(values, job.precision, [&](const apsp::Scale& scale) {
    weights.scale = scale;
    return find_paths(engine, bench, request, weights, to_units(values, scale), job);
  });
  run.seconds.compute = watch.seconds();
  return run;
}

RunRecord multiply_min_plus(Engine& engine, Array a, Array b, Array product,
                            const Monitor& monitor) {
  const Stopwatch watch;
  const Workbench bench(engine);
  const Numbers left = bench.numbers(a);
  const Numbers right = bench.numbers(b);
  const apsp::Weights a_range = survey_factor(bench, left, "left");
  const apsp::Weights b_range = survey_factor(bench, right, "right");
  const apsp::Weights values = both_factors(a_range, b_range);
  const JobOptions job{
      .precision = precision_for_result(values, a_range.magnitude() + b_range.magnitude(),
                                        product.type == ElementType::f64),
      .monitor = monitor};
  RunRecord run = product_in_whole_units(values, job.precision, [&](const apsp::Scale& scale) {
    return multiply(engine, bench, {left, to_units(a_range, scale)},
                    {right, to_units(b_range, scale)}, bench.numbers(product), scale, job);
  });
  run.seconds.compute = watch.seconds();
  return run;
}

}  // namespace runnel::detail::cuda
