// One min-plus product. Its range is known beforehand, so it never has to be computed twice.
//
// Whole numbers and scaled decimals are shifted to start at zero: each row of A by its least entry,
// and each column of B by its own. That is exact, and lets them use unsigned, narrow lanes.
// Shifting other fractions would round them, so they keep their signs, and the cap is large enough
// to absorb any negative entry.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/placement.hpp"
#include "core/progress.hpp"
#include "core/stopwatch.hpp"
#include "paths/numbers/lane_choice.hpp"
#include "paths/numbers/lane_matrix.hpp"
#include "paths/numbers/scaling.hpp"
#include "paths/tiles/schedule.hpp"
#include "runnel/error.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel {
namespace detail::apsp {
namespace {

enum class Side : bool { left, right };

/// A factor with what is known of its entries. A line is a row of the left factor or a column of
/// the right one: the entries that meet in one result.
struct Factor {
  Matrix matrix;
  Side side;
  Weights range;
  std::vector<double> line_least;  ///< Both are 0 for a line with no finite entry.
  std::vector<double> line_most;

  /// The most that an entry exceeds its line's least.
  [[nodiscard]] double line_span() const {
    double span = 0;
    for (std::size_t i = 0; i < line_least.size(); ++i) {
      span = std::max(span, line_most[i] - line_least[i]);
    }
    return span;
  }

