// The host's side of shaders/paths/passes/descend.glsl. The host makes the climbs, which are short
// and cannot share their work, and the device sweeps.
#include <numeric>
#include <ranges>

#include "core/host_memory.hpp"
#include "core/parallel.hpp"
#include "paths/bands/device_passes.hpp"
#include "paths/hierarchy/descent.hpp"

namespace runnel::detail::apsp {
namespace {

/// The steps, cut into tasks. Those near the top keep a row each, for later rounds to read. A task
/// of the last round has whole subtrees, and a stack of rows that it uses over and over.
struct TaskPlan {
  TaskPlan(const Hierarchy& hierarchy, std::span<const std::int32_t> targets)
      : steps(steps_down_to(hierarchy, targets)) {
    // The tree of these steps alone, numbered from the last.
    const auto count = static_cast<std::int32_t>(steps.size());
    const auto step_of = [&](std::int64_t node) -> Step& { return steps[count - 1 - node]; };
    Vertices parents(count);
    std::vector<std::int64_t> work(count);
    Vertices path;
    for (std::int32_t node = count - 1; node >= 0; --node) {
      while (!path.empty() && step_of(path.back()).first > step_of(node).rank) path.pop_back();
      parents[node] = path.empty() ? -1 : path.back();
      path.push_back(node);
      work[node] = 2 + hierarchy.metric.down->degree(step_of(node).rank);
    }
    total_work = std::reduce(work.begin(), work.end());
    most_work = std::clamp<std::int64_t>(total_work / 512, 256, 8192);
    const std::vector<std::vector<Run>> rounds = rounds_from_the_top(parents, work, most_work);

    for (const std::vector<Run>& round : rounds) {
      launches.push_back({std::ssize(tasks) / 2, std::ssize(round)});
      for (const Run task : round) {
        const std::int64_t last = task.first + task.count - 1;
        tasks.insert(tasks.end(),
                     {count - 1 - static_cast<int>(last), count - static_cast<int>(task.first)});
        const std::int32_t base = rows;
        for (std::int64_t node = last; node >= task.first; --node) {
          const bool is_inside = parents[node] >= 0 && parents[node] <= last;
          step_of(node).row = is_inside ? step_of(parents[node]).row + 1 : base;
          rows = std::max(rows, step_of(node).row + 1);
        }
      }
    }
  }

  std::vector<Step> steps;
  Vertices tasks;             ///< The first step of each, and its end.
  std::vector<Run> launches;  ///< The tasks of each round.
  std::int32_t rows = 0;
  std::int64_t total_work = 0;
  std::int64_t most_work = 0;
};

template <typename T>
class DeviceSweep final : public RowMaker {
 public:
  DeviceSweep(Numbers& numbers, Device& device, const Hierarchy& hierarchy, const RowShape& shape)
      : passes_(numbers.passes()),
        device_(device),
        hierarchy_(hierarchy),
        tree_(*hierarchy.tree),
        columns_(std::ssize(shape.targets)),
        plan_(hierarchy, shape.targets) {
    Vertices row_of(tree_.size());
    for (const Step& step : std::views::reverse(plan_.steps)) row_of[step.rank] = step.row;
    Vertices tails;
    std::vector<T> weights;
    for_each_arc(hierarchy, plan_.steps, [&](std::int32_t tail, double weight) {
      tails.push_back(row_of[tail]);
      weights.push_back(capped<T>(weight));
    });

    const double lists = 1.0 * sizeof(Step) * plan_.steps.size() + (4.0 + sizeof(T)) * tails.size();
    const double longest =
        std::max<double>(sizeof(Step) * plan_.steps.size(), sizeof(T) * tails.size());
    const auto lanes_for = [&](std::int64_t columns) {
      const std::int64_t room = device_lanes(
          numbers.engine(), device, sizeof(T) * (8.0 + plan_.rows + tree_.height + 2 * columns),
          sizeof(T) * std::max<double>({8, 1.0 * plan_.rows, 1.0 * tree_.height, 1.0 * columns}),
          lists, longest);
      // A band is done in about a second on the slowest device of its kind.
      const std::int64_t in_time = device.batch_work() / (plan_.total_work + 1);
      const std::int64_t worth = std::min<std::int64_t>((1 << 29) / (plan_.rows + columns + 1),
                                                        (1 << 25) / (tree_.height + 1));
      return std::min(
          room, round_up(std::max<std::int64_t>(std::min({in_time, worth, shape.sources}), 1), 32));
    };
    block_rows_ = lanes_for(columns_);
    summed_rows_ = lanes_for(0);
    steps_ = DeviceList(device, std::span(reinterpret_cast<const std::int32_t*>(plan_.steps.data()),
                                          plan_.steps.size() * step_fields));
    tails_ = DeviceList(device, std::span<const std::int32_t>(tails));
    weights_ = DeviceList(device, std::span<const T>(weights));
    tasks_ = DeviceList(device, std::span<const std::int32_t>(plan_.tasks));
  }

  [[nodiscard]] std::int64_t block_rows() const override { return block_rows_; }

  void fill(const StoredMatrix& to, std::span<const std::int32_t> sources) override {
    if (!by_column_.buffer)
      by_column_ = passes_.allocate(device_, to.type, columns_, block_rows_, true);
    climb(sources, sources, block_rows_);
    descend(std::ssize(sources), by_column_.view, 0);
    device_.queue().copy(to.view, by_column_.part(0, 0, columns_, to.view.rows).view,
                         Transpose::yes);
  }

