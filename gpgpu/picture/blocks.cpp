#include "picture/blocks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <span>
#include <utility>

#include "core/matrix_source.hpp"
#include "core/parallel.hpp"
#include "core/wide_loop.hpp"
#include "picture/colour_scale.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::picture {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

template <typename Share>
Share encode_share(double part, double whole) {
  constexpr double all = std::numeric_limits<Share>::max();
  if (part <= 0) return 0;
  return static_cast<Share>(part >= whole ? all
                                          : std::clamp(all * part / whole + 0.5, 1.0, all - 1));
}

/// The entries of one block so far. Counts are fractions when they come from smaller blocks.
struct Tally {
  double finite = 0;
  double no_path = 0;
  double invalid = 0;
  double marked = 0;
  double sum = 0;
  double extreme = 0;

  void offer_extreme(double value) {
    if (std::abs(value) > std::abs(extreme)) extreme = value;
  }

  void add(const Block& block, double entries) {
    const double valid = entries * (1 - block.invalid / 255.0);
    const double reached = valid * (1 - block.no_path / 65535.0);
    finite += reached;
    no_path += valid - reached;
    invalid += entries - valid;
    marked += entries * (block.marked / 255.0);
    sum += reached * block.value;
    offer_extreme(block.value);
  }

  [[nodiscard]] Block block(Blend blend, double entries) const {
    const double value = blend == Blend::extreme || finite == 0 ? extreme : sum / finite;
    return {static_cast<float>(std::clamp(value, -largest_shaded, largest_shaded)),
            encode_share<std::uint16_t>(no_path, no_path + finite),
            encode_share<std::uint8_t>(invalid, entries),
            encode_share<std::uint8_t>(marked, entries)};
  }
};

/// Totals down each column of a row of blocks. Adding a row of entries to them is a loop that
/// vectorises, however narrow the blocks are.
struct ColumnTotals {
  std::vector<double> sum, min, max, nearest_zero, finite, no_path, marked;

  void reset(std::int64_t columns) {
    for (auto* zeroed : {&sum, &finite, &no_path, &marked}) zeroed->assign(columns, 0);
    min.assign(columns, unbounded);
    max.assign(columns, -unbounded);
    nearest_zero.assign(columns, unbounded);
  }
};

RUNNEL_WIDE_LOOP void add_entries(ColumnTotals& totals, std::span<const double> row) {
  double* const sum = totals.sum.data();
  double* const min = totals.min.data();
  double* const max = totals.max.data();
  double* const nearest_zero = totals.nearest_zero.data();
  double* const finite = totals.finite.data();
  double* const no_path = totals.no_path.data();
#pragma omp simd
  for (std::size_t j = 0; j < row.size(); ++j) {
    const double value = row[j];
    const double magnitude = std::abs(value);
    const bool is_finite = magnitude < unbounded;
    const double term = magnitude < largest_shaded ? value : std::copysign(largest_shaded, value);
    const double low = is_finite ? value : unbounded;
    const double high = is_finite ? value : -unbounded;
    const double near = magnitude > 0 ? magnitude : unbounded;
    sum[j] += is_finite ? term : 0.0;
    min[j] = low < min[j] ? low : min[j];
    max[j] = high > max[j] ? high : max[j];
    nearest_zero[j] = near < nearest_zero[j] ? near : nearest_zero[j];
    finite[j] += is_finite ? 1.0 : 0.0;
    no_path[j] += value == unbounded ? 1.0 : 0.0;
  }
}

/// The block of columns [first, last) of totals over `rows` rows, which it adds to the census.
Block close_block(const ColumnTotals& totals, std::int64_t first, std::int64_t last,
                  std::int64_t rows, Blend blend, Census& census) {
  Tally tally;
  Census own;
  for (std::int64_t j = first; j < last; ++j) {
    tally.sum += totals.sum[j];
    tally.finite += totals.finite[j];
    tally.no_path += totals.no_path[j];
    tally.marked += totals.marked[j];
    own.min = std::min(own.min, totals.min[j]);
    own.max = std::max(own.max, totals.max[j]);
    own.nearest_zero = std::min(own.nearest_zero, totals.nearest_zero[j]);
  }
  const auto entries = static_cast<double>(rows * (last - first));
  tally.invalid = entries - tally.finite - tally.no_path;
  if (tally.finite > 0) tally.extreme = -own.min > own.max ? own.min : own.max;
  own.finite = static_cast<std::int64_t>(tally.finite);
  own.no_path = static_cast<std::int64_t>(tally.no_path);
  own.invalid = static_cast<std::int64_t>(tally.invalid);
  own.marked = static_cast<std::int64_t>(tally.marked);
  census.add(own);
  return tally.block(blend, entries);
}

