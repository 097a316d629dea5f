// On the host a thread sweeps the whole tree for one block of sources, with only a stack of the
// ancestors' distances, which stays in its cache.
#include "paths/hierarchy/descent.hpp"

#include <numeric>

#include "paths/rows/workers.hpp"

namespace runnel::detail::apsp {
namespace {

template <typename T>
class HostSweep final : public RowMaker {
 public:
  HostSweep(Numbers& numbers, const Hierarchy& hierarchy, const RowShape& shape)
      : monitor_(numbers.job().monitor),
        threads_(numbers.engine().threads()),
        hierarchy_(hierarchy),
        tree_(*hierarchy.tree),
        columns_(std::ssize(shape.targets)),
        steps_(steps_down_to(hierarchy, shape.targets)),
        workers_(threads_, bytes_for(columns_ * std::min(lanes, shape.sources))) {
    arcs_.reserve(steps_.empty() ? 0 : steps_.back().arcs_end);
    for_each_arc(hierarchy, steps_, [&](std::int32_t tail, double weight) {
      arcs_.push_back({tree_.depths[tail], capped<T>(weight)});
    });
  }

  [[nodiscard]] std::int64_t block_rows() const override {
    return host_block_rows(columns_, lanes, workers_.size());
  }

  void fill(const StoredMatrix& to, std::span<const std::int32_t> sources) override {
    const Vertices order = by_rank(sources);
    workers_.run(std::ssize(sources), lanes, [&](Run some, std::byte* memory) {
      const auto rows = std::span(order).subspan(some.first, some.count);
      const Block block(*this, sources, rows, memory);
      kernels_.descend(block.sweep, steps_, 0);
      std::array<T*, lanes> starts;
      std::ranges::transform(rows, starts.begin(),
                             [&](std::int32_t row) { return to.row<T>(row); });
      kernels_.transpose(std::span(starts).first(some.count), block.sweep.columns, columns_);
    });
  }

  /// Columns are numbered anew for each run of steps, and added up while they are in the cache.
  std::optional<Totals> total(std::span<const std::int32_t> sources,
                              std::span<const std::int32_t> own, double limit) override {
    constexpr std::int64_t steps_a_run = 96;
    std::vector<Step> steps = steps_;
    const std::vector<Run> runs = split(std::ssize(steps), {{0, steps_a_run}});
    Vertices counts(runs.size());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (steps[i].column >= 0) steps[i].column = counts[i / steps_a_run]++;
    }
    const Vertices order = by_rank(sources);
    std::vector<Totals> parts(ceil_div(std::ssize(sources), lanes));
    const auto add_block = [&](Run some, std::byte* memory) {
      const auto rows = std::span(order).subspan(some.first, some.count);
      const Block block(*this, sources, rows, memory);
      // The steps at which a source meets itself, and its lane; the first is last.
      std::vector<std::pair<std::int64_t, std::int64_t>> meetings;
      for (std::int64_t lane = 0; lane < some.count; ++lane) {
        for (const Step& step : std::ranges::equal_range(steps, tree_.ranks[own[rows[lane]]],
                                                         std::greater(), &Step::rank)) {
          if (step.column >= 0) meetings.emplace_back(&step - steps.data(), lane);
        }
      }
      std::ranges::sort(meetings, std::greater());
      Totals totals;
      for (const Run run : runs) {
        kernels_.descend(block.sweep, std::span(steps).subspan(run.first, run.count),
                         run.first > 0 ? steps[run.first - 1].arcs_end : 0);
        for (; !meetings.empty() && meetings.back().first < run.first + run.count;
             meetings.pop_back()) {
          block.sweep
              .columns[steps[meetings.back().first].column * some.count + meetings.back().second] =
              cap<T>;
        }
        totals.add(
            std::span<const T>(block.sweep.columns, counts[run.first / steps_a_run] * some.count),
            limit);
      }
      parts[some.first / lanes] = totals;
    };
    Workers workers(threads_, bytes_for(steps_a_run * lanes));
    const std::int64_t between_reports =
        round_up((1 << 28) / (std::ssize(steps) + 1) + 1, 4 * lanes * threads_);
    for (const Run many : split(std::ssize(sources), {{0, between_reports}})) {
      report_progress(monitor_, "solving", 1.0 * many.first / std::ssize(sources));
      workers.run(many.count, lanes, [&](Run some, std::byte* memory) {
        add_block({many.first + some.first, some.count}, memory);
      });
    }
    report_progress(monitor_, "solving", 1);
    Totals all;
    for (const Totals& part : parts) all.merge(part);
    return all;
  }

