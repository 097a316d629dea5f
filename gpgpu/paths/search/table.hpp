// The distances from each of some sources to each of some targets, found by searching.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "graph/decimals.hpp"
#include "paths/numbers/lane_matrix.hpp"
#include "paths/search/searcher.hpp"
#include "paths/search/sweep.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::search {

/// What becomes of the rows.
enum class Rows { kept, streamed, summarized };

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
  TableSearch(Engine& engine, const Graph& graph, const JobOptions& job, const PathOptions& paths,
              const TableShape& shape);

  /// How long the answer is expected to take from here.
  [[nodiscard]] double seconds() const { return seconds_; }

  [[nodiscard]] ShortestPaths matrix();
  RunRecord by_rows(const RowTaker& take);
  /// `scale` is what the graph's weights were scaled by.
  [[nodiscard]] PathSummary summary(const apsp::Scale& scale);

 private:
  [[nodiscard]] Sweep sweep_for(std::int64_t first_row);
  [[nodiscard]] Stretch stretch_for(std::int64_t first_row) const;
  void estimate();
  /// Raises `magnitude_` to cover the block.
  [[nodiscard]] apsp::LaneMatrix solve_block(std::int64_t first_row);
  [[nodiscard]] bool will_need_float64();

  const Graph& graph_;
  TableShape shape_;
  int threads_;
  Searcher searcher_;
  std::vector<std::int64_t> sources_;
  std::vector<std::int64_t> targets_;
  Algorithm algorithm_ = Algorithm::dijkstra;
  double seconds_ = 0;
  double likely_magnitude_ = 0;
  double magnitude_ = 0;
};

/// Throws MemoryError, with the ways on, unless there is room to keep such a result.
void require_room_for_result(std::int64_t rows, std::int64_t columns, ElementType lane);

}  // namespace runnel::detail::search
