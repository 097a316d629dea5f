#include "graph/value_range.hpp"

#include "core/wide_loop.hpp"
#include "graph/decimals.hpp"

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

/// A quick yes, on vectors. A no may also mean that some value is large.
RUNNEL_WIDE_LOOP bool all_are_few_units(const double* values, std::size_t size, double factor) {
  double misfits = 0;
#pragma omp simd reduction(+ : misfits)
  for (std::size_t i = 0; i < size; ++i) {
    const double value = values[i] < infinity ? values[i] : 0.0;
    const double units = std::rint(value * factor);
    misfits += ((units / factor == value) & (std::abs(units) < few_units)) ? 0.0 : 1.0;
  }
  return misfits == 0;
}

/// Does Scale::to_units() on vectors, and returns true, unless some value needs more care.
RUNNEL_WIDE_LOOP bool multiply_if_few(double* values, std::size_t size, double factor) {
  double largest = 0;
#pragma omp simd reduction(max : largest)
  for (std::size_t i = 0; i < size; ++i) {
    const double magnitude = values[i] < infinity ? std::abs(values[i]) : 0.0;
    largest = magnitude > largest ? magnitude : largest;
  }
  if (largest * factor >= few_units) return false;
  for (std::size_t i = 0; i < size; ++i) values[i] = std::rint(values[i] * factor);
  return true;
}

RUNNEL_WIDE_LOOP void divide(double* values, std::size_t size, Scale scale) {
  for (std::size_t i = 0; i < size; ++i) values[i] = scale.from_units(values[i]);
}

}  // namespace

void Scale::to_units(std::span<double> values) const {
  if (places_ == 0 || multiply_if_few(values.data(), values.size(), factor_)) return;
  for (double& value : values) value = to_units(value);
}

void Scale::from_units(std::span<double> values) const {
  if (places_ > 0) divide(values.data(), values.size(), *this);
}

void ValueRange::add(std::span<const double> values) {
  merge(range_of_values(values));
}

void Weights::add(std::span<const double> values) {
  ValueRange::add(values);
  if (whole || places == not_decimal) return;
  if (all_are_few_units(values.data(), values.size(), power_of_ten(places))) return;
  for (std::size_t i = 0; i < values.size() && places != not_decimal; ++i) {
    places = std::max(places, places_of(values[i]));
  }
}

void Weights::add(double value) {
  ValueRange::add(value);
  if (!whole && places != not_decimal) places = std::max(places, places_of(value));
}

void Weights::merge(const Weights& other) {
  ValueRange::merge(other);
  places = std::max(places, other.places);
}

}  // namespace runnel::detail::apsp
