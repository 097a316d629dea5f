#include "measure/problems/match_problems.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <stdexcept>
#include <utility>

#include "core/host_memory.hpp"
#include "core/parallel.hpp"
#include "core/placement.hpp"
#include "core/progress.hpp"
#include "core/stopwatch.hpp"
#include "match/judge.hpp"
#include "match/nearest.hpp"
#include "match/reference.hpp"
#include "measure/problems/cache_evictor.hpp"

namespace runnel::detail::measure {
namespace {

using match::Neighbour;

/// Both sets on a device, in as many blocks as the kernels need. Each pair of blocks has a searcher
/// of its own, so that all the lists can stay there until the clock has stopped.
class ResidentSearch {
 public:
  /// Null unless one search of each pair of blocks settles the matches.
  static std::shared_ptr<ResidentSearch> make(Engine& engine, const JobOptions& job,
                                              const MatchInput& input, const MatchOptions& options,
                                              Cache cache) {
    const auto& [queries, train] = input;
    if (queries.count() == 0 || train.count() == 0) return nullptr;
    const Placement placement = place(
        engine, {match::job_name, job.variant,
                 match::types_for(*queries.data(), *train.data(), options.metric, job.precision)});
    const match::Plan plan = match::plan_search(*queries.data(), *train.data(), options.metric,
                                                job.precision, placement.type);
    const DeviceScope scope(placement.device);
    auto& kernels = engine.kernels<match::SearchKernels>(placement.variant, ElementType::f32);
    const match::Capacity capacity = kernels.capacity(plan.encoding.form);
    if (!plan.keys_decide || options.k > capacity.longest_list) return nullptr;

    auto search =
        std::make_shared<ResidentSearch>(engine, placement, input, plan, options.k, cache);
    search->require_room(engine, capacity);
    search->upload(kernels, capacity.most_rows);
    return search;
  }

  ResidentSearch(Engine& engine, const Placement& placement, const MatchInput& input,
                 match::Plan plan, std::int64_t k, Cache cache)
      : device_(placement.device),
        input_(input),
        plan_(std::move(plan)),
        k_(k),
        threads_(engine.threads()),
        evictor_(device_,
                 4 * plan_.encoding.form.words() * (input.queries.count() + input.train.count()),
                 cache) {
    describe(record_, placement);
  }
  ResidentSearch(const ResidentSearch&) = delete;
  ResidentSearch& operator=(const ResidentSearch&) = delete;
  ~ResidentSearch() {
    for (Pair& pair : pairs_) destroy_on(device_, pair.searcher);
    for (Part& part : parts_) destroy_on(device_, part.block);
  }

  [[nodiscard]] bool cold_cache() const { return evictor_.active(); }

  /// First the queries are searched among themselves. That overwrites the last run's lists with
  /// wrong ones, and keeps the device busy while the timed work is queued.
  Matches run(const Monitor& monitor) {
    const DeviceScope scope(device_);
    Queue& queue = device_.queue();
    const auto search = [&](const Pair& pair, const Part& train) {
      throw_if_stopped(monitor);
      pair.searcher->search(*pair.queries.block, *train.block, std::min(k_, train.count));
      return queue.record();  // A submission may hold only one search.
    };
    for (const Pair& pair : pairs_) search(pair, pair.queries);
    evictor_.evict();

    const std::unique_ptr<Event> start = queue.record();
    for (const Part& part : parts_) part.block->pack();
    std::unique_ptr<Event> end;
    for (const Pair& pair : pairs_) end = search(pair, pair.train);
    record_.seconds.compute = end->seconds_since(*start);
    return judge(download());
  }

 private:
  struct Part {
    std::int64_t first = 0;
    std::int64_t count = 0;
    std::unique_ptr<match::Block> block;
  };

  struct Pair {
    const Part& queries;
    const Part& train;
    std::unique_ptr<match::Searcher> searcher;
  };

  using Lists = std::vector<std::vector<Neighbour>>;

  void require_room(Engine& engine, const match::Capacity& capacity) const {
    const auto queries = static_cast<double>(input_.queries.count());
    const auto train = static_cast<double>(input_.train.count());
    const auto places =
        static_cast<double>(k_ * ceil_div(input_.train.count(), capacity.most_rows));
    const double bytes = capacity.row_bytes * (queries + train) +
                         queries * (capacity.pair_bytes * train + sizeof(Neighbour) * places);
    require_memory("timing this search", "on " + device_.info().name, bytes,
                   engine.room_on(device_).value_or(available_host_bytes()));
  }

  void upload(match::SearchKernels& kernels, std::int64_t most_rows) {
    const match::Form& form = plan_.encoding.form;
    for (const Descriptors* set : {&input_.queries, &input_.train}) {
      for (std::int64_t first = 0; first < set->count(); first += most_rows) {
        const std::int64_t count = std::min(most_rows, set->count() - first);
        const match::Rows rows = plan_.encoding.encode(*set, first, count, threads_);
        parts_.push_back({first, count, kernels.upload(form, rows)});
        parts_.back().block->pack();
      }
    }
    const std::int64_t query_parts = ceil_div(input_.queries.count(), most_rows);
    for (const Part& queries : std::span(parts_).first(query_parts)) {
      for (const Part& train : std::span(parts_).subspan(query_parts)) {
        const std::int64_t widest = std::max(queries.count, train.count);
        pairs_.push_back(
            {queries, train, kernels.prepare(form, {queries.count, widest, std::min(k_, widest)})});
      }
    }
  }

