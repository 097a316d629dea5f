#include "paths/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/host_memory.hpp"
#include "core/placement.hpp"
#include "paths/bands/cap.hpp"
#include "paths/cost_model.hpp"
#include "paths/hierarchy/prepared.hpp"
#include "paths/numbers/types.hpp"
#include "paths/search/network.hpp"
#include "paths/tiles/streamed.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::apsp {
namespace {

/// Whole numbers start in the narrowest type, but long roads with heavy edges do not stay there.
ElementType likely_type(const GraphData& graph, Precision precision) {
  const auto n = static_cast<double>(graph.vertex_count);
  const std::vector<ElementType> types = allowed_types(graph.weights, n, precision);
  const double hops =
      n * n / std::max(1.0, static_cast<double>(graph.weights.count)) > 64 ? std::sqrt(n) / 8 : 1;
  const auto holds = [&](ElementType type) {
    return graph.weights.magnitude() * hops <= cap_of(type);
  };
  const auto likely = std::ranges::find_if(types, holds);
  return likely != types.end() ? *likely : types.back();
}

Workload workload_of(Numbers& numbers, const Table& table, Use use) {
  const GraphData& graph = numbers.split().data();
  const auto count = [&](const auto& listed) {
    // Pairs are a table of their ends, which seldom repeat.
    const std::int64_t n = numbers.graph().vertex_count();
    return static_cast<double>(table.pairs != nullptr ? std::min(std::ssize(*table.pairs), n)
                                                      : (listed ? std::ssize(*listed) : n));
  };
  Workload work{.table = &table,
                .vertices = graph.vertex_count,
                .arcs = static_cast<double>(graph.weights.count),
                .rows = count(table.paths.sources),
                .columns = count(table.paths.targets),
                .sent_entries = graph.matrix ? std::pow(graph.vertex_count, 2) : 0,
                .threads = numbers.engine().threads(),
                .is_summed = use.rows == Rows::summarized && table.pairs == nullptr,
                .is_named = table.paths.method != Method::automatic};
  if (use.is_fetched)
    work.fetched_entries = work.rows * (table.pairs != nullptr ? 1 : work.columns);
  return work;
}

/// Compares estimates, and spends on studying the graph or on starting a GPU only where that might
/// pay. Where it spends on both, they go on at once.
class MethodChooser {
 public:
  MethodChooser(Numbers& numbers, Method method, const Table& table, Use use)
      : numbers_(numbers),
        engine_(numbers.engine()),
        graph_(numbers.split()),
        method_(method),
        type_(likely_type(graph_.data(), numbers.job().precision)),
        named_(engine_.options().backend),
        wants_nearest_(use.nearest > 0),
        names_gpu_(!engine_.may_use(engine_.host().info().backend)),
        first_speed_(names_gpu_ ? best_gpu_speed(type_, engine_.threads())
                                : cpu_speed(type_, engine_.threads())),
        work_(workload_of(numbers, table, use)) {}

  [[nodiscard]] MethodChoices choose(const std::function<double()>& search_seconds) {
    if (const Prepared* prepared = numbers_.prepared();
        prepared && may_be(Method::sparse) && makes_rows()) {
      sweep_ = sweep_work(prepared->hierarchy->whole, work_);
    }
    // A prepared graph is often answered before a search could be made ready.
    const bool is_soon_done =
        sweep_ && sweep_seconds(first_speed_, work_, *sweep_) < reading_seconds(graph_) * 4;
    // Roads have three or four arcs a vertex, and a graph with many more is likely a small world.
    if (!sweep_ && work_.arcs >= 8.0 * work_.vertices && numbers_.limit() == infinity &&
        !wants_nearest_)
      start_gpu_to_relax(4);
    if (search_seconds && !is_soon_done) estimates_.push_back({.seconds = search_seconds()});
    if (!is_soon_done) study_graph();

    Device* const device = names_gpu_ ? &engine_.device(named_) : nullptr;
    std::ranges::copy(
        estimates_at(device ? gpu_speed(engine_, *device, type_) : first_speed_, device),
        std::back_inserter(estimates_));
    if (named_ == Backend::automatic) gather_from_gpu();
    std::ranges::stable_sort(estimates_, {}, &MethodChoice::seconds);
    return {estimates_, method_ == Method::automatic ? reason() : ""};
  }

 private:
  [[nodiscard]] bool may_be(Method method) const {
    return method_ == Method::automatic || method_ == method;
  }