 private:
  static constexpr std::int64_t lanes = sweep_bytes / sizeof(T);

  /// Some sources that have climbed, and are ready to descend.
  struct Block {
    Block(const HostSweep& owner, std::span<const std::int32_t> sources,
          std::span<const std::int32_t> rows, std::byte* memory) {
      throw_if_stopped(owner.monitor_);
      const EliminationTree& tree = owner.tree_;
      T* const climbs = reinterpret_cast<T*>(memory);
      std::vector<double> lengths(tree.height);
      for (std::size_t lane = 0; lane < rows.size(); ++lane) {
        const std::int32_t rank = ranks.at(lane) = tree.ranks[sources[rows[lane]]];
        owner.hierarchy_.climb(*owner.hierarchy_.metric.up, rank, lengths);
        for (std::int32_t depth = 0; depth <= tree.depths[rank]; ++depth)
          climbs[depth * lanes + lane] = capped<T>(lengths[depth]);
      }
      sweep = {owner.arcs_.data(),
               ranks.data(),
               static_cast<int>(rows.size()),
               climbs,
               climbs + tree.height * lanes,
               climbs + 2 * tree.height * lanes};
    }

    std::array<std::int32_t, lanes> ranks{};
    typename LaneKernels<T>::Sweep sweep{};
  };

  [[nodiscard]] std::int64_t bytes_for(std::int64_t entries) const {
    return (2 * lanes * tree_.height + entries) * std::int64_t{sizeof(T)};
  }

  /// Neighbours share their ancestors, so their climbs find those in the cache.
  [[nodiscard]] Vertices by_rank(std::span<const std::int32_t> sources) const {
    Vertices order(sources.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {},
                             [&](std::int32_t row) { return tree_.ranks[sources[row]]; });
    return order;
  }

  const Monitor& monitor_;
  int threads_;
  Hierarchy hierarchy_;
  const EliminationTree& tree_;
  std::int64_t columns_;
  std::vector<Step> steps_;
  std::vector<LaneArc<T>> arcs_;
  LaneKernels<T> kernels_ = lane_kernels<T>();
  Workers workers_;
};

}  // namespace

std::vector<Step> steps_down_to(const Hierarchy& hierarchy, std::span<const std::int32_t> targets) {
  constexpr std::int32_t not_needed = -2;
  const EliminationTree& tree = *hierarchy.tree;
  const HigherArcs& down = *hierarchy.metric.down;
  Vertices columns(tree.size(), not_needed);
  Vertices next_column(targets.size());
  for (std::int32_t column = 0; column < std::ssize(targets); ++column) {
    next_column[column] = std::exchange(columns[tree.ranks[targets[column]]], column);
  }
  std::vector<Step> steps;
  steps.reserve(targets.size());
  for (std::int32_t rank = 0; rank < tree.size(); ++rank) {
    if (columns[rank] == not_needed) continue;
    for (const std::int32_t tail : down.of(rank)) columns[tail] = std::max(columns[tail], -1);
    for (std::int32_t column = columns[rank]; column != not_needed;
         column = column < 0 ? not_needed : next_column[column]) {
      steps.push_back({rank, tree.firsts[rank], tree.depths[rank], tree.depths[rank], column});
    }
  }
  std::ranges::reverse(steps);
  for (std::int64_t arcs = 0; Step & step : steps) {
    arcs += down.degree(step.rank);
    if (arcs >> 31 > 0) throw MemoryError("the targets have over 2^31 arcs of the hierarchy");
    step.arcs_end = static_cast<std::int32_t>(arcs);
  }
  return steps;
}

std::unique_ptr<RowMaker> sweep_on_host(Numbers& numbers, const Hierarchy& hierarchy,
                                        const RowShape& shape) {
  return visit_type(shape.type, [&]<typename T>(T) -> std::unique_ptr<RowMaker> {
    return std::make_unique<HostSweep<T>>(numbers, hierarchy, shape);
  });
}

}  // namespace runnel::detail::apsp
