// The caller's own memory as the home of the matrix. Int32 weights that fit in 16 bits are packed
// inside their own rows, which doubles the rate and takes no more memory. If the distances then
// turn out not to fit, nothing is lost: unpacked, they are a graph with the same distances.
#include <fmt/core.h>

#include "paths/bands/cap.hpp"
#include "paths/numbers/types.hpp"
#include "paths/query.hpp"
#include "paths/tiles/resident.hpp"
#include "runnel/error.hpp"

namespace runnel {
namespace detail::apsp {
namespace {

static_assert(no_path_i32 == cap<std::int32_t>);

class BorrowedHome final : public ResidentMatrix {
 public:
  BorrowedHome(const Passes& passes, const StoredMatrix& own, bool may_pack)
      : ResidentMatrix({.may_stream = false}), passes_(passes), own_(own), may_pack_(may_pack) {
    // Float infinity stays, as the devices that have pointers add it correctly.
    if (own.type != ElementType::i32) own_.none = infinity;
  }

  [[nodiscard]] std::vector<ElementType> types() const override {
    if (may_pack_) return {ElementType::u16, own_.type};
    return {own_.type};
  }

  [[nodiscard]] Placement place(Numbers& numbers, Demand demand) override {
    demand.past_types.clear();
    return detail::place(numbers.engine(), demand);
  }

  void unpack() {
    if (packed_) passes_.convert(own_, Band(*std::exchange(packed_, std::nullopt)));
  }

 private:
  /// The caller's bytes as another matrix.
  [[nodiscard]] StoredMatrix overlay(ElementType type, std::int64_t columns, std::int64_t pitch,
                                     double none) const {
    const auto buffer = std::make_shared<PitchedBuffer>(
        Shape{own_.view.rows, columns, element_size(type)}, row_of(own_.view), pitch);
    return {own_.device, buffer, buffer->view(), type, none};
  }

  StoredMatrix filled(Numbers& numbers, Device& /*home*/, ElementType type) override {
    unpack();
    const std::int64_t n = own_.view.rows;
    const std::int64_t pitch = pitch_of(own_.view);
    StoredMatrix matrix = own_;
    if (type != own_.type) matrix = packed_.emplace(overlay(type, n, pitch, cap_of(type)));
    // With no -0.0 and no integer above the cap, only the diagonal has to change.
    const Weights& weights = numbers.weights();
    if (!packed_ && weights.lowest > 0 && (own_.none == infinity || weights.count == n * (n - 1))) {
      passes_.fill(overlay(type, 1, pitch + element_size(type), 0), {});
    } else {
      Band entries(own_);
      entries.has_diagonal = true;
      passes_.convert(matrix, entries);
    }
    matrix.none = cap_of(type);
    return matrix;
  }

  const Passes& passes_;  ///< No stop ends these, so no row is left half packed.
  StoredMatrix own_;
  bool may_pack_;
  std::optional<StoredMatrix> packed_;
};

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

/// The back end that the context names, if that has pointers.
Place place_of_pointers(Engine& engine) {
  const ContextOptions& options = engine.options();
  if (options.backend != Backend::automatic &&
      engine.device(options.backend).capabilities().has_pointers) {
    return {options.backend, options.device};
  }
  throw UnsupportedError("solving in place needs the back end whose memory holds the matrix",
                         {{"backend", "cuda"}, {"backend", "cpu"}});
}

template <typename T>
RunRecord solve_borrowed(Context& context, BorrowedMatrix<T> matrix, const JobOptions& options) {
  const Place place = place_of_pointers(context.engine());
  const std::int64_t pitch = matrix.pitch == 0 ? matrix.size : matrix.pitch;
  if (matrix.size < 0 || pitch < matrix.size || (matrix.data == nullptr && matrix.size > 0)) {
    throw InputError("a borrowed matrix needs its data, and a pitch no less than its size");
  }
  constexpr ElementType type = element_type_of<T>;
  check_precision(options.precision, type);
  const Array array(matrix.data, type, {matrix.size, matrix.size}, {pitch, 1}, place);
  Passes passes(context.engine(), {});
  StoredMatrix own = passes.borrow(array);
  own.none = cap<T>;
  const DeviceScope scope(*own.device);
  const std::unique_ptr<Event> start = own.device->queue().record();

  GraphData graph = surveyed_graph(passes, Matrix(array, own.none), Band(own), {});
  if (!graph.weights.valid || graph.weights.lowest < 0) {
    throw InputError("a matrix that is solved in place may hold no negative weight and no NaN");
  }
  // It is computed in its own type, so nothing is scaled, and only integers are promised exact.
  graph.weights.whole = type == ElementType::i32;
  graph.weights.places = not_decimal;
  BorrowedHome home(passes, own, graph.weights.whole && options.precision == Precision::automatic);
  RunRecord run;
  try {
    run = answer_query(context.engine(), Graph(std::make_shared<const GraphData>(std::move(graph))),
                       {}, options, &home)
              .run;
  } catch (const TooWide&) {
    throw UnsupportedError(
        fmt::format("some distances may reach {:.10g}, which a matrix of {} cannot hold",
                    cap_of(type), to_string(type)));
  } catch (...) {
    home.unpack();
    throw;
  }
  home.unpack();
  run.seconds = {.setup = run.seconds.setup,
                 .compute = own.device->queue().record()->seconds_since(*start)};
  return run;
}

}  // namespace
}  // namespace detail::apsp

RunRecord shortest_paths_in_place(Context& context, BorrowedMatrix<std::int32_t> matrix,
                                  const JobOptions& options) {
  return detail::apsp::solve_borrowed(context, matrix, options);
}

RunRecord shortest_paths_in_place(Context& context, BorrowedMatrix<float> matrix,
                                  const JobOptions& options) {
  return detail::apsp::solve_borrowed(context, matrix, options);
}

RunRecord shortest_paths_in_place(Context& context, BorrowedMatrix<double> matrix,
                                  const JobOptions& options) {
  return detail::apsp::solve_borrowed(context, matrix, options);
}

}  // namespace runnel
