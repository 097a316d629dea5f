#include "paths/search/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/host_memory.hpp"
#include "graph/graph_data.hpp"
#include "paths/search/cost.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::search {
namespace {

std::vector<std::int64_t> listed_or_all(const std::optional<std::vector<std::int64_t>>& listed,
                                        const Graph& graph) {
  if (listed) return *listed;
  std::vector<std::int64_t> all(graph.vertex_count());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace

TableShape::TableShape(const Graph& graph, const PathOptions& paths, Rows rows_use, int threads,
                       std::int64_t block_entries)
    : use(rows_use),
      rows(paths.sources ? std::ssize(*paths.sources) : graph.vertex_count()),
      columns(paths.targets ? std::ssize(*paths.targets) : graph.vertex_count()),
      block_rows(std::max<std::int64_t>(1, rows)) {
  // Searching backward finds columns, so each block of rows takes all of those searches again.
  constexpr std::int64_t narrowest_row = 16;
  const std::int64_t width = std::max(columns, narrowest_row);
  if (use == Rows::streamed) {
    block_rows = std::clamp<std::int64_t>(block_entries / width, 1, block_rows);
  }
  const std::int64_t backward_searches = ceil_div(rows, block_rows) * columns;
  backward = 3 * backward_searches < 2 * rows;
  searches = backward ? backward_searches : rows;
  if (use == Rows::streamed && !backward) {
    // A block need only be large enough to keep the threads busy.
    const std::int64_t rows_a_thread = common_weight(graph) ? 2 * batch_size : 32;
    block_rows = std::min(block_rows, std::max(rows_a_thread * threads, (1 << 22) / width));
  }
}

TableSearch::TableSearch(Engine& engine, const Graph& graph, const JobOptions& job,
                         const PathOptions& paths, const TableShape& shape)
    : graph_(graph),
      shape_(shape),
      threads_(engine.threads()),
      searcher_(engine, graph, job, paths.max_distance, shape.backward, shape.searches),
      sources_(listed_or_all(paths.sources, graph)),
      targets_(listed_or_all(paths.targets, graph)) {
  estimate();
}

Sweep TableSearch::sweep_for(std::int64_t first_row) {
  const auto block =
      std::span(sources_).subspan(first_row, std::min(shape_.block_rows, shape_.rows - first_row));
  const std::optional<double> step = common_weight(graph_);
  if (shape_.backward) return {searcher_, targets_, block, step};
  return {searcher_, block, targets_, step};
}

Stretch TableSearch::stretch_for(std::int64_t first_row) const {
  const auto rows = static_cast<double>(std::max<std::int64_t>(1, shape_.rows));
  return {static_cast<double>(first_row) / rows,
          std::min(1.0, static_cast<double>(first_row + shape_.block_rows) / rows)};
}

void TableSearch::estimate() {
  if (shape_.rows == 0 || shape_.columns == 0) return;
  const std::optional<double> step = common_weight(graph_);
  Sweep whole = shape_.backward ? sweep_for(0) : Sweep(searcher_, sources_, targets_, step);
  const std::int64_t searches_a_block = shape_.backward ? shape_.columns : shape_.block_rows;
  const Forecast forecast = whole.forecast(searches_a_block);
  magnitude_ = forecast.magnitude;
  likely_magnitude_ = std::min(searcher_.loose_bound(),
                               forecast.sampled ? 1.4 * forecast.magnitude : apsp::infinity);

  const auto searches = static_cast<double>(shape_.searches);
  const double nodes = searcher_.network().node_count();
  const bool stores = shape_.use != Rows::summarized;
  const double bytes = static_cast<double>(shape_.rows) * static_cast<double>(shape_.columns) *
                       element_size(searcher_.rules().storage(likely_magnitude_));
  const auto team = [&](Algorithm algorithm) {
    return static_cast<double>(
        std::min<std::int64_t>(searcher_.threads(algorithm), searches_a_block));
  };

  seconds_ = (searches * dijkstra_seconds(forecast.effort, nodes) +
              (stores ? storing_seconds(bytes, 0) : 0)) /
             team(Algorithm::dijkstra);
  if (!step || searcher_.threads(Algorithm::breadth_first) == 0) return;
  const auto width = static_cast<double>(whole.batch_width(searches_a_block));
  const double in_batches =
      (searches * breadth_first_seconds(forecast.effort, width, forecast.sharing, nodes) +
       (stores ? storing_seconds(bytes, searches * forecast.answers) : 0)) /
      team(Algorithm::breadth_first);
  if (in_batches < seconds_) {
    seconds_ = in_batches;
    algorithm_ = Algorithm::breadth_first;
  }
}

/// Narrow entries are a bet, as narrow lanes are in a solve by tiles.
apsp::LaneMatrix TableSearch::solve_block(std::int64_t first_row) {
  const NumberRules& rules = searcher_.rules();
  const std::int64_t rows = std::min(shape_.block_rows, shape_.rows - first_row);
  Sweep sweep = sweep_for(first_row);
  while (true) {
    const ElementType lane = rules.storage(std::max(likely_magnitude_, magnitude_));
    require_room_for_result(rows, shape_.columns, lane);
    apsp::LaneMatrix block(rows, shape_.columns, lane, threads_);
    magnitude_ = std::max(magnitude_,
                          sweep.fill(algorithm_, block, shape_.backward, stretch_for(first_row)));
    if (rules.storage(magnitude_) <= lane) return block;
  }
}

ShortestPaths TableSearch::matrix() {
  apsp::LaneMatrix lanes = solve_block(0);
  const NumberRules& rules = searcher_.rules();
  // The way there and the way back add the same weights in opposite orders.
  const bool may_round = !graph_.data().weights.whole || magnitude_ >= 0x1p53;
  if (may_round && sources_ == targets_ && graph_.data().weights.lowest >= 0 &&
      (!graph_.directed() || searcher_.network().is_symmetric())) {
    lanes.make_symmetric(searcher_.monitor());
  }
  return {std::move(lanes).publish({}, rules.is_float64(magnitude_)),
          searcher_.record(algorithm_, magnitude_)};
}

/// The first rows must say whether the last will need float64. Bounds nearly always settle it, and
/// otherwise the searches are run once just to see.
bool TableSearch::will_need_float64() {
  const NumberRules& rules = searcher_.rules();
  const auto settles_it = [&](double bound) {
    return rules.is_float64(bound) == rules.is_float64(magnitude_);
  };
  if (settles_it(searcher_.loose_bound()) || settles_it(searcher_.tight_bound())) {
    return rules.is_float64(magnitude_);
  }
  for (std::int64_t first = 0; first < shape_.rows && !rules.is_float64(magnitude_);
       first += shape_.block_rows) {
    const apsp::Totals totals = sweep_for(first).total(algorithm_, stretch_for(first));
    magnitude_ = std::max(magnitude_, totals.range.magnitude());
  }
  return rules.is_float64(magnitude_);
}

RunRecord TableSearch::by_rows(const RowTaker& take) {
  if (shape_.block_rows >= shape_.rows) {
    const ShortestPaths whole = matrix();
    take(0, whole.distances);
    return whole.run;
  }
  const bool is_float64 = will_need_float64();
  for (std::int64_t first = 0; first < shape_.rows; first += shape_.block_rows) {
    take(first, solve_block(first).publish({}, is_float64));
  }
  return searcher_.record(algorithm_, magnitude_);
}

PathSummary TableSearch::summary(const apsp::Scale& scale) {
  Sweep sweep = sweep_for(0);
  apsp::Totals totals = sweep.total(algorithm_, {});
  totals.pairs = shape_.rows * shape_.columns - sweep.self_pairs();
  return {totals.from_units(scale).summary(),
          searcher_.record(algorithm_, totals.range.magnitude())};
}

void require_room_for_result(std::int64_t rows, std::int64_t columns, ElementType lane) {
  constexpr double surely_there = 1 << 20;
  const double bytes =
      static_cast<double>(rows) * static_cast<double>(host_pitch(columns * element_size(lane)));
  if (bytes < surely_there) return;
  try {
    require_memory(fmt::format("a result of {} x {} distances", rows, columns), "on the host",
                   bytes, available_host_bytes());
  } catch (const MemoryError& error) {
    throw MemoryError(fmt::format(
        "{}; ask for fewer sources or targets, for the summary alone, or for the rows as they come",
        error.what()));
  }
}

}  // namespace runnel::detail::search