/// Fills rows [first, last) of the grid, and counts their entries.
Census survey_block_rows(const Layers& layers, const Area& area, std::int64_t side,
                         std::int64_t first, std::int64_t last, BlockGrid& grid,
                         const Monitor& monitor) {
  Census census;
  ColumnTotals totals;
  std::vector<double> entries(area.columns);
  for (std::int64_t block_row = first; block_row < last; ++block_row) {
    totals.reset(area.columns);
    const std::int64_t top = area.first_row + block_row * side;
    const std::int64_t rows = std::min(side, area.rows - block_row * side);
    for (std::int64_t row = top; row < top + rows; ++row) {
      throw_if_stopped(monitor);
      layers.values.source()->read(row, area.first_column, entries);
      add_entries(totals, entries);
      if (layers.marks.rows() == 0) continue;
      layers.marks.source()->read(row, area.first_column, entries);
      for (std::int64_t j = 0; j < area.columns; ++j) totals.marked[j] += entries[j] != 0 ? 1 : 0;
    }
    for (std::int64_t j = 0; j < grid.columns; ++j) {
      grid.blocks[block_row * grid.columns + j] = close_block(
          totals, j * side, std::min((j + 1) * side, area.columns), rows, layers.blend, census);
    }
  }
  return census;
}

}  // namespace

Block Block::of(double entry, bool is_marked) {
  Tally tally{.marked = is_marked ? 1.0 : 0.0};
  (std::isfinite(entry) ? tally.finite : entry == unbounded ? tally.no_path : tally.invalid) = 1;
  if (tally.finite > 0) tally.extreme = entry;
  return tally.block(Blend::extreme, 1);
}

void Census::add(const Census& other) {
  finite += other.finite;
  no_path += other.no_path;
  invalid += other.invalid;
  marked += other.marked;
  min = std::min(min, other.min);
  max = std::max(max, other.max);
  nearest_zero = std::min(nearest_zero, other.nearest_zero);
}

Survey survey(const Layers& layers, const Area& area, std::int64_t side, int threads,
              const Monitor& monitor) {
  Survey result{.grid = {blocks_along(area.rows, side), blocks_along(area.columns, side)}};
  BlockGrid& grid = result.grid;
  grid.blocks.resize(grid.rows * grid.columns);
  if (grid.blocks.empty()) return result;

  // Progress is told from this thread, between bands that keep every thread busy.
  const std::int64_t grain = rows_per_task(area.columns * side);
  const std::int64_t band = grain * 16 * thread_count(threads);
  std::mutex census_mutex;
  for (std::int64_t top = 0; top < grid.rows; top += band) {
    report_progress(monitor, "drawing", static_cast<double>(top) / grid.rows);
    const auto body = [&](std::int64_t first, std::int64_t last) {
      const Census part =
          survey_block_rows(layers, area, side, top + first, top + last, grid, monitor);
      const std::scoped_lock lock(census_mutex);
      result.census.add(part);
    };
    parallel_for(threads, std::min(band, grid.rows - top), grain, body);
  }
  return result;
}

BlockGrid halve(const BlockGrid& grid, const Layers& layers, std::int64_t side) {
  BlockGrid half{blocks_along(grid.rows, 2), blocks_along(grid.columns, 2)};
  half.blocks.reserve(half.rows * half.columns);
  for (std::int64_t top = 0; top < grid.rows; top += 2) {
    for (std::int64_t left = 0; left < grid.columns; left += 2) {
      Tally tally;
      double entries = 0;
      for (std::int64_t i = top; i < std::min(top + 2, grid.rows); ++i) {
        for (std::int64_t j = left; j < std::min(left + 2, grid.columns); ++j) {
          const auto own = static_cast<double>(std::min(side, layers.values.rows() - i * side) *
                                               std::min(side, layers.values.columns() - j * side));
          tally.add(grid.at(i, j), own);
          entries += own;
        }
      }
      half.blocks.push_back(tally.block(layers.blend, entries));
    }
  }
  return half;
}

Matrix reordered(const Matrix& matrix, std::vector<std::int64_t> order) {
  if (order.empty()) return matrix;
  const std::int64_t size = std::ssize(order);
  bool fits = matrix.rows() == size && matrix.columns() == size;
  std::vector<bool> seen(size);
  for (const std::int64_t index : order) {
    fits = fits && index >= 0 && index < size && !seen[index];
    if (fits) seen[index] = true;
  }
  if (!fits) {
    throw InputError(
        fmt::format("the order does not list each row and column of a {} x {} matrix once",
                    matrix.rows(), matrix.columns()));
  }
  auto read = [matrix, order = std::move(order)](std::int64_t row, std::int64_t first,
                                                 std::span<double> values) {
    // An entry read alone costs about as much as this many of a whole row.
    constexpr std::size_t lone_cost = 24;
    if (values.size() * lone_cost < order.size()) {
      for (double& value : values) matrix.source()->read(order[row], order[first++], {&value, 1});
      return;
    }
    const auto whole_row = std::make_unique_for_overwrite<double[]>(order.size());
    matrix.read_row(order[row], {whole_row.get(), order.size()});
    for (double& value : values) value = whole_row[order[first++]];
  };
  return computed_matrix(matrix.rows(), matrix.columns(), matrix.is_float64(), std::move(read));
}

}  // namespace runnel::detail::picture
