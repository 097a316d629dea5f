#include "generate/random.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "runnel/error.hpp"

namespace runnel::detail {
namespace {

double float32_at_least(double value) {
  const auto nearest = static_cast<float>(value);
  return nearest >= value ? nearest : std::nextafter(nearest, std::numeric_limits<float>::max());
}

}  // namespace

WeightScale::WeightScale(const WeightRange& range) : fractional_(range.fractional) {
  constexpr double limit = 0x1p52;  // So that the difference of two whole weights is exact.
  const bool bounded = std::abs(range.min) <= limit && std::abs(range.max) <= limit;
  if (!bounded) throw InputError(fmt::format("weights must lie within {:.0f} of zero", limit));

  min_ = fractional_ ? float32_at_least(range.min) : std::ceil(range.min);
  max_ = fractional_ ? -float32_at_least(-range.max) : std::floor(range.max);
  if (min_ > max_) {
    throw InputError(fmt::format("there is no {} from {} to {}",
                                 fractional_ ? "float32" : "whole number", range.min, range.max));
  }
  whole_count_ = static_cast<std::int64_t>(max_ - min_) + 1;
}

}  // namespace runnel::detail
