#include "measure/timing.hpp"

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

bool RepeatRule::wants_more(std::int64_t repeats, double seconds_spent) const {
  if (repeats == 0) return true;
  return repeats < most_repeats && seconds_spent < (repeats < 3 ? 2 : 1) * budget_seconds;
}

}  // namespace runnel::detail::measure
