#include "match/rules.hpp"

#include <fmt/core.h>

#include "runnel/error.hpp"

namespace runnel::detail::match {
namespace {

constexpr std::int64_t most_rows = std::numeric_limits<std::int32_t>::max();
constexpr double colmap_ratio = 0.8;
constexpr double colmap_angle = 0.7;

void check_options(const MatchOptions& options) {
  if (options.k < 1 || options.k > most_rows) {
    throw InputError(fmt::format("k must be from 1 to {}, not {}", most_rows, options.k));
  }
  if (options.ratio && (std::isnan(*options.ratio) || *options.ratio <= 0 || *options.ratio > 1)) {
    throw InputError(
        fmt::format("the ratio must be above 0 and at most 1, not {}", *options.ratio));
  }
  if (options.max_distance && !(*options.max_distance >= 0)) {
    throw InputError(fmt::format("the largest distance cannot be {}", *options.max_distance));
  }
  if (!options.colmap && options.metric == Metric::dot && (options.ratio || options.max_distance)) {
    throw InputError(fmt::format("a dot product is no distance, so it has no {}",
                                 options.ratio ? "ratio test" : "largest distance"),
                     {{"metric", "cosine"}, {"metric", "l2"}});
  }
}

void check_sets(const DescriptorOutline& queries, const DescriptorOutline& train, bool colmap) {
  // An empty file may not say what its dimension would be.
  if (queries.dimension != train.dimension && queries.dimension > 0 && train.dimension > 0) {
    throw InputError(fmt::format("the queries have dimension {}, and the train rows {}",
                                 queries.dimension, train.dimension));
  }
  if (std::max(queries.count, train.count) > most_rows) {
    throw UnsupportedError(fmt::format("a set holds at most {} descriptors", most_rows));
  }
  if (colmap && !(queries.range.all_bytes() && train.range.all_bytes())) {
    throw InputError("COLMAP's rule is for SIFT descriptors stored as bytes, 0 to 255");
  }
}

}  // namespace

Rules::Rules(const MatchOptions& options, const DescriptorOutline& queries,
             const DescriptorOutline& train)
    : MatchOptions(options) {
  check_options(options);
  check_sets(queries, train, colmap);
  if (!colmap) return;
  metric = Metric::dot;
  cross_check = true;
  ratio = ratio.value_or(colmap_ratio);
  max_distance = max_distance.value_or(colmap_angle);
}

}  // namespace runnel::detail::match
