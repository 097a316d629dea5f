// Decides which device, variant and types do a job.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/engine.hpp"
#include "core/host_memory.hpp"
#include "runnel/job.hpp"

namespace runnel::detail {

/// What a job needs. Memory is counted in entries, since their size depends on the type.
struct Demand {
  std::string_view job;
  std::string variant;             ///< Empty for the tuned one.
  std::vector<ElementType> types;  ///< Any of these will do, the first best.
  double cpu_seconds = 0;          ///< A rough time on one core.
  double host_entries = 0;
  double device_entries = 0;  ///< On a device that cannot work in host memory.
  /// All that it computes on. The host holds it, unless a device that runs passes has the room.
  double matrix_entries = 0;
  std::optional<Backend> backend;  ///< Where its operands lie, if they are on a device.
  Alternatives past_host;
  Alternatives past_device;
  std::vector<Remedy> past_types;  ///< Ways to do without f64, where a variant has none.
};

struct Placement {
  Device& device;
  const Variant& variant;
  ElementType type;
};

/// A back end that the engine names takes the job, or this throws the reason why it cannot. With
/// Backend::automatic, the first that can takes it; but a GPU is not started for a job that the CPU
/// would finish sooner, and a software renderer comes last, as does a GPU whose float64 is slower
/// than the CPU's. A device that emulates u16 gets i32, if that fits.
[[nodiscard]] Placement place(Engine& engine, const Demand& demand);

/// How many entries of this type a job may put on a current device; infinity on the host.
[[nodiscard]] double entries_with_room(const Engine& engine, Device& device, ElementType type);

inline constexpr double gpu_start_seconds = 0.4;

/// What a GPU costs before it gains anything: starting its driver and building kernels, or, once it
/// is open, a round trip.
[[nodiscard]] double gpu_delay_seconds(const Engine& engine, Backend backend);

/// Notes in a job's record where and how it ran.
void describe(RunRecord& run, const Placement& placement);

}  // namespace runnel::detail
