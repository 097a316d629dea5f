// The rates were fitted to an H100, a Xeon with AVX-512 and an EPYC with AVX2.
#include "paths/cost_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "graph/dissection.hpp"
#include "graph/graph_data.hpp"
#include "paths/numbers/lane_choice.hpp"
#include "paths/tiles/streamed.hpp"

namespace runnel::detail::apsp {
namespace {

constexpr double reordered_a_core = 0.6e9;

/// Memory feeds only so many cores.
double memory_threads(int threads) {
  return std::min(threads, 8);
}

double handled_on_host(ElementType type, int threads) {
  constexpr double bytes_a_core = 2e9;
  constexpr double read_a_core = 0.7e9;
  return 1 / (element_size(type) / (bytes_a_core * memory_threads(threads)) +
              1 / (read_a_core * threads));
}

/// `relaxations` is the rate in 32 bits, and `bus_bytes` that of sending and of fetching. The other
/// types are taken to compare with those as they do on an H100.
Speed speed_over_a_bus(double relaxations, double bus_bytes, ElementType type, int threads) {
  const double entry_seconds =
      1 / handled_on_host(type, threads) + 2 * element_size(type) / bus_bytes;
  return {.relaxations = relaxations * (type == ElementType::u16   ? 2
                                        : type == ElementType::f64 ? 0.33
                                                                   : 1),
          .copied_entries = relaxations / 50,
          .launches = 200e3,
          .handled_entries = 1 / entry_seconds,
          .reordered_entries = reordered_a_core * threads,
          .gap = gpu_grain.gap,
          .bus_entries = bus_bytes / element_size(type)};
}

double seconds_for(const Speed& speed, std::int64_t vertices, const SparsePlan::Cost& cost) {
  const auto n = static_cast<double>(vertices);
  return n * n / speed.handled_entries + cost.relaxations / speed.relaxations +
         cost.copied_entries / speed.copied_entries + cost.launches / speed.launches;
}

/// The most junctions that a search meets at one depth. Each level separates the graph.
std::int64_t widest_level(const Graph& graph) {
  const Links links = links_of(graph.vertex_count(), arcs_of(graph));
  std::vector<bool> seen(graph.vertex_count());
  std::int64_t widest = 0;
  for (std::int32_t start = 0; start < graph.vertex_count(); ++start) {
    if (seen[start]) continue;
    seen[start] = true;
    for (std::vector<std::int32_t> level{start}; !level.empty();) {
      std::int64_t junctions = 0;
      for (const std::int32_t vertex : std::exchange(level, {})) {
        if (links.of(vertex).size() > 2) ++junctions;
        for (const std::int32_t other : links.of(vertex)) {
          if (!seen[other]) level.push_back(other);
          seen[other] = true;
        }
      }
      widest = std::max(widest, junctions);
    }
  }
  return widest;
}

double share_of(Symmetry symmetry) {
  return symmetry == Symmetry::symmetric ? 0.5 : 1;
}

}  // namespace

Speed cpu_speed(ElementType type, int threads) {
  return {.relaxations = threads / cpu_seconds_for(1, type),
          .copied_entries = 0.35e9 * memory_threads(threads),
          .launches = 1.6e6 / threads,
          .handled_entries = handled_on_host(type, threads),
          .reordered_entries = reordered_a_core * threads,
          .gap = cpu_grain.gap};
}

Speed gpu_speed(Engine& engine, Device& device, ElementType type) {
  const DeviceScope scope(device);
  const DeviceInfo& info = device.info();
  const Variant& tuned = *engine.registry().find("apsp", info.backend, tuned_variant);
  if (type == ElementType::u16 && !(tuned.supports(type) && engine.gains_by_u16(device)))
    type = ElementType::i32;

  Speed speed;
  if (const std::optional<double> stated = device.relaxation_rate(ElementType::i32)) {
    speed = speed_over_a_bus(*stated, 35e9, type, engine.threads());
    speed.relaxations = engine.relaxation_rate(tuned, type);
  } else if (info.software) {
    speed = speed_over_a_bus(0.5e9 * engine.threads(), 2e9, type, engine.threads());
  } else {
    // GL tells a GPU's class only by its memory. An integrated one is about as fast as its host.
    const bool large = info.memory_bytes >= std::int64_t{6} << 30;
    const double stage_share = info.backend == Backend::gl_fragment ? 0.05 : 1;
    speed = speed_over_a_bus((large ? 8e12 : 150e9) * stage_share, 12e9, type, engine.threads());
    speed.launches /= 7;
    if (type == ElementType::f64 && tuned.supports(type)) {
      speed.relaxations = engine.relaxation_rate(tuned, type);
    }
  }
  speed.room = entries_with_room(engine, device, type);
  return speed;
}

Speed best_gpu_speed(ElementType type, int threads) {
  return speed_over_a_bus(15e12, 35e9, type, threads);
}

double dense_seconds(const Speed& speed, std::int64_t vertices, Symmetry symmetry) {
  const auto n = static_cast<double>(vertices);
  const double relaxations = n * n * n * share_of(symmetry);
  const double resident = seconds_for(speed, vertices, {relaxations, 3 * n * n, n / 8});
  if (resident_entries(vertices) <= speed.room) return resident;

  // Each strip waits for a thread and for both queues, and the bus may be slower than the kernels.
  constexpr double launches_a_strip = 40;
  const StreamedCut cut = StreamedCut::fitted(vertices, speed.room, symmetry);
  const double strip_entries = relaxations / static_cast<double>(cut.tile);
  const double strips = strip_entries / static_cast<double>(cut.tile * cut.strip);
  return resident + strips * launches_a_strip / speed.launches +
         std::max(0.0, 3 * strip_entries / speed.bus_entries - relaxations / speed.relaxations);
}

double sparse_seconds(const Speed& speed, const SparsePlan& plan, Symmetry symmetry) {
  const std::int64_t n = std::ssize(plan.places());
  return seconds_for(speed, n, plan.cost(speed.gap, symmetry)) +
         static_cast<double>(n * n) / speed.reordered_entries;
}

double planning_seconds(std::int64_t vertices, std::int64_t arcs) {
  const double levels = std::log2(1 + static_cast<double>(vertices) / cpu_grain.pivot);
  return levels * (0.3e-6 * static_cast<double>(vertices) + 0.06e-6 * static_cast<double>(arcs));
}

double hoped_sparse_seconds(const Speed& speed, const Graph& graph, Symmetry symmetry) {
  const auto n = static_cast<double>(graph.vertex_count());
  const auto level = static_cast<double>(widest_level(graph));
  // The borders of roads are much narrower than a level. Those of a small world are not.
  const double border = std::max(32.0, level < n / 8 ? level / 8 : level);
  return seconds_for(speed, graph.vertex_count(),
                     {n * n * border * share_of(symmetry), n * n / 2, 0}) +
         n * n / speed.reordered_entries;
}

}  // namespace runnel::detail::apsp
