// One min-plus product. Its range is known beforehand, so it never has to be computed twice.
//
// Whole numbers and scaled decimals are shifted to start at zero: each row of A by its least entry,
// and each column of B by its own. That is exact, and lets them use unsigned, narrow types.
// Shifting other fractions would round them, so they keep their signs, and the cap is large enough
// to absorb any negative entry.
#include <fmt/core.h>

#include <algorithm>

#include "core/placement.hpp"
#include "core/stopwatch.hpp"
#include "paths/bands/passes.hpp"
#include "paths/numbers/types.hpp"
#include "paths/tiles/schedule.hpp"
#include "runnel/error.hpp"
#include "runnel/monitor.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel {
namespace detail::apsp {
namespace {

enum class Side : bool { left, right };

/// A factor with what is known of its entries. A line is a row of the left factor or a column of
/// the right one: the entries that meet in one result.
struct Factor {
  Band band;
  Side side;
  Weights range;
  std::vector<ValueRange> lines;

  /// What each line is shifted by, in the units of a scale.
  [[nodiscard]] std::vector<double> origins(const Scale& scale) const {
    std::vector<double> least;
    least.reserve(lines.size());
    for (const ValueRange& line : lines)
      least.push_back(line.count > 0 ? scale.to_units(line.lowest) : 0);
    return least;
  }