  /// The methods that hold no matrix are passes, and have no rungs.
  [[nodiscard]] bool makes_rows() const {
    const std::string& variant = numbers_.job().variant;
    return (variant.empty() || variant == tuned_variant) &&
           (!names_gpu_ || engine_.registry().find(bands_job, named_, tuned_variant) != nullptr);
  }

  [[nodiscard]] std::string reason() const {
    std::string text = "expected to take";
    const char* before = " ";
    for (const MethodChoice& estimate : estimates_) {
      if (estimate.seconds == infinity) break;
      text += fmt::format(
          "{}{:.{}f} s by {}{}", before, estimate.seconds,
          std::clamp(1 - static_cast<int>(std::floor(std::log10(estimate.seconds + 1e-6))), 0, 6),
          to_string(estimate.method), estimate.gpu != nullptr ? " on the GPU" : "");
      before = &estimate == estimates_.data() ? ", against " : " and ";
    }
    const bool has_no_rival = estimates_.size() == 1 || estimates_[1].seconds == infinity;
    return has_no_rival && estimates_.front().method == Method::dijkstra ? no_room_reason : text;
  }

  /// Of what is known so far, and what could be done at this speed.
  [[nodiscard]] double best_seconds(const Speed& speed) {
    std::vector<MethodChoice> all = estimates_at(speed, nullptr);
    all.insert(all.end(), estimates_.begin(), estimates_.end());
    return all.empty() ? infinity : std::ranges::min(all, {}, &MethodChoice::seconds).seconds;
  }

  [[nodiscard]] bool holds_matrix(const Speed& speed, bool may_stream) {
    const double entries = resident_entries(work_.vertices);
    constexpr double surely_there = 1 << 18;
    if (entries <= surely_there && speed.room >= surely_there) return true;
    if (!host_room_)
      host_room_ = 0.9 * static_cast<double>(available_host_bytes()) / element_size(type_);
    const bool is_on_host = speed.bus_entries == 0;
    return (!is_on_host && entries <= speed.room) ||
           ((is_on_host || may_stream) && entries <= *host_room_);
  }

  /// What has no room comes last, and is refused with its figures if it comes to that.
  [[nodiscard]] std::vector<MethodChoice> estimates_at(const Speed& speed, Device* gpu) {
    std::vector<MethodChoice> estimates;
    if (may_be(Method::dense)) {
      estimates.push_back({Method::dense,
                           gpu,
                           {},
                           {},
                           holds_matrix(speed, true) ? dense_seconds(speed, work_) : infinity});
    }
    if (plan_) {
      estimates.push_back(
          {Method::sparse,
           gpu,
           {},
           plan_,
           holds_matrix(speed, false) ? sparse_seconds(speed, work_, *plan_) : infinity});
    }
    if (sweep_ && speed.lane_arcs > 0) {
      estimates.push_back(
          {Method::sparse, gpu, contraction_, {}, sweep_seconds(speed, work_, *sweep_)});
    }
    if (depth_ && speed.lane_arcs > 0) {
      estimates.push_back(
          {Method::bellman_ford, gpu, {}, {}, relaxation_seconds(speed, work_, graph_, *depth_)});
    }
    return estimates;
  }

  /// Finds what the estimates rest on, each only if it takes a small part of the best time so far.
  void study_graph() {
    const double reading = reading_seconds(graph_);
    if (holds_matrix(first_speed_, true) && best_seconds(first_speed_) > 4 * reading) {
      if (has_symmetric_arcs(graph_)) work_.symmetry = Symmetry::symmetric;
    }
    if (names_gpu_) engine_.start_gpu();
    if (method_ == Method::dense) return;
    if (!makes_rows()) return plan_tiles();
    const bool is_dense = work_.arcs > 1.0 * work_.vertices * work_.vertices / 16;
    if (method_ == Method::automatic && (is_dense || best_seconds(first_speed_) < 8 * reading))
      return;
    try {
      const Links links = links_of(graph_);
      if (may_be(Method::bellman_ford)) {
        const Outline outline = outline_of(links);
        depth_ = outline.depth;
        // Heavy links make a graph shallow, and its shortest paths no shorter.
        if (method_ == Method::automatic && !search::common_weight(graph_) &&
            outline.depth < std::sqrt(work_.vertices) / 2) {
          work_.edges_a_path = sampled_edges_a_path(numbers_, *work_.table);
        }
        if (outline.width > work_.vertices / 8 && best_seconds(first_speed_) > gpu_start_seconds)
          start_gpu_to_relax(outline.depth);
      }
      if (may_be(Method::sparse) && !sweep_) contract_if_it_pays(links);
    } catch (const MemoryError&) {
      if (method_ != Method::automatic) throw;
    }
    if (!sweep_ && method_ == Method::sparse) plan_tiles();
  }

