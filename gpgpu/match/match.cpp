// A match from end to end: the nearest rows in one direction or both, and then the rules.
#include "runnel/match.hpp"

#include "core/mapped_file.hpp"
#include "match/nearest.hpp"
#include "match/rules.hpp"
#include "runnel/error.hpp"

namespace runnel {
namespace detail::match {
namespace {

void test_each(Matches& matches, const Rules& rules) {
  for (std::int64_t first = 0; first < std::ssize(matches.scores); first += matches.k) {
    rules.test(&matches.indices[first], &matches.scores[first]);
  }
}

/// The first of each query's matches, in lists of `k` places.
Matches best_only(const Matches& matches, std::int64_t k) {
  const std::int64_t queries = std::ssize(matches.indices) / matches.k;
  Matches best = no_matches(queries, k);
  for (std::int64_t query = 0; query < queries; ++query) {
    best.indices[query * k] = matches.indices[query * matches.k];
    best.scores[query * k] = matches.scores[query * matches.k];
  }
  return best;
}

void keep_mutual(Matches& forward, const Matches& backward) {
  for (std::int64_t place = 0; place < std::ssize(forward.indices); place += forward.k) {
    const std::int64_t row = forward.indices[place];
    if (row >= 0 && backward.indices[row * backward.k] != place / forward.k) {
      Rules::drop(forward.indices[place], forward.scores[place]);
    }
  }
}

Matches find_matches(Searches& searches, const Descriptors& queries, const Descriptors& train,
                     const MatchOptions& options, const JobOptions& job) {
  if (!queries.data() || !train.data()) throw InputError("a set of descriptors was moved from");
  const Rules rules(options, *queries.data(), *train.data());
  Search search(searches, queries, train, rules.metric, rules.listed(), job);
  Matches matches = search.nearest(queries, train, rules.listed(), "matching");
  test_each(matches, rules);
  if (rules.only_best()) matches = best_only(matches, rules.k);
  if (rules.cross_check) {
    Matches backward = search.nearest(train, queries, rules.listed_back(), "matching back");
    if (rules.colmap) test_each(backward, rules);
    keep_mutual(matches, backward);
  }
  check_unchanged(queries.data()->owner);
  check_unchanged(train.data()->owner);
  matches.run = search.record();
  return matches;
}

}  // namespace
}  // namespace detail::match

std::string_view to_string(Metric metric) {
  switch (metric) {
    case Metric::l2: return "l2";
    case Metric::dot: return "dot";
    case Metric::cosine: return "cosine";
    case Metric::hamming: break;
  }
  return "hamming";
}

Matches match(Context& context, const Descriptors& queries, const Descriptors& train,
              const MatchOptions& options, const JobOptions& job) {
  return Matcher(context).match(queries, train, options, job);
}

Matcher::Matcher(Context& context)
    : searches_(std::make_unique<detail::match::Searches>(context.engine())) {}
Matcher::Matcher(Matcher&&) noexcept = default;
Matcher& Matcher::operator=(Matcher&&) noexcept = default;
Matcher::~Matcher() = default;

Matches Matcher::match(const Descriptors& queries, const Descriptors& train,
                       const MatchOptions& options, const JobOptions& job) {
  return detail::match::find_matches(*searches_, queries, train, options, job);
}

}  // namespace runnel