  /// The most that an entry exceeds its line's least.
  [[nodiscard]] double line_span(const Scale& scale) const {
    double span = 0;
    for (const ValueRange& line : lines) {
      if (line.count > 0)
        span = std::max(span, scale.to_units(line.highest) - scale.to_units(line.lowest));
    }
    return span;
  }
};

/// Passes go along rows, so on a device the range of the whole stands for each column's.
std::vector<ValueRange> column_ranges(const Factor& factor, const Monitor& monitor) {
  const Band& band = factor.band;
  std::vector<ValueRange> columns(band.columns.count, band.is_on_host() ? Weights() : factor.range);
  std::vector<double> row(band.is_on_host() ? band.columns.count : 0);
  for (std::int64_t i = 0; i < band.rows.count && !row.empty(); ++i) {
    throw_if_stopped(monitor);
    band.read(i, 0, row);
    for (std::size_t j = 0; j < row.size(); ++j) {
      if (row[j] == infinity) continue;
      columns[j].count = 1;
      columns[j].lowest = std::min(columns[j].lowest, row[j]);
      columns[j].highest = std::max(columns[j].highest, row[j]);
    }
  }
  return columns;
}

Factor survey(Passes& passes, const Matrix& matrix, Side side) {
  Factor factor{passes.band_of(matrix), side};
  factor.range.float32 = !matrix.is_float64();
  for (const Totals& row : passes.reduce(factor.band, {Detail::weights, true})) {
    factor.range.merge(row.range);
    factor.lines.push_back(row.range);
    if (!row.range.valid) {
      throw InputError(fmt::format("row {} of the {} matrix holds NaN or -infinity",
                                   factor.lines.size(), side == Side::left ? "left" : "right"));
    }
  }
  if (side == Side::right) factor.lines = column_ranges(factor, passes.monitor());
  return factor;
}

StoredMatrix stored_on(Passes& passes, const Placement& placement, const Factor& factor,
                       const Scale& scale) {
  Band band = factor.band;
  band.input_scale = scale;
  if (is_shifted(placement.type)) {
    band.columns.offsets.resize(band.columns.count);
    std::vector<double>& offsets = (factor.side == Side::left ? band.rows : band.columns).offsets;
    offsets = factor.origins(scale);
    for (double& offset : offsets) offset = -offset;
  }
  StoredMatrix stored =
      passes.allocate(placement.device, placement.type, band.rows.count, band.columns.count);
  passes.convert(stored, band);
  return stored;
}

Demand demand_of(const Factor& a, const Factor& b, std::vector<ElementType> types) {
  const auto rows = static_cast<double>(a.band.rows.count);
  const auto depth = static_cast<double>(a.band.columns.count);
  const auto columns = static_cast<double>(b.band.columns.count);
  // A row takes whole cache lines, which matters when it is short.
  const double padding = 128.0 / element_size(types.front());
  const double entries =
      rows * (depth + padding) + (depth + rows) * (columns + padding) +
      Schedule::panel_entries(a.band.rows.count, b.band.columns.count, a.band.columns.count);
  Demand demand{.job = "minplus",
                .types = types,
                .cpu_seconds = cpu_seconds_for(rows * depth * columns, types.front()),
                .device_entries = entries,
                .matrix_entries = entries};
  for (const Factor* factor : {&a, &b}) {
    if (!factor->band.is_on_host()) demand.backend = factor->band.stored.device->info().backend;
  }
  return demand;
}

/// Writes the product to `out`, or else keeps it.
MinPlusProduct multiply(Passes& passes, const Factor& a, const Factor& b, const Scale& scale,
                        const JobOptions& options, const Array* out) {
  Stopwatch watch;
  const Weights a_units = to_units(a.range, scale);
  const Weights b_units = to_units(b.range, scale);
  const Weights values = both_factors(a_units, b_units);
  Demand demand = demand_of(
      a, b,
      product_types(a_units, b_units, a.line_span(scale) + b.line_span(scale), options.precision));
  demand.variant = options.variant;
  demand.past_types = ways_past_float64(values);
  const Placement placement = place(passes.engine(), demand);
  const ElementType type = placement.type;
  Device& device = placement.device;
  const DeviceScope scope(device);
  auto& kernels = passes.engine().kernels<TileKernels>(placement.variant, type);
  MinPlusProduct result{.run = {.decimal_places = scale.places()}};
  describe(result.run, placement);
  PhaseSeconds& seconds = result.run.seconds;
  seconds.setup = watch.lap();

  const StoredMatrix product =
      passes.allocate(passes.home_for(device), type, a.band.rows.count, b.band.columns.count);
  passes.fill(product, {});
  {
    const StoredMatrix left = stored_on(passes, placement, a, scale);
    const StoredMatrix right = stored_on(passes, placement, b, scale);
    const StoredMatrix there = passes.moved(product, device);
    Schedule schedule(device, kernels, product.buffer->shape(), left.view.columns);
    const std::unique_ptr<Event> start = device.queue().record();
    schedule.multiply(there.view, left.view, right.view, options.monitor);
    seconds.compute = device.queue().record()->seconds_since(*start);
    seconds.upload = std::max(0.0, watch.lap() - seconds.compute);
    passes.copy(product, there);
  }

  Band band(product);
  band.scale = scale;
  if (is_shifted(type)) {
    band.rows.offsets = a.origins(scale);
    band.columns.offsets = b.origins(scale);
  }
  const auto is_float64 = [&](double magnitude) {
    return needs_float64(values, options.precision, type, magnitude);
  };
  const bool is_in_doubt = is_float64(0) != is_float64(a_units.magnitude() + b_units.magnitude());
  band.is_float64 =
      is_float64(is_in_doubt ? passes.total(band, Detail::extent).range.magnitude() : 0);
  if (out != nullptr) {
    passes.convert(passes.borrow(*out), band);
  } else {
    result.product = passes.fetch(band).matrix();
  }
  passes.finish();
  seconds.download = watch.lap();
  return result;
}

MinPlusProduct find_product(Engine& engine, const Matrix& a, const Matrix& b, JobOptions options,
                            const Array* out) {
  if (a.columns() != b.rows()) {
    throw InputError(
        fmt::format("a {} x {} matrix cannot multiply a {} x {} one: {} columns against {} rows",
                    a.rows(), a.columns(), b.rows(), b.columns(), a.columns(), b.rows()));
  }
  if (out == nullptr) {
    require_host_memory("the product",
                        static_cast<double>(a.rows()) * static_cast<double>(b.columns()) * 2);
  } else if (out->extents() != Extents{a.rows(), b.columns()} || out->type() < ElementType::f32) {
    throw InputError(
        fmt::format("the product needs a {} x {} array of f32 or f64", a.rows(), b.columns()));
  }
  Passes passes(engine, options.monitor);
  const Factor left = survey(passes, a, Side::left);
  const Factor right = survey(passes, b, Side::right);
  const Weights values = both_factors(left.range, right.range);
  if (out != nullptr && options.precision == Precision::automatic) {
    options.precision = precision_for_result(
        values, left.range.magnitude() + right.range.magnitude(), out->type() == ElementType::f64);
  }
  const auto job = [&](const Scale& scale) {
    return multiply(passes, left, right, scale, options, out);
  };
  // With one addition an entry and no limit to meet, float32 gains nothing by scaling, and stays
  // the plain loop's to the bit.
  return options.precision == Precision::f32
             ? job(Scale())
             : in_whole_units(values, options.precision, job, false);
}

}  // namespace
}  // namespace detail::apsp

MinPlusProduct min_plus(Context& context, const Matrix& a, const Matrix& b,
                        const JobOptions& options) {
  return detail::apsp::find_product(context.engine(), a, b, options, nullptr);
}

RunRecord min_plus_into(Context& context, const Matrix& a, const Matrix& b, const Array& product,
                        const JobOptions& options) {
  return detail::apsp::find_product(context.engine(), a, b, options, &product).run;
}

}  // namespace runnel
