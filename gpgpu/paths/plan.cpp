#include "paths/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "paths/bands/cap.hpp"
#include "paths/cost_model.hpp"
#include "paths/numbers/types.hpp"
#include "paths/tiles/resident.hpp"
#include "paths/tiles/streamed.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::apsp {
namespace {

/// A method on a processor.
struct CostEstimate {
  Method method = Method::dijkstra;
  bool on_gpu = false;
  double seconds = infinity;
};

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

/// Compares estimates, and spends on ordering the graph or on starting a GPU only where that might
/// pay. Where it spends on both, they go on at once.
class MethodChooser {
 public:
  MethodChooser(Numbers& numbers, Method method, double fetched_entries)
      : numbers_(numbers),
        engine_(numbers.engine()),
        graph_(numbers.split()),
        method_(method),
        type_(likely_type(graph_.data(), numbers.job().precision)),
        best_gpu_(best_gpu_speed(type_, engine_.threads())),
        work_{.vertices = graph_.vertex_count(), .fetched_entries = fetched_entries} {}

  [[nodiscard]] MethodChoice choose(double search_seconds) {
    estimates_.push_back({Method::dijkstra, false, search_seconds});
    const double bytes = resident_entries(work_.vertices) * element_size(type_);
    if (search_seconds == infinity || bytes <= 0.9 * static_cast<double>(available_host_bytes())) {
      gather_all();
    }
    const CostEstimate chosen = best();
    return {chosen.method, chosen.on_gpu, chosen.method == Method::sparse ? plan_ : nullptr,
            reason()};
  }

 private:
  [[nodiscard]] std::string reason() const {
    if (method_ != Method::automatic) return {};
    std::vector<CostEstimate> estimates = estimates_;
    std::erase_if(estimates,
                  [](const CostEstimate& estimate) { return estimate.seconds == infinity; });
    std::ranges::stable_sort(estimates, {}, &CostEstimate::seconds);
    std::string text = "expected to take";
    const char* before = " ";
    for (const CostEstimate& estimate : estimates) {
      text += fmt::format(
          "{}{:.{}f} s by {}{}", before, estimate.seconds,
          std::clamp(1 - static_cast<int>(std::floor(std::log10(estimate.seconds + 1e-6))), 0, 6),
          to_string(estimate.method), estimate.on_gpu ? " on the GPU" : "");
      before = &estimate == estimates.data() ? ", against " : " and ";
    }
    return estimates.size() == 1 && estimates.front().method == Method::dijkstra ? no_room_reason
                                                                                 : text;
  }

  [[nodiscard]] CostEstimate best() const {
    return std::ranges::min(estimates_, {}, &CostEstimate::seconds);
  }

  [[nodiscard]] bool holds_matrix(const Speed& speed) const {
    return resident_entries(work_.vertices) <= speed.room;
  }

  void require_host_matrix() const {
    const auto n = static_cast<double>(work_.vertices);
    require_memory(fmt::format("a matrix of {} vertices", work_.vertices), "on the host",
                   n * n * element_size(numbers_.types().front()), available_host_bytes(),
                   alternatives_past_host());
  }

  void gather_all() {
    const Backend named = engine_.options().backend;
    const auto gpu_speed_there = [&] { return gpu_speed(engine_, engine_.device(named), type_); };
    const bool names_gpu = !engine_.may_use(engine_.host().info().backend);
    try {
      require_host_matrix();
    } catch (const MemoryError&) {
      if (!names_gpu || !holds_matrix(gpu_speed_there())) throw;
    }
    if (has_symmetric_arcs(graph_)) work_.symmetry = Symmetry::symmetric;
    if (graph_.data().matrix) work_.sent_entries = std::pow(work_.vertices, 2);

    if (names_gpu) {
      // An order that pays on the fastest GPU pays on any.
      if (is_worth_planning(best_gpu_)) {
        engine_.start_gpu();
        make_plan(true);
      }
      return gather(gpu_speed_there(), true);
    }
    const Speed cpu = cpu_speed(type_, engine_.threads());
    if (named == Backend::automatic && is_worth_planning(cpu)) start_gpu_if_it_may_pay(cpu);
    gather(cpu, false);
    if (named == Backend::automatic) gather_from_gpu();
  }

  [[nodiscard]] std::vector<CostEstimate> estimates_at(const Speed& speed, bool on_gpu) const {
    std::vector<CostEstimate> estimates;
    if (method_ != Method::sparse) {
      estimates.push_back({Method::dense, on_gpu, dense_seconds(speed, work_)});
    }
    if (plan_ && (holds_matrix(speed) || method_ == Method::sparse)) {
      estimates.push_back({Method::sparse, on_gpu, sparse_seconds(speed, work_, *plan_)});
    }
    return estimates;
  }

  [[nodiscard]] double hoped_seconds(const Speed& speed) {
    if (!border_) border_ = hoped_border(graph_);
    return hoped_sparse_seconds(speed, work_, *border_);
  }

  /// An order that proves useless may add under half to the time.
  [[nodiscard]] bool is_worth_planning(const Speed& speed) {
    if (method_ != Method::automatic) return method_ == Method::sparse;
    const double rival = std::min(best().seconds, dense_seconds(speed, work_));
    const double planning = planning_seconds(work_.vertices, graph_.data().weights.count);
    return work_.vertices > gpu_grain.pivot && holds_matrix(speed) && planning < 0.4 * rival &&
           planning + hoped_seconds(speed) < 0.8 * rival;
  }

  void make_plan(bool on_gpu) {
    const std::int64_t pivot = on_gpu ? gpu_pivot(work_.vertices) : cpu_grain.pivot;
    try {
      plan_ = std::make_shared<SparsePlan>(graph_, pivot, numbers_.job().monitor);
    } catch (const MemoryError&) {
      if (method_ == Method::sparse) throw;
    }
  }

  void gather(const Speed& speed, bool on_gpu) {
    if (!plan_ && is_worth_planning(speed)) make_plan(on_gpu);
    std::ranges::copy(estimates_at(speed, on_gpu), std::back_inserter(estimates_));
  }

  void start_gpu_if_it_may_pay(const Speed& cpu) {
    const double gain = std::min(hoped_seconds(cpu), best().seconds) - hoped_seconds(best_gpu_);
    if (gain > gpu_start_seconds) engine_.start_gpu();
  }

  void gather_from_gpu() {
    const std::vector<CostEstimate> hopes = estimates_at(best_gpu_, true);
    const double hope = std::ranges::min(hopes, {}, &CostEstimate::seconds).seconds;
    for (const BackendEntry& entry : engine_.registry().backends) {
      if (entry.role != BackendRole::gpu) continue;
      if (hope + gpu_delay_seconds(engine_, entry.backend) >= best().seconds) continue;
      try {
        Device& device = engine_.device(entry.backend);
        if (device.info().software) continue;
        return gather(gpu_speed(engine_, device, type_), true);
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
  Speed best_gpu_;
  Workload work_;
  std::optional<double> border_;
  std::shared_ptr<const SparsePlan> plan_;
  std::vector<CostEstimate> estimates_;
};

}  // namespace

MethodChoice choose_method(Numbers& numbers, Method method, double search_seconds,
                           double fetched_entries) {
  return MethodChooser(numbers, method, fetched_entries).choose(search_seconds);
}

}  // namespace runnel::detail::apsp
