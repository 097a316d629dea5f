#include "apsp/value_range.hpp"

#include "core/wide_loop.hpp"

namespace runnel::detail::apsp {

namespace {

RUNNEL_WIDE_LOOP ValueRange range_of_values(std::span<const double> values) {
  // Written without branches or calls, so that it runs on vectors. Under 2⁵², adding and then
  // subtracting 2⁵² rounds to a whole number; from there up, every double is whole.
  constexpr double whole_from = 0x1p52;
  double low = infinity;
  double high = -infinity;
  double fine = infinity;
  double finite_count = 0;
  double nan_count = 0;
  double fraction = 0;
  const double* data = values.data();
  const std::size_t size = values.size();
#pragma omp simd reduction(min : low, fine) reduction(max : high, fraction) \
    reduction(+ : finite_count, nan_count)
  for (std::size_t i = 0; i < size; ++i) {
    const double value = data[i];
    const double magnitude = std::abs(value);
    const double bounded = magnitude < whole_from ? magnitude : 0.0;
    const double remainder = std::abs(((bounded + whole_from) - whole_from) - bounded);
    const double if_finite = value < infinity ? value : -infinity;
    const double if_not_zero = magnitude > 0 ? magnitude : infinity;
    low = value < low ? value : low;
    high = if_finite > high ? if_finite : high;
    fine = if_not_zero < fine ? if_not_zero : fine;
    fraction = remainder > fraction ? remainder : fraction;
    finite_count += value < infinity ? 1.0 : 0.0;
    nan_count += std::isnan(value) ? 1.0 : 0.0;
  }
  return {.count = static_cast<std::int64_t>(finite_count),
          .lowest = low,
          .highest = high,
          .finest = fine,
          .whole = fraction == 0,
          .valid = nan_count == 0 && low > -infinity};
}

}  // namespace

void ValueRange::add(std::span<const double> values) {
  merge(range_of_values(values));
}

}  // namespace runnel::detail::apsp
