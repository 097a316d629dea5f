// The distances of listed pairs: one search for all that share a source, or all that share a
// target, which stops when it has settled them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "paths/search/searcher.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::search {

/// Pairs sorted by whichever end has fewer distinct vertices.
struct PairGroups {
  explicit PairGroups(std::span<const VertexPair> listed);

  [[nodiscard]] std::int64_t searches() const { return std::ssize(first_member) - 1; }

  std::span<const VertexPair> pairs;
  bool backward = false;
  std::vector<std::int64_t> members;       ///< Indices of pairs, group by group.
  std::vector<std::int64_t> first_member;  ///< For each group, and one more for the end.
};

class PairSearch {
 public:
  /// Prepares the graph and tries a few searches. The arguments must outlive it.
  PairSearch(apsp::Numbers& numbers, PairGroups groups);

  /// How long the answer is expected to take from here.
  [[nodiscard]] double seconds() const { return seconds_; }
  /// As one band, of one column.
  void yield(const apsp::BandTaker& take);
  [[nodiscard]] bool is_float64() const;
  [[nodiscard]] RunRecord record() const {
    return searcher_.record(Algorithm::dijkstra, magnitude_);
  }

 private:
  Effort answer_group(Searcher::Worker& worker, std::int64_t group);

  PairGroups groups_;
  Searcher searcher_;
  std::vector<double> distances_;
  double seconds_ = 0;
  double magnitude_ = 0;
};

}  // namespace runnel::detail::search
