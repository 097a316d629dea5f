// The distances from each of some sources to each of some targets, or of listed pairs, by
// searching.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "paths/numbers/solver.hpp"
#include "paths/search/searcher.hpp"
#include "paths/search/sweep.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::search {

using apsp::Rows;

/// How a table is cut up, and from which side it is searched.
struct TableShape {
  /// A block of streamed rows holds at most `block_entries`, or else one row.
  TableShape(const Graph& graph, const PathOptions& paths, Rows use, int threads,
             std::int64_t block_entries = std::int64_t{1} << 27);

  Rows use;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t block_rows;
  bool backward = false;
  std::int64_t searches = 0;
};

class TableSearch {
 public:
  /// Prepares the graph and tries a few searches. The arguments must outlive it.
  TableSearch(apsp::Numbers& numbers, const PathOptions& paths, const TableShape& shape);

  /// How long the answer is expected to take from here.
  [[nodiscard]] double seconds() const { return seconds_; }

  /// For equal weights, whatever was expected of it.
  void go_breadth_first() {
    if (searcher_.threads(Algorithm::breadth_first) > 0) algorithm_ = Algorithm::breadth_first;
  }

  /// A band for each block of rows.
  void yield(const apsp::BandTaker& take);
  // These two store no rows.
  [[nodiscard]] apsp::Totals total();
  void list(const ReachedTaker& take);

  [[nodiscard]] bool is_float64() const { return searcher_.numbers().is_float64(magnitude_); }
  [[nodiscard]] RunRecord record() const { return searcher_.record(algorithm_, magnitude_); }

 private:
  [[nodiscard]] Sweep sweep_for(std::int64_t first_row);
  [[nodiscard]] Stretch stretch_for(std::int64_t first_row) const;
  void estimate();
  /// Raises `magnitude_` to cover the block.
  [[nodiscard]] apsp::StoredMatrix solve_block(std::int64_t first_row);
  [[nodiscard]] bool will_need_float64();

  const Graph& graph_;
  TableShape shape_;
  const PathOptions& paths_;
  Searcher searcher_;
  std::vector<std::int64_t> sources_;
  std::vector<std::int64_t> targets_;
  Algorithm algorithm_ = Algorithm::dijkstra;
  double seconds_ = 0;
  double answers_ = 0;  ///< That a search is expected to have.
  double likely_magnitude_ = 0;
  double magnitude_ = 0;
};

// The distances of listed pairs: one search for all that share a source, or all that share a
// target, which stops when it has settled them.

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
