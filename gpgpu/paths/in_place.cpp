// Solving where the matrix lies. Int32 weights that fit in 16 bits are packed inside their own
// rows, which doubles the rate and takes no more memory. If the distances then turn out not to fit,
// nothing is lost: the unpacked result is a graph with the same distances, and is solved again.
#include "paths/in_place.hpp"

#include <fmt/core.h>

#include <optional>

#include "core/placement.hpp"
#include "core/stopwatch.hpp"
#include "paths/numbers/lane_choice.hpp"
#include "paths/tiles/lane_kernels.hpp"
#include "paths/tiles/schedule.hpp"
#include "runnel/error.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel {
namespace detail::apsp {
namespace {

static_assert(no_path_i32 == cap<std::int32_t>);

void check_backend(Backend backend) {
  if (solves_in_place(backend)) return;
  throw UnsupportedError("solving in place needs the back end whose memory holds the matrix",
                         {{"backend", "cuda"}, {"backend", "cpu"}});
}

void check_precision(Precision precision, ElementType stored) {
  const bool agrees = precision == Precision::automatic ||
                      (precision == Precision::i32 && stored == ElementType::i32) ||
                      (precision == Precision::f32 && stored == ElementType::f32) ||
                      (precision == Precision::f64 && stored == ElementType::f64);
  if (agrees) return;
  throw UnsupportedError(
      fmt::format("a matrix of {} is solved in place in that precision", to_string(stored)),
      {{"precision", "auto"}});
}

/// The kernels and panels for one lane type, made ready before the clock starts.
class LaneSolver {
 public:
  LaneSolver(Engine& engine, const Placement& placement, LaneKernels& lanes, Buffer& stored)
      : type_(placement.type),
        lanes_(lanes),
        matrix_({stored.shape().rows, stored.shape().columns, element_size(type_)},
                row_of(stored.view()), pitch_of(stored.view())),
        schedule_(placement.device, engine.kernels<TileKernels>(placement.variant, type_),
                  matrix_.shape(), matrix_.shape().rows) {}

  /// Solves, and returns whether the result is proven.
  bool solve(const WeightSurvey& weights, const Monitor& monitor) {
    const View view = matrix_.view();
    schedule_.solve(view, weights.symmetric ? Symmetry::symmetric : Symmetry::none, monitor);
    // With no edge missing, no distance exceeds the heaviest.
    return !weights.range.capped ||
           caps_are_unreachable(lanes_.range(view, type_), weights.range.largest, type_);
  }

 private:
  ElementType type_;
  LaneKernels& lanes_;
  PitchedBuffer matrix_;
  Schedule schedule_;
};

bool solve_narrowed(LaneSolver& solver, LaneKernels& lanes, View matrix,
                    const WeightSurvey& weights, const Monitor& monitor) {
  lanes.narrow(matrix);
  try {
    const bool proven = solver.solve(weights, monitor);
    lanes.widen(matrix);
    return proven;
  } catch (...) {
    lanes.widen(matrix);
    throw;
  }
}

template <typename T>
RunRecord solve_borrowed(Engine& engine, BorrowedMatrix<T> matrix, ElementType stored,
                         const JobOptions& options) {
  check_backend(engine.options().backend);
  const std::int64_t pitch = matrix.pitch == 0 ? matrix.size : matrix.pitch;
  if (matrix.size < 0 || pitch < matrix.size || (matrix.data == nullptr && matrix.size > 0)) {
    throw InputError("a borrowed matrix needs its data, and a pitch no less than its size");
  }
  Device& device = engine.device(engine.options().backend);
  const DeviceScope scope(device);
  constexpr int bytes = sizeof(T);
  device.follow({});
  const auto buffer = device.borrow(matrix.data, {matrix.size, matrix.size, bytes}, pitch * bytes);
  return solve_in_place(engine, *buffer, stored, options);
}

}  // namespace

bool solves_in_place(Backend backend) {
  return backend == Backend::cuda || backend == Backend::cpu;
}

RunRecord solve_in_place(Engine& engine, Buffer& matrix, ElementType stored,
                         const JobOptions& options) {
  check_backend(engine.options().backend);
  check_precision(options.precision, stored);
  Stopwatch watch;
  RunRecord run{.method = "dense"};
  const Placement wide =
      place(engine, {.job = "apsp", .variant = options.variant, .types = {stored}});
  const Placement narrow{wide.device, wide.variant, ElementType::u16};
  Queue& queue = wide.device.queue();
  const DeviceScope scope(wide.device);
  const auto built = engine.entry(engine.options().backend).build_lane_kernels(wide.device);
  auto& lanes = dynamic_cast<LaneKernels&>(*built);
  LaneSolver wide_solver(engine, wide, lanes, matrix);
  std::optional<LaneSolver> narrow_solver;
  if (stored == ElementType::i32 && options.precision == Precision::automatic &&
      wide.variant.supports(ElementType::u16) && engine.gains_by_u16(wide.device)) {
    narrow_solver.emplace(engine, narrow, lanes, matrix);
  }
  run.seconds.setup = watch.lap();

  const std::unique_ptr<Event> start = queue.record();
  const View view = matrix.view();
  const WeightSurvey weights = lanes.survey(view, stored);
  if (!weights.valid) {
    throw InputError("a matrix that is solved in place may hold no negative weight and no NaN");
  }
  try {
    if (narrow_solver && worth_narrowing(weights.range) &&
        solve_narrowed(*narrow_solver, lanes, view, weights, options.monitor)) {
      describe(run, narrow);
    } else {
      lanes.normalize(view, stored);
      if (!wide_solver.solve(weights, options.monitor)) {
        throw UnsupportedError(
            fmt::format("some distances may reach {:.10g}, which a matrix of {} cannot hold",
                        cap_of(stored), to_string(stored)));
      }
      describe(run, wide);
    }
  } catch (const Cancelled&) {
    queue.record()->wait();  // The caller is about to have its memory back.
    throw;
  }
  run.symmetric = weights.symmetric;
  run.seconds.compute = queue.record()->seconds_since(*start);
  return run;
}

}  // namespace detail::apsp

RunRecord shortest_paths_in_place(Context& context, BorrowedMatrix<std::int32_t> matrix,
                                  const JobOptions& options) {
  return detail::apsp::solve_borrowed(context.engine(), matrix, ElementType::i32, options);
}

RunRecord shortest_paths_in_place(Context& context, BorrowedMatrix<float> matrix,
                                  const JobOptions& options) {
  return detail::apsp::solve_borrowed(context.engine(), matrix, ElementType::f32, options);
}

RunRecord shortest_paths_in_place(Context& context, BorrowedMatrix<double> matrix,
                                  const JobOptions& options) {
  return detail::apsp::solve_borrowed(context.engine(), matrix, ElementType::f64, options);
}

}  // namespace runnel
