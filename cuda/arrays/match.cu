// Matching a caller's arrays: match/nearest.cpp and match/match.cpp, with the lists kept on the
// GPU. Where float32 cannot decide, a query that the proof fails is scored against every row.
#include "core/host_memory.hpp"
#include "core/placement.hpp"
#include "core/progress.hpp"
#include "core/stopwatch.hpp"
#include "cuda/arrays/judge.cuh"
#include "match/rules.hpp"

namespace runnel::detail::cuda {
namespace {

/// The places that a list has beyond k where keys only propose. More cost time in every search,
/// and fewer leave more queries in doubt.
constexpr std::int64_t spare_places = 3;
/// The bounds of a search of this many rows by this many take 32 MiB.
constexpr std::int64_t most_block_rows = 16384;

struct EncodeBlock {
  Numbers words;
  EncodedRows set;
  std::int64_t first;

  __device__ void operator()(std::int64_t row, std::int64_t column) const {
    words.set(row, column, column < set.values.columns ? set(first + row, column) : 0);
  }
};

struct ClearLists {
  MatchArrays lists;
  std::int64_t k;
  match::Key* floors;

  __device__ void operator()(std::int64_t query, std::int64_t place) const {
    lists.indices[query * k + place] = -1;
    lists.scores[query * k + place] = endless;
    if (place == 0) floors[query] = match::worst_key;
  }
};

/// Turns costs into scores.
struct ReportScores {
  Judge judge;

  __device__ void operator()(std::int64_t query, std::int64_t place) const {
    std::int64_t& index = judge.lists.indices[query * judge.k + place];
    double& score = judge.lists.scores[query * judge.k + place];
    const int exponent = judge.train.exponent;
    if (judge.metric == Metric::l2) score = scalbn(sqrt(score), -exponent);
    if (judge.metric == Metric::dot) score = 0 - scalbn(score, -2 * exponent);
    if (index < 0) match::Rules::drop(index, score);
  }
};

struct TestLists {
  match::Rules rules;
  MatchArrays lists;

  __device__ void operator()(std::int64_t query, std::int64_t /*column*/) const {
    rules.test(lists.indices + query * rules.listed(), lists.scores + query * rules.listed());
  }
};

/// Writes the first of each query's list, if it is mutual or need not be, and empties the rest.
struct KeepBest {
  match::Rules rules;
  MatchArrays matches;
  MatchArrays forward;
  MatchArrays backward;

  __device__ void operator()(std::int64_t query, std::int64_t place) const {
    std::int64_t index = forward.indices[query * rules.listed()];
    double score = forward.scores[query * rules.listed()];
    const bool is_one_way =
        rules.cross_check && index >= 0 && backward.indices[index * rules.listed_back()] != query;
    if (place > 0 || is_one_way) match::Rules::drop(index, score);
    matches.indices[query * rules.k + place] = index;
    matches.scores[query * rules.k + place] = score;
  }
};

DescriptorOutline outline_of(const Workbench& bench, const std::string& name,
                             const Array& set) try {
  if (set.rows > 0 && set.columns == 0) throw InputError("a descriptor needs at least one value");
  const Survey survey = bench.survey(set.rows, set.columns, bench.numbers(set));
  if (survey.first_not_finite != Survey::nowhere) {
    throw_not_finite(survey.first_not_finite / set.columns, "a NaN or an infinity");
  }
  const apsp::ValueRange& range = survey.range;
  return {set.rows,
          set.columns,
          {.lowest = range.lowest,
           .highest = range.highest,
           .finest = range.finest,
           .whole = range.whole && range.magnitude() <= 0x1p53,
           .fits_float32 = survey.fits_float32}};
} catch (const InputError& error) {
  throw InputError(name + ": " + error.what());
}

/// One of the two sets, encoded and packed in blocks for the search kernels.
class PackedSet {
 public:
  PackedSet(const Workbench& bench, const Array& set, const match::Encoding& encoding,
            match::SearchKernels& kernels, std::int64_t block_rows)
      : measures_(bench.device(), encoding.normalised ? 2 * set.rows : 0),
        rows_{Numbers(set), encoding.exponent, encoding.normalised ? measures_.data() : nullptr} {
    if (encoding.normalised) {
      bench.for_each(set.rows, judge_threads, MeasureRow{rows_.values, measures_.data()});
    }
    const match::Form& form = encoding.form;
    const Scratch<std::uint32_t> words(bench.device(),
                                       std::min(block_rows, set.rows) * form.words());
    const std::int64_t columns = 4 * form.words() / element_size(form.type);
    for (std::int64_t first = 0; first < set.rows; first += block_rows) {
      const std::int64_t count = std::min(block_rows, set.rows - first);
      bench.for_each(count, columns,
                     EncodeBlock{Numbers({words.data(), form.type, count, columns}), rows_, first});
      blocks_.push_back(kernels.upload(form, {{std::shared_ptr<void>(), words.data()}, count}));
      blocks_.back()->pack();
    }
  }

