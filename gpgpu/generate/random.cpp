#include "generate/random.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "core/host_memory.hpp"
#include "runnel/error.hpp"
#include "runnel/graph.hpp"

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

void check_count(std::string_view what, std::int64_t count, std::int64_t least) {
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  if (count >= least && count <= most) return;
  throw InputError(
      fmt::format("the number of {} must be from {} to {}, not {}", what, least, most, count));
}

void check_graph_size(std::int64_t vertices, std::int64_t arcs_per_vertex) {
  check_count("vertices", vertices);
  constexpr double bytes_per_arc = 3 * sizeof(Edge);  // Sorting them takes copies.
  require_host_memory("the graph", static_cast<double>(vertices) *
                                       static_cast<double>(arcs_per_vertex + 1) * bytes_per_arc);
}

std::int64_t lattice_side(std::int64_t places) {
  return static_cast<std::int64_t>(std::ceil(std::sqrt(static_cast<double>(places))));
}

}  // namespace runnel::detail
