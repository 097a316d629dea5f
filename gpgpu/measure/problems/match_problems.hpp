// Problems for the match job, from seeded pairs of descriptor sets: those that are timed, and those
// shaped to expose a mistake.
#pragma once

#include <memory>

#include "measure/problems/problem.hpp"
#include "runnel/match.hpp"

namespace runnel::detail::measure {

enum class Spectrum {
  fractions,      ///< From -1 to 1.
  fixed_sum,      ///< From 0 to 1, and then each row scaled to sum to the root of its dimension.
  opposed,        ///< Positive queries and negative train rows, so every dot product is negative.
  duplicates,     ///< Each row is one of a few, which both sets share.
  near_ties,      ///< Two train rows in three are equal in float16; see `near_tie_tile`.
  mixed_rows,     ///< Each row has its own scale, from 2⁻¹² to 2¹².
  mixed_columns,  ///< A column is as large in the queries as it is small in the train rows.
  outlier,        ///< One row of each set is 2³⁰ times the rest.
  bytes,          ///< From 0 to 255. All from here on are bytes.
  few_bytes,      ///< From 0 to 2, so that different rows often tie.
  extreme_bytes,  ///< Train rows near 255, and queries near 0 or 255: the largest sums.
};

/// The near ties are the best rows for every second run of this many queries, and the worst for the
/// others. So a kernel that falls back on a slower method tile by tile must mix the two.
inline constexpr std::int64_t near_tie_tile = 128;

struct MatchShape {
  std::int64_t queries = 0;
  std::int64_t train = 0;
  std::int64_t dimension = 0;
  Spectrum spectrum = Spectrum::fractions;
  double scale = 1;  ///< Multiplies all values other than bytes.
};

struct MatchInput {
  Descriptors queries;
  Descriptors train;
};

/// Bytes are stored as bytes, and all else as float32.
[[nodiscard]] MatchInput random_descriptors(const MatchShape& shape, std::uint64_t seed);

/// The `k` nearest train rows of each query. The reference searches for every query of a small
/// input, and for an even sample of a large one; the order and scores of all lists are checked.
[[nodiscard]] std::unique_ptr<Problem> match_problem(const MatchShape& shape, Metric metric,
                                                     std::int64_t k, const Sampling& sampling);

/// The same under any rules, with the sets and the matches as arrays on the device, if that runs
/// passes. The values are stored in `type`.
[[nodiscard]] std::unique_ptr<Problem> match_arrays_problem(const MatchShape& shape,
                                                            ElementType type,
                                                            const MatchOptions& options,
                                                            const Sampling& sampling);

}  // namespace runnel::detail::measure