  [[nodiscard]] const EncodedRows& rows() const { return rows_; }
  [[nodiscard]] std::int64_t count() const { return rows_.values.rows; }
  [[nodiscard]] match::Block& block(std::int64_t index) const { return *blocks_[index]; }

 private:
  Scratch<double> measures_;
  EncodedRows rows_;
  std::vector<std::unique_ptr<match::Block>> blocks_;
};

/// A pair of sets that can be searched in either direction.
struct ArraySearch {
  const Workbench& bench;
  const match::Plan& plan;
  match::SearchKernels& kernels;
  match::Capacity capacity;
  const Monitor& monitor;

  [[nodiscard]] std::int64_t block_rows() const {
    return std::min(capacity.most_rows, most_block_rows);
  }

  /// Both sets packed, and the bounds of one search.
  [[nodiscard]] double bytes_for(std::int64_t queries, std::int64_t train) const {
    const std::int64_t pairs = std::min(queries, block_rows()) * std::min(train, block_rows());
    return capacity.row_bytes * static_cast<double>(queries + train) +
           capacity.pair_bytes * static_cast<double>(pairs);
  }

  void nearest(const PackedSet& from, const PackedSet& to, std::int64_t k,
               MatchArrays lists) const {
    const Judge judge{from.rows(), to.rows(), plan.metric, lists, k};
    const Scratch<match::Key> floors(bench.device(), from.count());
    bench.for_each(from.count(), k, ClearLists{lists, k, floors.data()});
    if (from.count() > 0 && to.count() > 0) {
      const std::int64_t length =
          std::min(plan.keys_decide ? k : k + spare_places, capacity.longest_list);
      propose(judge, from, to, length, floors.data());
      if (!plan.keys_decide || length < k) settle_doubts(judge, length < k, floors.data());
    }
    bench.for_each(from.count(), k, ReportScores{judge});
    bench.finish();
  }

  void propose(const Judge& judge, const PackedSet& from, const PackedSet& to, std::int64_t length,
               match::Key* floors) const {
    const std::int64_t rows = block_rows();
    const match::Extent most{std::min(rows, from.count()), std::min(rows, to.count()),
                             std::min({length, rows, to.count()})};
    const std::unique_ptr<match::Searcher> searcher = kernels.prepare(plan.encoding.form, most);
    const Scratch<match::Neighbour> lists(bench.device(), most.queries * most.k);
    for (std::int64_t query = 0; query < from.count(); query += rows) {
      for (std::int64_t row = 0; row < to.count(); row += rows) {
        throw_if_stopped(monitor);
        const std::int64_t queries = std::min(rows, from.count() - query);
        const std::int64_t train = std::min(rows, to.count() - row);
        const std::int64_t listed = std::min(length, train);
        searcher->search(from.block(query / rows), to.block(row / rows), listed);
        searcher->download({lists.data(), static_cast<std::size_t>(queries * listed)});
        bench.for_each(
            queries, judge_threads,
            OfferLists{judge, lists.data(), listed, query, row, listed < train ? floors : nullptr});
      }
    }
    bench.finish();
  }

