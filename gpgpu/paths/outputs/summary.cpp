#include "paths/outputs/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <string>
#include <utility>
#include <vector>

#include "core/engine.hpp"
#include "core/parallel.hpp"
#include "core/wide_loop.hpp"
#include "paths/numbers/scaling.hpp"
#include "runnel/error.hpp"

namespace runnel {
namespace detail::apsp {
namespace {

RUNNEL_WIDE_LOOP double sum_of_finite(std::span<const double> values) {
  double sum = 0;
  const double* data = values.data();
  const std::size_t size = values.size();
#pragma omp simd reduction(+ : sum)
  for (std::size_t j = 0; j < size; ++j) sum += data[j] < infinity ? data[j] : 0.0;
  return sum;
}

}  // namespace

bool Totals::is_exact() const {
  return range.whole && range.magnitude() < whole_limit;
}

void Totals::add(std::span<const double> distances) {
  Totals part;
  part.range.add(distances);
  if (part.range.magnitude() * static_cast<double>(distances.size()) < whole_limit) {
    const double quick_sum = sum_of_finite(distances);
    part.sum = quick_sum;
    part.whole_sum = static_cast<std::int64_t>(quick_sum);
  } else {
    const bool exact = part.is_exact();
    for (const double distance : distances) {
      if (distance == infinity) continue;
      part.sum += distance;
      if (exact) part.whole_sum += static_cast<std::int64_t>(distance);
    }
  }
  merge(part);
}

void Totals::add(double distance, std::int64_t count) {
  Totals part;
  part.range.add(distance);
  part.range.count = count;
  part.sum = static_cast<long double>(distance) * count;
  if (part.is_exact()) part.whole_sum = Int128{static_cast<std::int64_t>(distance)} * count;
  merge(part);
}

void Totals::merge(const Totals& other) {
  pairs += other.pairs;
  if (other.range.count == 0) return;
  if (range.count == 0) places = other.places;
  range.merge(other.range);
  range.whole = range.whole && places == other.places;
  sum += other.sum;
  whole_sum += other.whole_sum;
}

Totals Totals::from_units(const Scale& scale) const {
  Totals totals = *this;
  totals.range.lowest = scale.from_units(range.lowest);
  totals.range.highest = scale.from_units(range.highest);
  totals.sum /= scale.factor();
  totals.places = scale.places();
  return totals;
}

DistanceSummary Totals::summary() const {
  DistanceSummary summary{.reachable_pairs = range.count, .unreachable_pairs = pairs - range.count};
  if (range.count == 0) return summary;
  summary.min = range.lowest;
  summary.max = range.highest;
  summary.sum = static_cast<double>(sum);
  summary.mean = static_cast<double>(sum / range.count);
  if (!is_exact()) return summary;

  const auto one = static_cast<std::int64_t>(power_of_ten(places));
  if (whole_sum % one == 0) summary.whole_sum = fmt::format("{}", whole_sum / one);
  // Reading the digits rounds once, however many they are.
  const std::string digits = fmt::format("{}e-{}", whole_sum, places);
  std::from_chars(digits.data(), digits.data() + digits.size(), *summary.sum);
  summary.mean = static_cast<double>(static_cast<long double>(whole_sum) / one / range.count);
  return summary;
}

Totals totals_of(const Matrix& distances, const PathOptions& paths, int threads) {
  const ScaledMatrix scaled = units_of(distances);
  const std::int64_t rows = distances.rows();
  const std::int64_t columns = distances.columns();
  if ((paths.sources && std::ssize(*paths.sources) != rows) ||
      (paths.targets && std::ssize(*paths.targets) != columns)) {
    throw InputError(
        fmt::format("{} x {} distances do not belong to these sources and targets", rows, columns));
  }
  using Column = std::pair<std::int64_t, std::int64_t>;  // Its vertex, and its index.
  std::vector<Column> by_vertex(columns);
  for (std::int64_t j = 0; j < columns; ++j) {
    by_vertex[j] = {paths.targets ? (*paths.targets)[j] : j, j};
  }
  std::ranges::sort(by_vertex);
  const auto own_columns = [&](std::int64_t row) {
    const std::int64_t source = paths.sources ? (*paths.sources)[row] : row;
    return std::ranges::equal_range(by_vertex, source, {}, &Column::first);
  };

  // Parts are added in order afterwards, so that the sum does not depend on the threads.
  const std::int64_t grain = rows_per_task(columns);
  std::vector<Totals> parts(ceil_div(rows, grain));
  const auto total_rows = [&](std::int64_t first, std::int64_t last) {
    std::vector<double> row(columns);
    for (std::int64_t i = first; i < last; ++i) {
      scaled.units.read_row(i, row);
      for (const Column& own : own_columns(i)) row[own.second] = infinity;
      parts[first / grain].add(row);
    }
  };
  parallel_for(threads, rows, grain, total_rows);

  Totals totals{.pairs = rows * columns};
  for (const Totals& part : parts) totals.merge(part);
  for (std::int64_t i = 0; i < rows; ++i) totals.pairs -= std::ssize(own_columns(i));
  return totals.from_units(scaled.scale);
}

}  // namespace detail::apsp

DistanceSummary summarize(Context& context, const Matrix& distances, const PathOptions& paths) {
  return detail::apsp::totals_of(distances, paths, context.engine().threads()).summary();
}

}  // namespace runnel