  /// The host climbs for one block while the device sweeps the one before.
  std::optional<Totals> total(std::span<const std::int32_t> sources,
                              std::span<const std::int32_t> own, double limit) override {
    if (!std::is_integral_v<T> || columns_ == 0) return std::nullopt;
    Totals totals;
    std::int64_t running = 0;
    for (const Run some : split(std::ssize(sources), {{0, summed_rows_}})) {
      report_progress(passes_.monitor(), "solving", 1.0 * some.first / std::ssize(sources));
      climb(sources.subspan(some.first, some.count), own.subspan(some.first, some.count),
            summed_rows_);
      add_lanes(totals, std::exchange(running, some.count));
      descend(some.count, {},
              static_cast<int>(std::clamp(std::floor(limit), -1.0, cap_of(ElementType::i32) - 1)));
    }
    add_lanes(totals, running);
    report_progress(passes_.monitor(), "solving", 1);
    return totals;
  }

 private:
  void climb(std::span<const std::int32_t> sources, std::span<const std::int32_t> own,
             std::int64_t width) {
    if (std::exchange(width_, width) != width) {
      host_climbs_ = HostMemory(tree_.height * width * std::int64_t{sizeof(T)});
      state_ = {};
      state_ = DeviceList(device_, element_type_of<T>, width, plan_.rows);
      climbs_ = DeviceList(device_, element_type_of<T>, width, tree_.height);
      lanes_ = DeviceList(device_, ElementType::i32, width, lane_fields);
    }
    host_lanes_.assign(lane_fields * width, 0);
    // Each thread writes whole cache lines.
    constexpr std::int64_t together = 32;
    parallel_for(passes_.engine().threads(), std::ssize(sources), together,
                 [&](std::int64_t first, std::int64_t last) {
                   throw_if_stopped(passes_.monitor());
                   std::vector<double> lengths(together * tree_.height);
                   for (std::int64_t lane = first; lane < last; ++lane) {
                     const std::int32_t rank = host_lanes_[lane_rank * width + lane] =
                         tree_.ranks[sources[lane]];
                     host_lanes_[lane_own * width + lane] = tree_.ranks[own[lane]];
                     host_lanes_[lane_least * width + lane] = cap<std::int32_t>;
                     hierarchy_.climb(*hierarchy_.metric.up, rank,
                                      std::span(lengths).subspan((lane - first) * tree_.height));
                   }
                   T* const climbs = reinterpret_cast<T*>(host_climbs_.data());
                   for (std::int64_t depth = 0; depth < tree_.height; ++depth) {
                     for (std::int64_t lane = first; lane < last; ++lane)
                       climbs[depth * width + lane] =
                           capped<T>(lengths[(lane - first) * tree_.height + depth]);
                   }
                 });
  }

  /// Without `columns`, the distances up to `limit` are added up.
  void descend(std::int64_t count, View columns, int limit) {
    Queue& queue = device_.queue();
    queue.upload(climbs_.view().part(0, 0, tree_.height, count), host_climbs_.data(),
                 width_ * sizeof(T));
    queue.upload(lanes_.view(), host_lanes_.data(), width_ * sizeof(std::int32_t));
    constexpr std::int64_t cost_of_an_arc = 16;  // In relaxations.
    const std::int64_t most_tasks =
        device_.batch_work() / (cost_of_an_arc * plan_.most_work * count) + 1;
    const std::int64_t blocks_a_task = ceil_div(count, Pass::block_threads);
    for (const Run round : plan_.launches) {
      for (const Run some : split(round.count, {{0, most_tasks}})) {
        launch(device_, "paths/passes/descend.glsl", some.count * blocks_a_task,
               {state_,
                steps_,
                tails_,
                weights_,
                tasks_,
                climbs_,
                lanes_,
                {columns, element_type_of<T>}},
               DescentArguments{.none = cap<T>,
                                .packing = std::is_integral_v<T>
                                               ? packed_ints
                                               : (sizeof(T) == 4 ? packed_floats : packed_doubles),
                                .sources = static_cast<int>(count),
                                .first_task = static_cast<int>(round.first + some.first),
                                .limit = limit});
      }
    }
  }

  void add_lanes(Totals& totals, std::int64_t count) {
    if (count == 0) return;
    Vertices fields(lane_fields * width_);
    device_.queue().download(fields.data(), width_ * sizeof(std::int32_t), lanes_.view());
    for (std::int64_t lane = 0; lane < count; ++lane) {
      const auto field = [&](int which) { return fields[which * width_ + lane]; };
      totals.add(field(lane_count), field(lane_least), -field(lane_negated_greatest),
                 (std::int64_t{field(lane_sum_high)} << 32) +
                     static_cast<std::uint32_t>(field(lane_sum_low)));
    }
  }

  Passes& passes_;
  Device& device_;
  Hierarchy hierarchy_;
  const EliminationTree& tree_;
  std::int64_t columns_;
  TaskPlan plan_;
  std::int64_t block_rows_ = 0;
  std::int64_t summed_rows_ = 0;
  std::int64_t width_ = 0;  ///< The lanes that there is room for.
  HostMemory host_climbs_;
  Vertices host_lanes_;
  DeviceList steps_, tails_, weights_, tasks_, state_, climbs_, lanes_;
  StoredMatrix by_column_;
};

}  // namespace

std::unique_ptr<RowMaker> sweep_on_device(Numbers& numbers, Device& device,
                                          const Hierarchy& hierarchy, const RowShape& shape) {
  return visit_type(shape.type, [&]<typename T>(T) -> std::unique_ptr<RowMaker> {
    return std::make_unique<DeviceSweep<T>>(numbers, device, hierarchy, shape);
  });
}

}  // namespace runnel::detail::apsp
