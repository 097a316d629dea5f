#include "core/placement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <optional>
#include <utility>

#include "runnel/error.hpp"

namespace runnel::detail {
namespace {

constexpr double gpu_call_seconds = 0.002;

std::string_view variant_name(const Demand& demand) {
  return demand.variant.empty() ? std::string_view(tuned_variant) : demand.variant;
}

[[noreturn]] void throw_no_such_variant(const Engine& engine, const Demand& demand) {
  const Backend backend = engine.options().backend;
  std::vector<std::string_view> names;
  std::string list;
  for (const Variant& variant : engine.registry().variants) {
    if (variant.job == demand.job && engine.may_use(variant.backend) &&
        std::ranges::find(names, variant.name) == names.end()) {
      list += (names.empty() ? "" : ", ") + variant.name;
      names.push_back(variant.name);
    }
  }
  throw UnsupportedError(fmt::format(
      "{} has no variant '{}'{}; it has {}", demand.job, variant_name(demand),
      backend == Backend::automatic ? "" : fmt::format(" on {}", to_string(backend)), list));
}

ElementType choose_type(const Variant& variant, const Demand& demand) {
  for (const ElementType type : demand.types) {
    if (variant.supports(type)) return type;
  }
  std::vector<Remedy> remedies{variant.is_tuned() ? Remedy{"backend", "auto"}
                                                  : Remedy{"variant", tuned_variant}};
  if (demand.types.front() == ElementType::f64) {
    remedies.insert(remedies.end(), demand.past_types.begin(), demand.past_types.end());
  }
  throw UnsupportedError(
      fmt::format("this job needs {}, which {} on {} lacks: {}", to_string(demand.types.front()),
                  variant.name, to_string(variant.backend), variant.type_limit),
      std::move(remedies));
}

Placement place_in(Engine& engine, const Variant& variant, const Demand& demand, ElementType type) {
  const std::string what = fmt::format("this job in {}", to_string(type));
  // Asking how much is free takes longer than a small job, so one that claims little does not.
  constexpr double surely_there = 1 << 16;
  if (demand.host_entries + demand.device_entries + demand.matrix_entries <= surely_there &&
      engine.options().memory_bytes == 0) {
    return {engine.device(variant.backend), variant, type};
  }
  double host_bytes = demand.host_entries * element_size(type);
  double device_bytes = demand.device_entries * element_size(type);
  if (host_bytes > 0) {
    require_memory(what, "on the host", host_bytes, available_host_bytes(), demand.past_host);
  }

  Device& device = engine.device(variant.backend);
  const DeviceScope scope(device);
  const double matrix_bytes = demand.matrix_entries * element_size(type);
  if (device.capabilities().runs_passes &&
      (demand.device_entries >= demand.matrix_entries ||
       demand.matrix_entries <= entries_with_room(engine, device, type))) {
    device_bytes = std::max(device_bytes, matrix_bytes);
  } else if (matrix_bytes > host_bytes) {
    host_bytes = matrix_bytes;
    require_memory(what, "on the host", host_bytes, available_host_bytes(), demand.past_host);
  }
  if (device.info().software) {
    constexpr double compiler_bytes = 48e6;  // What llvmpipe takes to build the kernels.
    require_memory(what, "on the host", host_bytes + device_bytes + compiler_bytes,
                   available_host_bytes(), demand.past_host);
  }
  if (const auto room = engine.room_on(device); room && !device.capabilities().is_host) {
    require_memory(what, "on " + device.info().name, device_bytes, *room, demand.past_device);
  }
  return {device, variant, type};
}

Placement place_on(Engine& engine, const Variant& variant, const Demand& demand) {
  const Placement narrowest = place_in(engine, variant, demand, choose_type(variant, demand));
  if (narrowest.type != ElementType::u16 || engine.gains_by_u16(narrowest.device) ||
      std::ranges::count(demand.types, ElementType::i32) == 0) {
    return narrowest;
  }
  try {
    return place_in(engine, variant, demand, ElementType::i32);
  } catch (const MemoryError&) {
    return narrowest;  // It is slower, but takes half the memory.
  }
}

/// Most GPUs have a small part of their arithmetic in float64, and some only emulate it.
bool is_slower_than_cpu(Engine& engine, const Placement& placement) {
  if (placement.device.info().software) return true;
  // The cpu is only device 0, so asking for another number asks for a GPU.
  return placement.type == ElementType::f64 && placement.variant.time_relaxations &&
         engine.options().device == 0 &&
         engine.relaxation_rate(placement.variant, ElementType::f64) <
             engine.host().relaxation_rate(ElementType::f64);
}

/// The variants that could take the job, in the order to try them.
std::vector<const Variant*> candidates(const Engine& engine, const Demand& demand) {
  std::vector<const Variant*> variants;
  for (const BackendEntry& entry : engine.registry().backends) {
    const Variant* variant =
        engine.registry().find(demand.job, entry.backend, variant_name(demand));
    if (variant != nullptr && engine.may_use(entry.backend) &&
        demand.backend.value_or(entry.backend) == entry.backend) {
      variants.push_back(variant);
    }
  }
  const double cpu_seconds = demand.cpu_seconds / engine.threads();
  std::ranges::stable_partition(variants, [&](const Variant* variant) {
    const BackendRole role = engine.entry(variant->backend).role;
    if (role != BackendRole::gpu) return role == BackendRole::host;
    return cpu_seconds > gpu_delay_seconds(engine, variant->backend);
  });
  return variants;
}

}  // namespace

double entries_with_room(const Engine& engine, Device& device, ElementType type) {
  if (device.capabilities().is_host) return std::numeric_limits<double>::infinity();
  // A device that does not say how much memory it has draws on the host's. The driver needs some.
  const std::optional<std::int64_t> reported = device.free_bytes();
  std::int64_t room = reported ? *reported : available_host_bytes();
  room -= std::min<std::int64_t>(room / 8, 512 << 20);
  if (const std::int64_t limit = engine.options().memory_bytes) room = std::min(room, limit);
  return static_cast<double>(room) / element_size(type);
}

double gpu_delay_seconds(const Engine& engine, Backend backend) {
  return engine.is_open(backend) ? gpu_call_seconds : gpu_start_seconds;
}

Placement place(Engine& engine, const Demand& demand) {
  const std::vector<const Variant*> variants = candidates(engine, demand);
  if (variants.empty()) {
    // A back end that was left out of the build has no variants, and its own reason to give.
    if (engine.options().backend != Backend::automatic) engine.device(engine.options().backend);
    throw_no_such_variant(engine, demand);
  }

  std::optional<Placement> last_resort;
  std::exception_ptr refusal;
  bool refusal_is_absence = true;
  for (const Variant* variant : variants) {
    // Of several refusals, one about the job says more than one about a missing device.
    try {
      const Placement placement = place_on(engine, *variant, demand);
      if (variants.size() == 1 || !is_slower_than_cpu(engine, placement)) return placement;
      if (!last_resort) last_resort.emplace(placement);
    } catch (const DeviceError&) {
      if (!refusal) refusal = std::current_exception();
    } catch (const Error&) {
      if (std::exchange(refusal_is_absence, false)) refusal = std::current_exception();
    }
  }
  if (last_resort) return *last_resort;
  std::rethrow_exception(refusal);
}

void describe(RunRecord& run, const Placement& placement) {
  run.device = placement.device.info();
  run.variant = placement.variant.name;
  run.type = to_string(placement.type);
  run.timer = placement.device.queue().timer();
}

}  // namespace runnel::detail