  [[nodiscard]] std::int64_t line(std::int64_t row, std::int64_t column) const {
    return side == Side::left ? row : column;
  }
};

Factor survey(const Matrix& matrix, Side side, const Monitor& monitor) {
  const std::int64_t lines = side == Side::left ? matrix.rows() : matrix.columns();
  Factor factor{matrix,
                side,
                {},
                std::vector<double>(lines, infinity),
                std::vector<double>(lines, -infinity)};
  factor.range.float32 = !matrix.is_float64();
  std::vector<double> row(matrix.columns());
  for (std::int64_t i = 0; i < matrix.rows(); ++i) {
    throw_if_stopped(monitor);
    matrix.read_row(i, row);
    factor.range.add(row);
    if (!factor.range.valid) {
      throw InputError(fmt::format("row {} of the {} matrix holds NaN or -infinity", i + 1,
                                   side == Side::left ? "left" : "right"));
    }
    for (std::int64_t j = 0; j < matrix.columns(); ++j) {
      if (row[j] == infinity) continue;
      const std::int64_t line = factor.line(i, j);
      factor.line_least[line] = std::min(factor.line_least[line], row[j]);
      factor.line_most[line] = std::max(factor.line_most[line], row[j]);
    }
  }
  for (std::int64_t line = 0; line < lines; ++line) {
    if (factor.line_least[line] == infinity) factor.line_least[line] = factor.line_most[line] = 0;
  }
  return factor;
}

Factor factor_in_units(Factor factor, const Scale& scale) {
  factor.matrix = to_units(factor.matrix, scale);
  factor.range = to_units(factor.range, scale);
  to_units(factor.line_least, scale);
  to_units(factor.line_most, scale);
  return factor;
}

LaneMatrix lanes_of(const Factor& factor, ElementType lane, int threads, const Monitor& monitor) {
  LaneMatrix lanes(factor.matrix.rows(), factor.matrix.columns(), lane, threads);
  const auto read_row = [&](std::int64_t i, std::span<double> row) {
    factor.matrix.read_row(i, row);
    for (std::int64_t j = 0; is_shifted(lane) && j < std::ssize(row); ++j) {
      row[j] -= factor.line_least[factor.line(i, j)];
    }
  };
  lanes.assign(read_row, monitor);
  return lanes;
}

Demand demand_of(const Matrix& a, const Matrix& b, std::vector<ElementType> lanes,
                 std::string variant) {
  const auto rows = static_cast<double>(a.rows());
  const auto depth = static_cast<double>(a.columns());
  const auto columns = static_cast<double>(b.columns());
  // A row takes whole cache lines, which matters when it is short.
  const double padding = 128.0 / element_size(lanes.front());
  const double entries = rows * (depth + padding) + (depth + rows) * (columns + padding) +
                         Schedule::panel_entries(a.rows(), b.columns(), a.columns());
  const double cpu_seconds = cpu_seconds_for(rows * depth * columns, lanes.front());
  return {"minplus", std::move(variant), std::move(lanes), cpu_seconds, entries, entries};
}

MinPlusProduct multiply(Engine& engine, const Factor& a, const Factor& b,
                        const JobOptions& options) {
  const Monitor& monitor = options.monitor;
  Stopwatch watch;
  RunRecord run;
  const Weights values = both_factors(a.range, b.range);
  const std::vector<ElementType> lanes =
      product_types(a.range, b.range, a.line_span() + b.line_span(), options.precision);
  Demand demand = demand_of(a.matrix, b.matrix, lanes, options.variant);
  demand.past_types = ways_past_float64(values);
  const Placement placement = place(engine, demand);
  const ElementType lane = placement.type;
  Device& device = placement.device;
  const DeviceScope scope(device);
  auto& kernels = engine.kernels<TileKernels>(placement.variant, lane);
  describe(run, placement);
  run.seconds.setup = watch.lap();

  const LaneMatrix a_lanes = lanes_of(a, lane, engine.threads(), monitor);
  const LaneMatrix b_lanes = lanes_of(b, lane, engine.threads(), monitor);
  LaneMatrix product(a.matrix.rows(), b.matrix.columns(), lane, engine.threads());
  product.clear(monitor);
  const std::unique_ptr<Buffer> a_buffer = a_lanes.send(device, monitor);
  const std::unique_ptr<Buffer> b_buffer = b_lanes.send(device, monitor);
  const std::unique_ptr<Buffer> c_buffer = product.send(device, monitor);
  Schedule schedule(device, kernels, product.shape(), a.matrix.columns());
  const std::unique_ptr<Event> start = device.queue().record();
  start->wait();
  run.seconds.upload = watch.lap();

  schedule.multiply(c_buffer->view(), a_buffer->view(), b_buffer->view(), monitor);
  run.seconds.compute = device.queue().record()->seconds_since(*start);
  watch.lap();

  product.receive(device, *c_buffer, monitor);
  Shift shift = is_shifted(lane) ? Shift{a.line_least, b.line_least} : Shift{};
  const bool is_float64 = needs_float64(values, options.precision, lane, product.magnitude(shift));
  run.seconds.download = watch.lap();
  return {std::move(product).publish(std::move(shift), is_float64), run};
}

MinPlusProduct multiply_in_units(Engine& engine, const Factor& a, const Factor& b,
                                 const JobOptions& options) {
  return product_in_whole_units(
      both_factors(a.range, b.range), options.precision, [&](const Scale& scale) {
        MinPlusProduct result =
            multiply(engine, factor_in_units(a, scale), factor_in_units(b, scale), options);
        result.product = from_units(result.product, scale);
        result.run.decimal_places = scale.places();
        return result;
      });
}

}  // namespace
}  // namespace detail::apsp

MinPlusProduct min_plus(Context& context, const Matrix& a, const Matrix& b,
                        const JobOptions& options) {
  using detail::apsp::Side;
  if (a.columns() != b.rows()) {
    throw InputError(
        fmt::format("a {} x {} matrix cannot multiply a {} x {} one: {} columns against {} rows",
                    a.rows(), a.columns(), b.rows(), b.columns(), a.columns(), b.rows()));
  }
  detail::require_memory("the product", "on the host",
                         static_cast<double>(a.rows()) * static_cast<double>(b.columns()) * 2,
                         detail::available_host_bytes());
  return detail::apsp::multiply_in_units(context.engine(), survey(a, Side::left, options.monitor),
                                         survey(b, Side::right, options.monitor), options);
}

}  // namespace runnel
