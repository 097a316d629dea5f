// Which units and types may compute a job, and when their result can be trusted.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/element_type.hpp"
#include "graph/decimals.hpp"
#include "graph/value_range.hpp"
#include "runnel/error.hpp"
#include "runnel/graph.hpp"
#include "runnel/job.hpp"
#include "runnel/matrix.hpp"

namespace runnel::detail::apsp {

/// Results outgrew the widest types allowed.
class TooWide : public UnsupportedError {
 public:
  using UnsupportedError::UnsupportedError;
};

/// Whether float32 has the range for sums of up to `terms` of these numbers.
[[nodiscard]] bool float32_holds(const ValueRange& values, double terms);

/// The type that `precision` allows for these numbers, narrowest first. A result is a sum of up to
/// `terms` of them. Throws UnsupportedError if there is none.
[[nodiscard]] std::vector<ElementType> allowed_types(const Weights& values, double terms,
                                                     Precision precision);

/// What a back end without float64 can offer for these numbers, beside another back end.
[[nodiscard]] std::vector<Remedy> ways_past_float64(const Weights& values);

/// For a caller who names only the float type of the result, whose magnitude is at most `reach`.
/// Fractions are added in that type. Whole numbers, and decimals for float64, go to the narrow
/// types, which are both exact and faster, for as long as float64 could hold their sums. Throws
/// UnsupportedError.
[[nodiscard]] Precision precision_for_result(const Weights& values, double reach, bool is_float64);

/// Whether the factors of a lone product are shifted to start at zero in this type.
[[nodiscard]] constexpr bool is_shifted(ElementType type) {
  return type == ElementType::u16 || type == ElementType::i32;
}

/// The numbers of both factors together.
[[nodiscard]] Weights both_factors(Weights a, const Weights& b);

/// The allowed types that hold every possible entry of a ⊗ b. `shifted_reach` is the largest that
/// one can be once the factors are shifted.
[[nodiscard]] std::vector<ElementType> product_types(const Weights& a, const Weights& b,
                                                     double shifted_reach, Precision precision);

/// Whether results are promised exact. They are for whole numbers, unless float64 is asked for by
/// name, which is how a caller accepts rounding past 2⁵³; and for scaled decimals, unless float32
/// is.
[[nodiscard]] bool must_be_exact(const Weights& values, Precision precision);

/// Results from here up are capped or, where they must be `exact`, may have been rounded.
[[nodiscard]] double result_limit(ElementType type, bool exact);

/// Whether every capped distance is truly unreachable. On a path that outgrows the cap, the first
/// vertex to do so is one edge beyond a distance under it; so there is none if no such step
/// reaches the cap.
[[nodiscard]] bool caps_are_unreachable(const ValueRange& distances, std::int64_t entries,
                                        double heaviest_edge, ElementType type);

/// Whether a result needs float64 to be stored, given its largest magnitude.
[[nodiscard]] bool needs_float64(const Weights& values, Precision precision, ElementType type,
                                 double magnitude);

/// Whether reweighting in this float type may cost the smallest weight all but four of its
/// digits.
[[nodiscard]] bool swamps_small_weights(const ValueRange& values, ElementType type);

/// Roughly how long one core takes over this many relaxations.
[[nodiscard]] double cpu_seconds_for(double relaxations, ElementType type);

[[noreturn]] void throw_too_wide(ElementType type, bool exact);

// The way in and out of whole units, for every job that adds weights. Between the two, methods and
// kernels see whole numbers and know nothing of decimals.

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
