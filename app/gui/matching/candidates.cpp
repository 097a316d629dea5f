#include "gui/matching/candidates.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/descriptors/match_writers.hpp"
#include "runnel/error.hpp"

namespace runnel::gui::matching {
namespace {

constexpr double no_score = std::numeric_limits<double>::quiet_NaN();

}  // namespace

std::optional<double> Candidate::ratio() const {
  if (std::isnan(second)) return std::nullopt;
  return best < second ? std::max(best / second, 0.0) : 1;
}

Candidates find_candidates(Matcher& matcher, const Sides& sides, const SearchRequest& request,
                           bool search_back, const Monitor& monitor) {
  const Descriptors& queries = sides[0].descriptors;
  const Descriptors& train = sides[1].descriptors;
  const JobOptions job{.variant = request.choice.variant, .monitor = monitor};
  Candidates found{request};
  const std::int64_t k = found.has_ratios() ? 2 : 1;
  const Matches forward = matcher.match(queries, train, {.metric = request.metric, .k = k}, job);
  found.run = forward.run;
  Matches backward;
  if (search_back) {
    backward = matcher.match(train, queries, {.metric = request.metric}, job);
    found.run_back = backward.run;
  }
  for (std::int64_t query = 0; query < queries.count(); ++query) {
    const std::int64_t row = forward.indices[query * k];
    if (row < 0) continue;
    found.all.push_back({.query = query,
                         .train = row,
                         .best = forward.scores[query * k],
                         .second = k == 2 ? forward.scores[query * k + 1] : no_score,
                         .is_mutual = search_back && backward.indices[row] == query});
  }
  std::ranges::stable_sort(found.all, {}, [&](const Candidate& candidate) {
    return candidate.ratio().value_or(found.has_ratios() ? candidate.best : -candidate.best);
  });
  return found;
}

std::vector<Candidate> kept_by(const Filter& filter, std::span<const Candidate> all) {
  std::vector<Candidate> kept;
  for (const Candidate& candidate : all) {
    // The library's own product: a quotient would round differently at the limit.
    const bool is_distinct = !filter.ratio || candidate.best < *filter.ratio * candidate.second;
    if (is_distinct && (candidate.is_mutual || !filter.cross_check)) kept.push_back(candidate);
  }
  return kept;
}

RatioHistogram count_ratios(std::span<const Candidate> candidates) {
  RatioHistogram counts{};
  for (const Candidate& candidate : candidates) {
    if (const auto ratio = candidate.ratio()) {
      ++counts[std::min(static_cast<int>(*ratio * ratio_bins), ratio_bins - 1)];
    }
  }
  return counts;
}

void export_matches(const std::filesystem::path& path, const Sides& sides,
                    std::span<const Candidate> kept, const Monitor& monitor) {
  namespace io = detail::io;
  const io::Destination destination = io::find_destination(path, files_of(sides));
  const auto format = io::match_format_of(path);
  if (!format) {
    throw InputError(path.string() +
                     ": matches are written as .csv, .npy, .ivecs or COLMAP's .txt");
  }
  const io::ImagePair names{io::image_name_of(sides[0].name), io::image_name_of(sides[1].name)};
  if (format == io::MatchFormat::colmap) {
    io::check_colmap_name(names.query);
    io::check_colmap_name(names.train);
  }
  Matches matches;
  matches.indices.assign(sides[0].descriptors.count(), -1);
  matches.scores.assign(matches.indices.size(), no_score);
  for (const Candidate& match : kept) {
    matches.indices[match.query] = match.train;
    matches.scores[match.query] = match.best;
  }
  io::OutputFile file(destination);
  io::MatchWriter{file, 0, monitor}.write(*format, matches, names);
  file.commit();
}

}  // namespace runnel::gui::matching
