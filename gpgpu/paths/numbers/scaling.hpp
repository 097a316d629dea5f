// The way in and out of whole units, for every job that adds weights. Between the two, methods and
// kernels see whole numbers and know nothing of decimals.
#pragma once

#include <optional>
#include <span>

#include "graph/decimals.hpp"
#include "paths/numbers/types.hpp"
#include "runnel/graph.hpp"
#include "runnel/job.hpp"
#include "runnel/matrix.hpp"

namespace runnel::detail::apsp {

/// The scale that makes these weights whole, if they are decimals and it widens nothing that is
/// meant to stay in float32.
[[nodiscard]] Scale scale_for(const Weights& weights, Precision precision);

/// Throws the error again, in words that say which units its numbers count.
[[noreturn]] void throw_in_units(const TooWide& error, const Scale& scale);

/// Throws UnsupportedError if reweighting would round the small weights away.
void check_float64_keeps_digits(const Weights& weights);

/// Returns job(scale). Whole units are a bet, as a narrow type is: if a result reaches 2⁵³ of them,
/// the job is run again on the caller's own numbers, in float64.
template <typename Job>
auto in_whole_units(const Weights& weights, Precision precision, Job job, bool reweights = true) {
  const Scale scale = scale_for(weights, precision);
  try {
    return job(scale);
  } catch (const TooWide& error) {
    if (scale.places() == 0) throw;
    if (precision == Precision::i32) throw_in_units(error, scale);
  }
  if (reweights) check_float64_keeps_digits(weights);
  return job(Scale());
}

[[nodiscard]] Weights to_units(Weights weights, const Scale& scale);
/// `limit` is the greatest distance that will be kept, in the graph's own numbers. A matrix is
/// converted as it is read, and never copied.
[[nodiscard]] Graph to_units(const Graph& graph, const Scale& scale,
                             std::optional<double> limit = std::nullopt);

}  // namespace runnel::detail::apsp
