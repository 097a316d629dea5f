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

/// Repeats until the budget is spent. Three repeats give a median worth the name, so it goes on to
/// twice the budget to get them; a slower job settles for fewer, and does not stall a sweep.
struct RepeatRule {
  double budget_seconds = 1;
  std::int64_t most_repeats = 25;

  [[nodiscard]] bool wants_more(std::int64_t repeats, double seconds_spent) const;
};

}  // namespace runnel::detail::measure
