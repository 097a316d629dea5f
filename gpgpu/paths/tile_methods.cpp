#include "paths/tile_methods.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <new>
#include <vector>

#include "core/host_memory.hpp"
#include "core/placement.hpp"
#include "core/stopwatch.hpp"
#include "graph/graph_data.hpp"
#include "graph/terminals.hpp"
#include "paths/cost_model.hpp"
#include "paths/numbers/lane_choice.hpp"
#include "paths/numbers/potentials.hpp"
#include "paths/outputs/asked_distances.hpp"
#include "paths/shortest_paths.hpp"
#include "paths/tiles/streamed.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::apsp {
namespace {

constexpr const char* no_room_reason = "the matrix does not fit in memory";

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
/// pay.
class MethodChooser {
 public:
  MethodChooser(Engine& engine, const Graph& graph, const JobOptions& job, Method method)
      : engine_(engine),
        graph_(graph),
        job_(job),
        method_(method),
        type_(likely_type(graph.data(), job.precision)) {}

  [[nodiscard]] CostEstimate choose(double search_seconds) {
    estimates_.push_back({Method::dijkstra, false, search_seconds});
    const auto n = static_cast<double>(graph_.vertex_count());
    const double bytes = resident_entries(graph_.vertex_count()) * element_size(type_);
    const std::int64_t room = available_host_bytes();
    if (search_seconds < infinity && bytes > 0.9 * static_cast<double>(room)) {
      return best();
    }
    const ElementType narrowest = allowed_types(graph_.data().weights, n, job_.precision).front();
    require_host_matrix(graph_.vertex_count(), narrowest);
    if (has_symmetric_arcs(graph_)) symmetry_ = Symmetry::symmetric;

    const Backend named = engine_.options().backend;
    if (named != Backend::automatic && named != Backend::cpu) {
      gather(gpu_speed(engine_, engine_.device(named), type_), true, gpu_grain);
      return best();
    }
    gather(cpu_speed(type_, engine_.threads()), false, cpu_grain);
    if (named == Backend::automatic) gather_from_gpu();
    return best();
  }

  [[nodiscard]] const std::optional<SparsePlan>& plan() const { return plan_; }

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

 private:
  [[nodiscard]] CostEstimate best() const {
    return std::ranges::min(estimates_, {}, &CostEstimate::seconds);
  }

  [[nodiscard]] bool holds_matrix(const Speed& speed) const {
    return resident_entries(graph_.vertex_count()) <= speed.room;
  }

  [[nodiscard]] std::vector<CostEstimate> estimates_at(const Speed& speed, bool on_gpu) const {
    std::vector<CostEstimate> estimates;
    if (method_ != Method::sparse) {
      estimates.push_back(
          {Method::dense, on_gpu, dense_seconds(speed, graph_.vertex_count(), symmetry_)});
    }
    if (plan_ && (holds_matrix(speed) || method_ == Method::sparse)) {
      estimates.push_back({Method::sparse, on_gpu, sparse_seconds(speed, *plan_, symmetry_)});
    }
    return estimates;
  }

  /// An order that proves useless may add under half to the time.
  [[nodiscard]] bool is_worth_planning(const Speed& speed) const {
    if (method_ != Method::automatic) return method_ == Method::sparse;
    const std::int64_t n = graph_.vertex_count();
    const double rival = std::min(best().seconds, dense_seconds(speed, n, symmetry_));
    const double planning = planning_seconds(n, graph_.data().weights.count);
    return n > gpu_grain.pivot && holds_matrix(speed) && planning < 0.4 * rival &&
           planning + hoped_sparse_seconds(speed, graph_, symmetry_) < 0.8 * rival;
  }

  void gather(const Speed& speed, bool on_gpu, const Grain& grain) {
    try {
      if (!plan_ && is_worth_planning(speed)) plan_.emplace(graph_, grain.pivot, job_.monitor);
    } catch (const MemoryError&) {
      if (method_ == Method::sparse) throw;
    }
    std::ranges::copy(estimates_at(speed, on_gpu), std::back_inserter(estimates_));
  }

  void gather_from_gpu() {
    const std::vector<CostEstimate> hopes =
        estimates_at(best_gpu_speed(type_, engine_.threads()), true);
    const double hope = std::ranges::min(hopes, {}, &CostEstimate::seconds).seconds;
    for (const Backend backend : {Backend::cuda, Backend::gl_compute}) {
      if (hope + gpu_delay_seconds(engine_, backend) >= best().seconds) continue;
      try {
        Device& device = engine_.device(backend);
        if (device.info().software) continue;
        return gather(gpu_speed(engine_, device, type_), true, gpu_grain);
      } catch (const DeviceError&) {
        continue;  // This machine has no such device.
      } catch (const MemoryError&) {
        continue;  // Other work has filled it.
      }
    }
  }

  Engine& engine_;
  const Graph& graph_;
  const JobOptions& job_;
  Method method_;
  ElementType type_;
  Symmetry symmetry_ = Symmetry::none;
  std::optional<SparsePlan> plan_;
  std::vector<CostEstimate> estimates_;
};

TileAnswer solve_by_best_bid(Engine& engine, const Graph& graph, const JobOptions& job,
                             const PathOptions& paths, double search_seconds) {
  const Stopwatch watch;
  const Graph split = split_terminals(graph);
  // The rungs of the ladder are there to be compared on the dense method.
  const bool is_rung = !job.variant.empty() && job.variant != tuned_variant;
  const Method method = paths.method == Method::automatic && is_rung ? Method::dense : paths.method;
  MethodChooser chooser(engine, split, job, method);
  const CostEstimate chosen =
      chooser.choose(method == Method::automatic ? search_seconds : infinity);
  if (chosen.method == Method::dijkstra) return {.reason = chooser.reason()};

  const SparsePlan* plan = chosen.method == Method::sparse ? &*chooser.plan() : nullptr;
  // A negative cycle is named while the vertices still have their own numbers and labels.
  if (plan != nullptr) std::ignore = find_potentials(split, job.monitor);
  const double choosing_seconds = watch.seconds();

  const auto solve_by_plan = [&] {
    return solve(engine, plan != nullptr ? plan->ordered_graph() : split, job, nullptr,
                 {.plan = plan, .cpu_seconds = chosen.on_gpu ? infinity : 0});
  };
  std::string reason = chooser.reason();
  ShortestPaths solved;
  try {
    solved = solve_by_plan();
  } catch (const MemoryError&) {
    // The type proved wider than expected, and only the dense method can stream its matrix.
    if (plan == nullptr || method != Method::automatic || !chosen.on_gpu) throw;
    plan = nullptr;
    solved = solve_by_plan();
    reason = "the sparse method's matrix does not fit on the device";
  }
  solved.distances =
      asked_distances(solved.distances, graph,
                      plan != nullptr ? plan->places() : std::span<const std::int32_t>(), paths);
  solved.run.seconds.setup += choosing_seconds;
  solved.run.method_reason = reason;
  return {std::move(solved), reason};
}

}  // namespace

TileAnswer solve_by_tiles(Engine& engine, const Graph& graph, const JobOptions& job,
                          const PathOptions& paths, double search_seconds) {
  // The type may prove wider than expected, and a driver may take the room that there was.
  const bool can_search = paths.method == Method::automatic && search_seconds < infinity;
  try {
    return solve_by_best_bid(engine, graph, job, paths, search_seconds);
  } catch (const MemoryError&) {
    if (!can_search) throw;
  } catch (const std::bad_alloc&) {
    if (!can_search) throw;
  }
  return {.reason = no_room_reason};
}

}  // namespace runnel::detail::apsp
