#include "paths/numbers/proof.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>

#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "paths/numbers/types.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {
namespace {

using Bits = std::vector<std::uint64_t>;

/// The sets of vertices that rows have distances to. The vertices of a strongly connected component
/// reach the same set, so few are distinct.
std::set<Bits> reached_sets(Numbers& numbers, MatrixHome& home) {
  const std::int64_t n = numbers.split().vertex_count();
  Band all;
  all.rows = all.columns = {n, 0, {home.places().begin(), home.places().end()}};
  std::set<Bits> sets;
  std::mutex mutex;
  const auto add_rows = [&](const Band& band) {
    parallel_for(numbers.engine().threads(), band.rows.count, rows_per_task(n),
                 [&](std::int64_t first, std::int64_t last) {
                   throw_if_stopped(numbers.job().monitor);
                   for (std::vector<double> row(n); first < last; ++first) {
                     band.read(first, 0, row);
                     Bits reached(ceil_div(n, 64));
                     for (std::int64_t j = 0; j < n; ++j) {
                       reached[j / 64] |= std::uint64_t{row[j] < infinity} << (j % 64);
                     }
                     const std::scoped_lock lock(mutex);
                     sets.insert(std::move(reached));
                   }
                 });
  };
  home.deal(numbers, all, [&](const Band& band) { numbers.passes().fetch_slices(band, add_rows); });
  return sets;
}

/// Whether some capped distance is one edge beyond a known one, and so is not truly unreachable.
/// This is exact where caps_are_unreachable() is cautious, but costs a pass on the host over the
/// distances and the edges.
bool outgrows_cap(Numbers& numbers, MatrixHome& home) {
  const Graph& graph = numbers.split();
  const std::int64_t n = graph.vertex_count();
  std::set<Bits> sets = reached_sets(numbers, home);
  // For each vertex, the sets that it is in. No edge may lead out of one.
  const std::int64_t words = ceil_div(std::ssize(sets), 64);
  Bits member_of(n * words);
  for (std::int64_t set = 0; !sets.empty(); ++set) {
    const Bits members = std::move(sets.extract(sets.begin()).value());
    for (std::int64_t v = 0; v < n; ++v) {
      member_of[v * words + set / 64] |= (members[v / 64] >> (v % 64) & 1) << (set % 64);
    }
  }
  std::atomic<bool> found = false;
  parallel_for(numbers.engine().threads(), n, 256, [&](std::int64_t source, std::int64_t last) {
    throw_if_stopped(numbers.job().monitor);
    for (; source < last && !found; ++source) {
      for (const Edge& edge : graph.edges_from(source)) {
        std::uint64_t left = 0;
        for (std::int64_t word = 0; word < words; ++word) {
          left |= member_of[source * words + word] & ~member_of[edge.target * words + word];
        }
        if (left != 0) found = true;
      }
    }
  });
  return home.pooled({.pairs = found ? 1 : 0}).pairs > 0;
}

/// A bound on the reduced distances, or nothing if the matrix's type may not have held them all.
std::optional<double> proven_bound(Numbers& numbers, MatrixHome& home, ElementType type) {
  const std::int64_t n = numbers.split().vertex_count();
  const double limit = result_limit(type, numbers.is_exact());
  const double heaviest = numbers.heaviest_edge();
  // With no edge missing, no distance exceeds the heaviest.
  if (numbers.split().data().weights.count == n * (n - 1) && heaviest < limit &&
      numbers.is_float64(type, heaviest) == numbers.is_float64(type, 0)) {
    return heaviest;
  }
  const ValueRange range =
      home.pooled(numbers.passes().total(Band(home.matrix()), Detail::extent)).range;
  if (range.highest >= limit) return std::nullopt;
  const bool is_proven =
      caps_are_unreachable(range, n * n, heaviest, type) ||
      (!numbers.graph().data().is_read_by_passes && !outgrows_cap(numbers, home));
  return is_proven ? std::optional(range.magnitude()) : std::nullopt;
}

/// The largest magnitude of a distance once the potentials have moved it back.
double true_magnitude(Numbers& numbers, MatrixHome& home) {
  Band all = numbers.band({}, home.places());
  all.limit = infinity;
  Totals totals;
  home.deal(numbers, all,
            [&](const Band& band) { totals.merge(numbers.passes().total(band, Detail::extent)); });
  return home.pooled(totals).range.magnitude();
}

}  // namespace

void MatrixHome::deal(Numbers& /*numbers*/, Band band, const BandTaker& take) {
  band.stored = matrix_;
  band.entries = Band(matrix_).entries;
  take(band);
}

bool solve_and_prove(Numbers& numbers, MatrixHome& home, RunRecord& run) {
  Stopwatch watch;
  Demand demand{.job = "apsp",
                .variant = numbers.job().variant,
                .types = numbers.types(),
                .past_types = ways_past_float64(numbers.weights())};
  // What cannot fit even in the narrowest type is refused before any work on the graph.
  std::optional<Placement> placement = home.place(numbers, demand);
  run.seconds.setup += watch.lap();
  numbers.reweight();
  demand.types = numbers.promising_types();
  run.seconds.upload += watch.lap();

  while (true) {
    if (std::ranges::count(demand.types, placement->type) == 0) {
      placement.emplace(home.place(numbers, demand));
    }
    run.seconds.setup += watch.lap();
    const ElementType type = placement->type;
    home.solve(numbers, *placement, run);
    watch.lap();
    std::optional<double> magnitude = proven_bound(numbers, home, type);
    if (magnitude && home.accepts_result()) {
      if (numbers.spread() > 0) magnitude = true_magnitude(numbers, home);
      numbers.check_magnitude(*magnitude);
      describe(run, *placement);
      run.seconds.download += watch.lap();
      return numbers.is_float64(type, *magnitude);
    }
    run.seconds.download += watch.lap();
    std::erase_if(demand.types, [&](ElementType other) { return other <= type; });
    if (demand.types.empty()) throw_too_wide(type, numbers.is_exact());
  }
}

}  // namespace runnel::detail::apsp
