// When to stop repeating a measurement, and what to say of the repeats.
#pragma once

#include <cstdint>
#include <vector>

namespace runnel::detail::measure {

struct Spread {
  double median = 0;
  double min = 0;
  double iqr = 0;  ///< The third quartile less the first.
};

/// Quartiles are interpolated linearly. There must be at least one sample.
[[nodiscard]] Spread spread_of(std::vector<double> samples);

/// Repeats until the noise is low or the budget is spent. Three repeats give a median worth the
/// name, so it goes on to twice the budget to get them; a slower job settles for fewer.
struct RepeatRule {
  double budget_seconds = 1;
  double low_noise = 0.01;                ///< The interquartile range over the median.
  std::int64_t fewest_quiet_repeats = 5;  ///< Fewer may agree by chance.
  std::int64_t most_repeats = 100;

  [[nodiscard]] bool wants_more(const std::vector<double>& samples, double seconds_spent) const;
  /// Whether a job is so slow that its warm-up must be its only run, lest it stall a sweep.
  [[nodiscard]] bool settles_for_warm_up(double compute_seconds) const;
};

}  // namespace runnel::detail::measure
