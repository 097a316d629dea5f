// Decimals as whole numbers. A float64 counts as a decimal if it is the nearest one to a number of
// up to nine places, as 2.75 or 0.1 in a file is. Counted in units of the last place, such numbers
// add exactly, and one division then gives the float64 nearest to the true sum.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace runnel::detail::apsp {

inline constexpr int most_places = 9;
inline constexpr int not_decimal = most_places + 1;

/// Up to here, a float64 holds every whole number.
inline constexpr double whole_limit = 0x1p53;
/// Under this many units, a decimal times its power of ten rounds to its true count of them.
inline constexpr double few_units = 0x1p50;

[[nodiscard]] constexpr double power_of_ten(int exponent) {
  double power = 1;
  for (int i = 0; i < exponent; ++i) power *= 10;
  return power;
}

/// The whole number nearest to value × factor. The fraction goes apart, to keep all its digits.
[[nodiscard]] inline double nearest_units(double value, double factor) {
  const double whole = std::trunc(value);
  return whole * factor + std::rint((value - whole) * factor);
}

/// The fewest places that spell the value, or `not_decimal`. Infinity needs none.
[[nodiscard]] inline int places_of(double value) {
  if (value == std::trunc(value)) return 0;
  double factor = 10;
  for (int places = 1; places <= most_places; ++places, factor *= 10) {
    const double units = nearest_units(value, factor);
    if (units / factor == value && std::abs(units) < whole_limit) return places;
  }
  return not_decimal;
}

/// Converts between a caller's numbers and the units that a job computes in.
class Scale {
 public:
  /// Changes no number.
  Scale() = default;
  explicit Scale(int places, bool to_float32 = false)
      : factor_(power_of_ten(places)), places_(places), to_float32_(to_float32) {}

  [[nodiscard]] int places() const { return places_; }
  [[nodiscard]] double factor() const { return factor_; }
  /// Whether results are rounded to float32, because the job asked for that.
  [[nodiscard]] bool to_float32() const { return to_float32_; }

  /// Exact for a decimal of no more places than the scale's, and of under 2⁵³ units.
  [[nodiscard]] double to_units(double value) const {
    if (places_ == 0) return value;
    const double product = value * factor_;
    const int own = std::abs(product) < few_units ? not_decimal : places_of(value);
    // A finite weight must stay an edge, however heavy.
    if (std::isinf(product) && std::isfinite(value)) return std::copysign(0x1p1023, value);
    if (own == 0 || own > places_) return std::rint(product);
    return nearest_units(value, power_of_ten(own)) * power_of_ten(places_ - own);
  }

  [[nodiscard]] double from_units(double units) const {
    const double value = units / factor_;
    return to_float32_ ? static_cast<float>(value) : value;
  }

  /// The same for a run of values, on vectors.
  void to_units(std::span<double> values) const;
  void from_units(std::span<double> values) const;

  /// The most units that do not read as more than `limit`, which may be any number.
  [[nodiscard]] double units_within(double limit) const {
    if (places_ == 0 || !(std::abs(limit * factor_) < whole_limit)) return limit * factor_;
    const double nearest = nearest_units(limit, factor_);
    if (nearest / factor_ > limit) return nearest - 1;
    return (nearest + 1) / factor_ > limit ? nearest : nearest + 1;
  }

 private:
  double factor_ = 1;
  int places_ = 0;
  bool to_float32_ = false;
};

/// For two decimals, the float64 nearest to their true product. For other numbers, a × b.
[[nodiscard]] inline double decimal_product(double a, double b) {
  const auto [a_places, b_places] = std::pair(places_of(a), places_of(b));
  if (std::max(a_places, b_places) == not_decimal) return a * b;
  const double units = Scale(a_places).to_units(a) * Scale(b_places).to_units(b);
  return std::abs(units) < whole_limit ? units / power_of_ten(a_places + b_places) : a * b;
}

/// For two decimals, the float64 nearest to their true sum. For other numbers, a + b.
[[nodiscard]] inline double decimal_sum(double a, double b) {
  const int places = std::max(places_of(a), places_of(b));
  if (places == not_decimal) return a + b;
  const Scale scale(places);
  const double a_units = scale.to_units(a);
  const double b_units = scale.to_units(b);
  const bool is_exact = std::abs(a_units) + std::abs(b_units) < whole_limit;
  return is_exact ? scale.from_units(a_units + b_units) : a + b;
}

}  // namespace runnel::detail::apsp
