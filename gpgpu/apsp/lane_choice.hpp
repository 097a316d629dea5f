// Which lanes may compute a job, and when their result can be trusted.
#pragma once

#include <vector>

#include "apsp/lane_range.hpp"
#include "apsp/value_range.hpp"
#include "core/lane.hpp"
#include "runnel/job.hpp"

namespace runnel::detail::apsp {

/// The lanes that `precision` allows for these numbers, narrowest first. A result is a sum of up to
/// `terms` of them. Throws UnsupportedError if there is none.
[[nodiscard]] std::vector<Lane> allowed_lanes(const ValueRange& values, double terms,
                                              Precision precision);

/// For a caller who names only the float type of the result, whose magnitude is at most `reach`.
/// Fractions are added in that type. Whole numbers go to the narrow lanes, which are both exact and
/// faster, for as long as float64 could hold their sums. Throws UnsupportedError.
[[nodiscard]] Precision precision_for_result(bool whole, double reach, bool is_float64);

/// Whether the factors of a lone product are shifted to start at zero in these lanes.
[[nodiscard]] constexpr bool is_shifted(Lane lane) {
  return lane == Lane::u16 || lane == Lane::i32;
}

/// The allowed lanes that hold every possible entry of a ⊗ b. `shifted_reach` is the largest that
/// one can be once the factors are shifted.
[[nodiscard]] std::vector<Lane> product_lanes(const ValueRange& a, const ValueRange& b,
                                              double shifted_reach, Precision precision);

/// Whether to bet on u16, knowing only the weights. It must lose none of them. Where edges are
/// missing, paths are longer than one edge, so the weights must leave them some room.
[[nodiscard]] bool worth_narrowing(const LaneRange& weights);

/// Whether results are promised exact. They are for whole numbers, unless float64 is asked for by
/// name, which is how a caller accepts rounding past 2⁵³.
[[nodiscard]] bool must_be_exact(const ValueRange& values, Precision precision);

/// Results from here up are capped or, where they must be `exact`, may have been rounded.
[[nodiscard]] double result_limit(Lane lane, bool exact);

/// Whether every capped distance is truly unreachable. On a path that outgrows the cap, the first
/// vertex to do so is one edge beyond a distance under it; so there is none if no such step
/// reaches the cap.
[[nodiscard]] bool caps_are_unreachable(const LaneRange& distances, double heaviest_edge,
                                        Lane lane);

/// Whether a result needs float64 to be stored, given its largest magnitude.
[[nodiscard]] bool needs_float64(const ValueRange& values, Precision precision, Lane lane,
                                 double magnitude);

/// Roughly how long one core takes over this many relaxations.
[[nodiscard]] double cpu_seconds_for(double relaxations, Lane lane);

/// Throws the UnsupportedError for results that outgrow the widest lanes allowed.
[[noreturn]] void throw_too_wide(Lane lane, bool exact);

}  // namespace runnel::detail::apsp
