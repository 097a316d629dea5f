#include "paths/bands/totals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <string>
#include <utility>
#include <vector>

#include "core/wide_loop.hpp"

namespace runnel::detail::apsp {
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
  part.range.ValueRange::add(distances);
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
  part.range.ValueRange::add(distance);
  part.range.count = count;
  part.sum = static_cast<long double>(distance) * count;
  if (part.is_exact()) part.whole_sum = Int128{static_cast<std::int64_t>(distance)} * count;
  merge(part);
}

void Totals::merge(const Totals& other) {
  pairs += other.pairs;
  if (other.range.count == 0) return;
  range.merge(other.range);
  sum += other.sum;
  whole_sum += other.whole_sum;
  harmonic.add(other.harmonic);
}

DistanceSummary Totals::summary(const Scale& scale) const {
  DistanceSummary summary{.reachable_pairs = range.count, .unreachable_pairs = pairs - range.count};
  if (range.count == 0) return summary;
  summary.min = scale.from_units(range.lowest);
  summary.max = scale.from_units(range.highest);
  summary.sum = static_cast<double>(sum / scale.factor());
  summary.mean = static_cast<double>(sum / scale.factor() / range.count);
  if (!is_exact()) return summary;

  const auto one = static_cast<std::int64_t>(scale.factor());
  if (whole_sum % one == 0) summary.whole_sum = fmt::format("{}", whole_sum / one);
  // Reading the digits rounds once, however many they are.
  const std::string digits = fmt::format("{}e-{}", whole_sum, scale.places());
  std::from_chars(digits.data(), digits.data() + digits.size(), *summary.sum);
  summary.mean = static_cast<double>(static_cast<long double>(whole_sum) / one / range.count);
  return summary;
}

}  // namespace runnel::detail::apsp