  void settle_doubts(const Judge& judge, bool lists_are_short, const match::Key* floors) const {
    const std::int64_t queries = judge.queries.values.rows;
    const std::int64_t train = judge.train.values.rows;
    const Scratch<bool> is_doubted(bench.device(), queries);
    const Scratch<int> any_doubted(bench.device(), 1);
    any_doubted.upload({0});
    bench.for_each(queries, judge_threads,
                   DoubtLists{judge, match::Proof(plan), plan.keys_decide, lists_are_short, floors,
                              is_doubted.data(), any_doubted.data()});
    if (any_doubted.download().front() == 0) return;

    // A step in float64, shared by a warp, costs as much as a few hundred of a search's.
    const std::int64_t step = std::max<std::int64_t>(
        bench.device().batch_work() / 256 / queries / judge.train.values.columns, 1);
    for (std::int64_t first = 0; first < train; first += step) {
      throw_if_stopped(monitor);
      bench.for_each(queries, judge_threads,
                     OfferEveryRow{judge, is_doubted.data(), first, std::min(first + step, train)});
      bench.finish();
    }
  }
};

/// Lists of the job's own, for the rules that keep only the best.
struct ScratchLists {
  ScratchLists(Device& device, std::int64_t places)
      : indices(device, places), scores(device, places) {}

  [[nodiscard]] MatchArrays arrays() const { return {indices.data(), scores.data()}; }

  Scratch<std::int64_t> indices;
  Scratch<double> scores;
};

void match_by_rules(const ArraySearch& search, const PackedSet& queries, const PackedSet& train,
                    const match::Rules& rules, MatchArrays matches) {
  const Workbench& bench = search.bench;
  if (!rules.only_best()) {
    search.nearest(queries, train, rules.k, matches);
    bench.for_each(queries.count(), 1, TestLists{rules, matches});
    return bench.finish();
  }
  const ScratchLists forward(bench.device(), queries.count() * rules.listed());
  const ScratchLists backward(bench.device(), train.count() * rules.listed_back());
  search.nearest(queries, train, rules.listed(), forward.arrays());
  bench.for_each(queries.count(), 1, TestLists{rules, forward.arrays()});
  if (rules.cross_check) search.nearest(train, queries, rules.listed_back(), backward.arrays());
  if (rules.colmap) bench.for_each(train.count(), 1, TestLists{rules, backward.arrays()});
  bench.for_each(queries.count(), rules.k,
                 KeepBest{rules, matches, forward.arrays(), backward.arrays()});
  bench.finish();
}

}  // namespace

RunRecord match_arrays(Engine& engine, Array queries, Array train, const MatchOptions& options,
                       MatchArrays matches, const Monitor& monitor) {
  const Stopwatch watch;
  const Workbench bench(engine);
  const DescriptorOutline query_outline = outline_of(bench, "query", queries);
  DescriptorOutline train_outline = outline_of(bench, "train", train);
  const match::Rules rules(options, query_outline, train_outline);
  // An empty set may have no dimension.
  train_outline.dimension = std::max({queries.columns, train.columns, std::int64_t{1}});

  const Placement placement =
      place(engine, {.job = match::job_name,
                     .types = match::types_for(query_outline, train_outline, rules.metric,
                                               Precision::automatic)});
  const match::Plan plan = match::plan_search(query_outline, train_outline, rules.metric,
                                              Precision::automatic, placement.type);
  auto& kernels = engine.kernels<match::SearchKernels>(placement.variant, ElementType::f32);
  const ArraySearch search{bench, plan, kernels, kernels.capacity(plan.encoding.form), monitor};
  require_memory("matching CUDA arrays", "on " + bench.device().info().name,
                 search.bytes_for(queries.rows, train.rows),
                 engine.room_on(bench.device()).value());
  const PackedSet packed_queries(bench, queries, plan.encoding, kernels, search.block_rows());
  const PackedSet packed_train(bench, train, plan.encoding, kernels, search.block_rows());
  match_by_rules(search, packed_queries, packed_train, rules, matches);

  RunRecord run{.seconds = {.compute = watch.seconds()}};
  describe(run, placement);
  return run;
}

}  // namespace runnel::detail::cuda
