// Both sets are cut into blocks. The kernels list the best of each train block for each query, the
// lists are merged, and the Judge has the last word. Where it cannot rule out the rows beyond a
// list, that query is searched again for a list eight times as long.
#include "match/nearest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/host_memory.hpp"
#include "core/parallel.hpp"
#include "core/placement.hpp"
#include "core/progress.hpp"
#include "core/stopwatch.hpp"
#include "match/descriptor_data.hpp"
#include "match/judge.hpp"

namespace runnel::detail::match {
namespace {

/// On one core with AVX-512.
double cpu_seconds_for(const Descriptors& queries, const Descriptors& train, ElementType type) {
  const double products = 1.0 * queries.count() * train.count() * train.dimension();
  return products / (type == ElementType::u8 ? 100e9 : 40e9);
}

void check_rung(const Variant& variant, const Plan& plan, std::int64_t longest) {
  if (variant.supports(ElementType::u8)) return;  // Only rungs lack bytes.
  if (plan.encoding.form.score == Score::dot && longest == 1 && plan.keys_decide) return;
  throw UnsupportedError(
      fmt::format("{} is a rung of the ladder, which finds only the one best dot product, and only "
                  "where float32 can decide it",
                  variant.name),
      {{"variant", tuned_variant}});
}

}  // namespace

Matches no_matches(std::int64_t queries, std::int64_t k) {
  constexpr double place_bytes = sizeof(std::int64_t) + sizeof(double);
  const double bytes = place_bytes * static_cast<double>(queries) * static_cast<double>(k);
  // Asking the system costs as much as a small search.
  if (bytes > 0x1p26) require_memory("the result", "on the host", bytes, available_host_bytes());
  return {k, std::vector<std::int64_t>(queries * k, -1),
          std::vector<double>(queries * k, std::numeric_limits<double>::quiet_NaN())};
}

Search::Search(Searches& searches, const Descriptors& queries, const Descriptors& train,
               Metric metric, std::int64_t longest, const JobOptions& job)
    : monitor_(job.monitor), threads_(searches.engine_->threads()) {
  const Stopwatch watch;
  Engine& engine = *searches.engine_;
  Demand demand{job_name, job.variant,
                types_for(*queries.data(), *train.data(), metric, job.precision)};
  searches.cpu_seconds_so_far_ += cpu_seconds_for(queries, train, demand.types.front());
  demand.cpu_seconds = searches.cpu_seconds_so_far_;
  const Placement placement = place(engine, demand);
  describe(run_, placement);
  if (queries.count() == 0 || train.count() == 0) return;

  plan_ = plan_search(*queries.data(), *train.data(), metric, job.precision, placement.type);
  centre_if_far(plan_, train);
  check_rung(placement.variant, plan_, longest);
  device_ = &placement.device;
  const DeviceScope scope(*device_);
  // One set of kernels serves both types, so that their blocks share one budget.
  auto& kernels = engine.kernels<SearchKernels>(placement.variant, ElementType::f32);
  std::list<BlockCache>& caches = searches.caches_;
  const auto found =
      std::ranges::find_if(caches, [&](const BlockCache& some) { return some.is_for(kernels); });
  cache_ = found != caches.end() ? &*found : &caches.emplace_back(engine, *device_, kernels);
  run_.seconds.setup = watch.seconds();
}

Matches Search::nearest(const Descriptors& from, const Descriptors& to, std::int64_t k,
                        std::string_view stage) {
  Matches matches = no_matches(from.count(), k);
  if (from.count() == 0 || to.count() == 0) return matches;

  const DeviceScope scope(*device_);
  std::vector<std::int64_t> pending(from.count());
  std::iota(pending.begin(), pending.end(), 0);
  stage_ = stage;
  std::int64_t length = plan_.keys_decide ? k : k + 1;
  pending = settle(from, to, pending, std::min(length, to.count()), matches);
  while (!pending.empty()) {
    stage_ = "settling near ties";
    length *= 8;
    pending =
        settle(gather_rows(from, pending), to, pending, std::min(length, to.count()), matches);
  }
  return matches;
}

/// Row i of `from` is query `places[i]` of the matches. Returns the places that need longer lists.
std::vector<std::int64_t> Search::settle(const Descriptors& from, const Descriptors& to,
                                         std::span<const std::int64_t> places, std::int64_t length,
                                         Matches& matches) {
  Stopwatch watch;
  const std::int64_t rows =
      cache_->prepare(plan_.encoding.form, {from.count(), to.count(), length});
  run_.seconds.setup += watch.lap();

  const std::int64_t found = std::min(matches.k, to.count());
  std::vector<std::int64_t> unsettled(places.begin(), places.end());
  // Ties can make a list as long as the train set, and the host may not hold a table of all pairs.
  constexpr std::int64_t most_entries = 1 << 23;
  const std::int64_t query_rows = std::clamp<std::int64_t>(most_entries / length, 1, rows);
  for (std::int64_t first = 0; first < from.count(); first += query_rows) {
    const Slice queries{from, first, std::min(query_rows, from.count() - first)};
    const Lists lists = list_nearest(queries, to, rows, length);
    watch.lap();
    const auto judge_some = [&](std::int64_t begin, std::int64_t end) {
      throw_if_stopped(monitor_);
      Judge judge(plan_, from, to);
      for (std::int64_t i = begin; i < end; ++i) {
        const std::int64_t place = places[first + i] * matches.k;
        if (judge.settle(first + i, std::span(lists.entries).subspan(i * lists.stride, length),
                         std::span(matches.indices).subspan(place, found),
                         std::span(matches.scores).subspan(place, found))) {
          unsettled[first + i] = -1;
        }
      }
    };
    parallel_for(threads_, queries.count, rows_per_task(length * to.dimension()), judge_some);
    run_.seconds.download += watch.lap();
  }
  report_progress(monitor_, stage_, 1);
  std::erase(unsettled, -1);
  return unsettled;
}

Search::Lists Search::list_nearest(const Slice& queries, const Descriptors& to, std::int64_t rows,
                                   std::int64_t length) {
  // A query's list has room to spare, and is cut back to the best only when that runs out.
  const std::int64_t stride = to.count() <= rows ? length : 2 * length;
  Lists lists{std::vector<Neighbour>(queries.count * stride), stride};
  std::vector<Neighbour> of_block;
  std::int64_t filled = 0;

  for (std::int64_t first = 0; first < to.count(); first += rows) {
    report_progress(
        monitor_, stage_,
        (1.0 * queries.first + 1.0 * queries.count * first / to.count()) / queries.set.count());
    const Slice train{to, first, std::min(rows, to.count() - first)};
    const std::int64_t k = std::min(length, train.count);
    if (train.count == to.count()) {
      cache_->search(plan_.encoding, queries, train, k, lists.entries, run_.seconds, monitor_);
      break;
    }
    of_block.resize(queries.count * k);
    cache_->search(plan_.encoding, queries, train, k, of_block, run_.seconds, monitor_);

    const Stopwatch watch;
    const bool is_full = filled + k > stride;
    const bool is_last = first + train.count == to.count();
    const std::int64_t start = is_full ? length : filled;
    const auto merge_some = [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) {
        Neighbour* list = &lists.entries[i * stride];
        if (is_full) std::nth_element(list, list + length, list + filled);
        for (std::int64_t j = 0; j < k; ++j) {
          const auto [key, index] = of_block[i * k + j];
          list[start + j] = {key, static_cast<std::int32_t>(first + index)};
        }
        if (is_last) std::partial_sort(list, list + length, list + start + k);
      }
    };
    parallel_for(threads_, queries.count, rows_per_task(8 * length), merge_some);
    filled = start + k;
    run_.seconds.download += watch.seconds();
  }
  return lists;
}

}  // namespace runnel::detail::match
