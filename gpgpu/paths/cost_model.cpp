// The rates were fitted to an H100, a Xeon with AVX-512 and an EPYC with AVX2.
#include "paths/cost_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/placement.hpp"
#include "paths/estimate.hpp"
#include "paths/numbers/types.hpp"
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

/// The other types are taken to compare with 32 bits as they do on an H100.
Speed speed_over_a_bus(const Capabilities& able, ElementType type, int threads) {
  const double bus_entries = able.bus_bytes / element_size(type);
  const double crossing = 1 / (1 / handled_on_host(type, threads) + 1 / bus_entries);
  const double share = type == ElementType::u16 ? 2 : (type == ElementType::f64 ? 0.33 : 1);
  return {
      .relaxations = able.relaxations * share,
      .copied_entries = able.relaxations / 50,
      .launches = able.launches,
      .handled_entries = able.runs_passes ? able.relaxations / 150 : crossing,
      .crossing_entries = able.runs_passes ? crossing : bus_entries,
      .reordered_entries = able.runs_passes ? able.relaxations / 150 : reordered_a_core * threads,
      .gap = gpu_grain.gap,
      .bus_entries = bus_entries,
      .lane_arcs = able.runs_passes ? able.relaxations / (type == ElementType::f64 ? 30 : 10) : 0};
}

double seconds_for(const Speed& speed, const Workload& work, const SparsePlan::Cost& cost) {
  const auto n = static_cast<double>(work.vertices);
  return n * n / speed.handled_entries +
         (work.sent_entries + work.fetched_entries) / speed.crossing_entries +
         cost.relaxations / speed.relaxations + cost.copied_entries / speed.copied_entries +
         cost.launches / speed.launches;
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
          .gap = cpu_grain.gap,
          .lane_arcs = std::pow(threads, 0.8) * (type == ElementType::f64 ? 11e9 : 28e9)};
}

Speed gpu_speed(Engine& engine, Device& device, ElementType type) {
  const DeviceScope scope(device);
  const DeviceInfo& info = device.info();
  const Variant& tuned = *engine.registry().find("apsp", info.backend, tuned_variant);
  if (type == ElementType::u16 && !(tuned.supports(type) && engine.gains_by_u16(device)))
    type = ElementType::i32;

  const Capabilities able = device.capabilities();
  Speed speed = speed_over_a_bus(able, type, engine.threads());
  // Where a device cannot state its rates, float64 is too different from GPU to GPU to guess.
  if (device.relaxation_rate(ElementType::i32) ||
      (type == ElementType::f64 && tuned.supports(type) && !info.software)) {
    speed.relaxations = engine.relaxation_rate(tuned, type);
  }
  speed.lane_arcs = std::min(speed.lane_arcs, speed.relaxations / 3);
  speed.room = entries_with_room(engine, device, type);
  return speed;
}

Speed best_gpu_speed(ElementType type, int threads) {
  return speed_over_a_bus({.runs_passes = true, .relaxations = 15e12}, type, threads);
}

double dense_seconds(const Speed& speed, const Workload& work) {
  const auto [vertices, symmetry] = std::pair(work.vertices, work.symmetry);
  const auto n = static_cast<double>(vertices);
  const double relaxations = n * n * n * share_of(symmetry);
  const double resident = seconds_for(speed, work, {relaxations, 3 * n * n, n / 8});
  if (resident_entries(vertices) <= speed.room) return resident;

  // Each strip waits for a thread and for both queues, and the bus may be slower than the kernels.
  constexpr double launches_a_strip = 40;
  const StreamedCut cut = StreamedCut::fitted(vertices, speed.room, symmetry);
  const double strip_entries = relaxations / static_cast<double>(cut.tile);
  const double strips = strip_entries / static_cast<double>(cut.tile * cut.strip);
  return resident + n * n / speed.crossing_entries + strips * launches_a_strip / speed.launches +
         std::max(0.0, 3 * strip_entries / speed.bus_entries - relaxations / speed.relaxations);
}

double sparse_seconds(const Speed& speed, const Workload& work, const SparsePlan& plan) {
  return seconds_for(speed, work, plan.cost(speed.gap, work.symmetry)) +
         work.fetched_entries / speed.reordered_entries;
}

double slowdown_of(std::string_view variant, Device* device) {
  const bool is_tuned = variant.empty() || variant == tuned_variant;
  // A software renderer takes longer over a compute shader's barriers than over its arithmetic.
  if (device != nullptr && device->info().software)
    return device->capabilities().runs_passes || !is_tuned ? 3 : 1;
  if (is_tuned) return 1;
  return variant == "per-pivot" ? 20 : 3;
}

double product_seconds(Context& context, std::string_view job, const std::string& variant,
                       double multiply_adds) {
  Engine& engine = context.engine();
  const double on_a_core = cpu_seconds_for(multiply_adds, ElementType::f32);
  Device& device =
      place(engine, {job, variant, {ElementType::f32, ElementType::i32}, on_a_core}).device;
  const Capabilities able = device.capabilities();
  return slowdown_of(variant, &device) *
         (able.is_host ? on_a_core / engine.threads() : multiply_adds / able.relaxations);
}

}  // namespace runnel::detail::apsp