  /// For each query, its lists from all train blocks, one after another.
  [[nodiscard]] Lists download() const {
    Lists lists(input_.queries.count());
    for (const auto& [queries, train, searcher] : pairs_) {
      const std::int64_t k = std::min(k_, train.count);
      std::vector<Neighbour> entries(queries.count * k);
      searcher->download(entries);
      for (std::int64_t i = 0; i < std::ssize(entries); ++i) {
        const auto [key, index] = entries[i];
        const std::int64_t query = queries.first + i / k;
        if (index < 0 || index >= train.count || (i % k > 0 && entries[i] <= entries[i - 1])) {
          throw std::runtime_error(fmt::format("query {}: place {} cannot hold row {} with key {}",
                                               query, i % k, train.first + index, key));
        }
        lists[query].push_back({key, static_cast<std::int32_t>(train.first + index)});
      }
    }
    return lists;
  }

  [[nodiscard]] Matches judge(Lists lists) const {
    Matches matches = match::no_matches(input_.queries.count(), k_);
    matches.run = record_;
    const std::int64_t found = std::min(k_, input_.train.count());
    const auto judge_some = [&](std::int64_t first, std::int64_t last) {
      match::Judge judge(plan_, input_.queries, input_.train);
      for (std::int64_t query = first; query < last; ++query) {
        std::ranges::sort(lists[query]);
        // The keys decide, so every list settles.
        std::ignore = judge.settle(query, std::span(lists[query]).first(found),
                                   std::span(matches.indices).subspan(query * k_, found),
                                   std::span(matches.scores).subspan(query * k_, found));
      }
    };
    parallel_for(threads_, std::ssize(lists), rows_per_task(found * input_.train.dimension()),
                 judge_some);
    return matches;
  }

  Device& device_;
  const MatchInput& input_;
  match::Plan plan_;
  std::int64_t k_;
  int threads_;
  CacheEvictor evictor_;
  RunRecord record_;
  std::vector<Part> parts_;  ///< Of the queries, and then of the train rows.
  std::vector<Pair> pairs_;
};

bool are_identical(const Matches& a, const Matches& b) {
  const auto bits = [](double score) { return std::bit_cast<std::uint64_t>(score); };
  return a.k == b.k && a.indices == b.indices &&
         std::ranges::equal(a.scores, b.scores, {}, bits, bits);
}

class MatchProblem final : public Problem {
 public:
  MatchProblem(const MatchShape& shape, const MatchOptions& options, const Sampling& sampling)
      : input_(random_descriptors(shape, sampling.seed)),
        options_(options),
        threads_(sampling.threads) {}

  [[nodiscard]] Trial from_host(Context& context, const JobOptions& job) const override {
    return checked(job, [this, &context, job] {
      return runnel::match(context, input_.queries, input_.train, options_, job);
    });
  }

  [[nodiscard]] Trial in_place(Context& context, const JobOptions& job,
                               Cache cache) const override {
    const auto search = ResidentSearch::make(context.engine(), job, input_, options_, cache);
    if (!search) return {};
    return checked(
        job, [search, monitor = job.monitor] { return search->run(monitor); },
        search->cold_cache());
  }

  [[nodiscard]] std::int64_t checked_rows() const override { return checked_queries_; }

 private:
  struct Accepted {
    Precision precision;
    Matches matches;
  };

  [[nodiscard]] Trial checked(const JobOptions& job, std::function<Matches()> search,
                              bool cold_cache = false) const {
    return [this, job, search = std::move(search), cold_cache] {
      throw_if_stopped(job.monitor);
      const Stopwatch watch;
      const Matches matches = search();
      const double seconds = watch.seconds();
      return Outcome{matches.run, seconds, fault_of(matches, job), cold_cache};
    };
  }

  /// Rounding allows more than one right answer, so the reference judges a result instead of
  /// giving one. Most results are identical to the last that it accepted, and need no search.
  [[nodiscard]] std::string fault_of(const Matches& matches, const JobOptions& job) const {
    if (accepted_ && accepted_->precision == job.precision &&
        are_identical(accepted_->matches, matches)) {
      return {};
    }
    constexpr double terms_a_thread = 4e8;
    const match::Verdict verdict =
        match::check_matches(input_.queries, input_.train, options_, matches,
                             {job.precision, threads_, {.stop = job.monitor.stop}, terms_a_thread});
    checked_queries_ = verdict.checked_queries;
    if (verdict.fault.empty()) accepted_ = {job.precision, matches};
    return verdict.fault;
  }

  MatchInput input_;
  MatchOptions options_;
  int threads_;
  mutable std::optional<Accepted> accepted_;  ///< Trials run one at a time.
  mutable std::int64_t checked_queries_ = 0;
};

}  // namespace

std::unique_ptr<Problem> match_problem(const MatchShape& shape, Metric metric, std::int64_t k,
                                       const Sampling& sampling) {
  return std::make_unique<MatchProblem>(shape, MatchOptions{.metric = metric, .k = k}, sampling);
}

}  // namespace runnel::detail::measure
