// The list of back ends and variants that jobs, verification, benchmarks and front ends all share.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/device.hpp"
#include "core/element_type.hpp"

namespace runnel::detail {

/// Each job derives from this the interface that it asks of a back end.
class Kernels {
 public:
  Kernels() = default;
  Kernels(const Kernels&) = delete;
  Kernels& operator=(const Kernels&) = delete;
  virtual ~Kernels() = default;

  /// The steps of Device::batch_work that they do in a second, which a Pacer keeps up to date. It
  /// starts at the rate of the slowest there is: float64 that an integrated GPU emulates.
  double steps_a_second = 1e9;
};

/// The name of each back end's default variant.
inline constexpr const char* tuned_variant = "tuned";

/// One named way to do a job on a back end.
struct Variant {
  std::string job;  ///< Such as "apsp" or "mat4".
  Backend backend = Backend::cpu;
  std::string name;
  std::string summary;
  std::vector<ElementType> types;
  std::string type_limit;  ///< Why it has no other types; empty if it has them all.
  std::function<std::unique_ptr<Kernels>(Device&, ElementType)> build;
  bool stands_for_tuned = false;  ///< Makes it the default, even under a name of its own.
  /// Times its kernels, for Engine::relaxation_rate. Null for jobs without relaxations.
  std::function<double(Device&, Kernels&, ElementType)> time_relaxations;
  bool uses_matrix_units = false;  ///< They do many multiply-adds at once, so no ceiling bounds it.

  /// Whether it is its back end's default for the job.
  [[nodiscard]] bool is_tuned() const { return stands_for_tuned || name == tuned_variant; }
  [[nodiscard]] bool answers_to(std::string_view wanted) const {
    return wanted == tuned_variant ? is_tuned() : wanted == name;
  }
  [[nodiscard]] bool supports(ElementType type) const {
    return std::ranges::count(types, type) > 0;
  }
};

/// What `automatic` knows of a back end before it has started one of its devices.
enum class BackendRole {
  host,
  gpu,
  last_resort,  ///< It reaches a small part of a GPU's arithmetic, and seldom beats the host.
};

struct BackendEntry {
  Backend backend = Backend::cpu;
  /// Both throw DeviceError, with the reason, when there is no device to give.
  std::function<std::vector<DeviceInfo>()> list_devices;
  std::function<std::unique_ptr<Device>(const DeviceRequest&)> open;
  BackendRole role = BackendRole::gpu;
  /// Compiles and runs users' kernels. Throws DeviceError if it has no compiler.
  std::function<std::unique_ptr<Kernels>(Device&)> build_stream_kernels;
};

struct Registry {
  std::vector<BackendEntry> backends;  ///< In the order that `automatic` tries them.
  std::vector<Variant> variants;       ///< Within a job and back end, simplest first.

  /// Null if there is none.
  [[nodiscard]] const Variant* find(std::string_view job, Backend backend,
                                    std::string_view name) const {
    const auto found = std::ranges::find_if(variants, [&](const Variant& variant) {
      return variant.job == job && variant.backend == backend && variant.answers_to(name);
    });
    return found == variants.end() ? nullptr : &*found;
  }
};

/// All that this build holds. Defined in gpgpu/backends.cpp.
[[nodiscard]] Registry builtin_registry();

}  // namespace runnel::detail