  /// If the host would take longer than that, for a graph of this depth.
  void start_gpu_to_relax(int depth) {
    if (named_ != Backend::automatic || !may_be(Method::bellman_ford) || graph_.data().matrix)
      return;
    Workload work = work_;
    work.is_named = true;
    if (std::min(relaxation_seconds(first_speed_, work, graph_, depth),
                 dense_seconds(first_speed_, work)) >
        gpu_start_seconds +
            relaxation_seconds(best_gpu_speed(type_, work.threads), work, graph_, depth)) {
      engine_.start_gpu();
    }
  }

  void contract_if_it_pays(const Links& links) {
    const int threads = engine_.threads();
    const Prepared* const model = numbers_.given().prepared();
    const double ordering = model != nullptr ? 0 : ordering_seconds(graph_, threads);
    // An order that is named has only tiles to beat, and they gain little on wide separators.
    const double rival = method_ == Method::automatic ? best_seconds(first_speed_)
                         : holds_matrix(first_speed_, false)
                             ? std::max(dense_seconds(first_speed_, work_) / 2, 1.0)
                             : infinity;
    const SweepWork hoped = hoped_sweep_work(work_);
    const double least = (model != nullptr ? 0 : hoped_preparing_seconds(graph_, threads)) +
                         sweep_seconds(first_speed_, work_, hoped);
    if (method_ == Method::automatic && least > rival) return;
    if (named_ == Backend::automatic &&
        sweep_seconds(first_speed_, work_, hoped) >
            gpu_start_seconds + sweep_seconds(best_gpu_speed(type_, threads), work_, hoped) -
                ordering / 2) {
      engine_.start_gpu();
    }
    std::optional<Contraction> found =
        Contraction::of(numbers_, links, rival / weighing_seconds(1, work_), model);
    if (!found) return;
    contraction_ = std::make_shared<const Contraction>(std::move(*found));
    sweep_ = sweep_work(*contraction_, work_);
  }

  void plan_tiles() {
    if (method_ == Method::bellman_ford) {
      throw UnsupportedError(
          "the bellman-ford method has no variants, and runs on cuda, gl-compute and cpu",
          {{"backend", "auto"}, {"method", "auto"}});
    }
    // An order that proves useless may add under half to the time.
    const double rival = best_seconds(first_speed_);
    if (method_ == Method::automatic &&
        (work_.vertices <= gpu_grain.pivot || ordering_seconds(graph_, 1) > 4 * rival ||
         work_.arcs > 1.0 * work_.vertices * work_.vertices / 16)) {
      return;
    }
    plan_ = std::make_shared<SparsePlan>(
        graph_, names_gpu_ ? gpu_pivot(work_.vertices) : cpu_grain.pivot, numbers_.job().monitor);
  }

  void gather_from_gpu() {
    const double best = std::ranges::min(estimates_, {}, &MethodChoice::seconds).seconds;
    const double hope = best_seconds(best_gpu_speed(type_, engine_.threads()));
    for (const BackendEntry& entry : engine_.registry().backends) {
      if (entry.role != BackendRole::gpu) continue;
      if (hope + gpu_delay_seconds(engine_, entry.backend) >= best) continue;
      try {
        Device& device = engine_.device(entry.backend);
        if (device.info().software) continue;
        std::ranges::copy(estimates_at(gpu_speed(engine_, device, type_), &device),
                          std::back_inserter(estimates_));
        return;
      } catch (const DeviceError&) {
        continue;  // This machine has no such device.
      } catch (const MemoryError&) {
        continue;  // Other work has filled it.
      }
    }
  }

  Numbers& numbers_;
  Engine& engine_;
  const Graph& graph_;
  Method method_;
  ElementType type_;
  Backend named_;
  bool wants_nearest_;
  bool names_gpu_;
  Speed first_speed_;  ///< The host's, or the best that the GPU which is named could have.
  Workload work_;
  std::optional<double> host_room_;
  std::optional<int> depth_;
  std::optional<SweepWork> sweep_;
  std::shared_ptr<const Contraction> contraction_;
  std::shared_ptr<const SparsePlan> plan_;
  std::vector<MethodChoice> estimates_;
};

}  // namespace

MethodChoices choose_method(Numbers& numbers, Method method, const Table& table, Use use,
                            const std::function<double()>& search_seconds) {
  return MethodChooser(numbers, method, table, use).choose(search_seconds);
}

}  // namespace runnel::detail::apsp
