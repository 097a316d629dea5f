#include "measure/bench/timing.hpp"

#include <algorithm>
#include <cmath>

namespace runnel::detail::measure {

Spread spread_of(std::vector<double> samples) {
  std::ranges::sort(samples);
  const auto quantile = [&](double share) {
    const double place = share * static_cast<double>(samples.size() - 1);
    return std::lerp(samples.at(static_cast<std::size_t>(std::floor(place))),
                     samples.at(static_cast<std::size_t>(std::ceil(place))),
                     place - std::floor(place));
  };
  return {.median = quantile(0.5), .min = quantile(0), .iqr = quantile(0.75) - quantile(0.25)};
}

bool RepeatRule::wants_more(const std::vector<double>& samples, double seconds_spent) const {
  const std::int64_t repeats = std::ssize(samples);
  if (repeats == 0) return true;
  const Spread spread = spread_of(samples);
  if (repeats >= fewest_quiet_repeats && spread.iqr <= low_noise * spread.median) return false;
  return repeats < most_repeats && seconds_spent < (repeats < 3 ? 2 : 1) * budget_seconds;
}

bool RepeatRule::settles_for_warm_up(double compute_seconds) const {
  // However small the budget, a run must be long enough to dwarf what only a first run pays for.
  constexpr double long_run_seconds = 2;
  return compute_seconds > std::max(2 * budget_seconds, long_run_seconds);
}

}  // namespace runnel::detail::measure
