#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/device.hpp"
#include "core/registry.hpp"
#include "core/task_thread.hpp"
#include "runnel/context.hpp"

namespace runnel::detail {

/// What a Context holds: a registry, and the devices and kernels opened from it so far.
class Engine : public std::enable_shared_from_this<Engine> {
 public:
  Engine(const ContextOptions& options, Registry registry, const LimitCaps& caps = {});
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  [[nodiscard]] const ContextOptions& options() const { return options_; }
  [[nodiscard]] const Registry& registry() const { return registry_; }
  [[nodiscard]] int threads() const;
  [[nodiscard]] const BackendEntry& entry(Backend backend) const;

  /// Opens the back end's device on first use, and anew once it is lost. Throws DeviceError with
  /// the reason if it cannot.
  Device& device(Backend backend);
  /// The host as a device, whichever back end and number the options name.
  Device& host();
  /// The one that an array lies on. Throws InputError if the options name another.
  Device& device_of(const Array& array);
  /// A buffer that may outlive its DeviceScope and the context, and keeps the engine alive.
  [[nodiscard]] std::shared_ptr<Buffer> allocate_shared(Device& device, Shape shape);
  /// Context::start_gpu.
  void start_gpu();
  /// Whether its device has been started, even if that is still going on.
  [[nodiscard]] bool is_open(Backend backend) const {
    return open_.contains(backend) || starting_.contains(backend);
  }
  /// Whether the options allow this back end.
  [[nodiscard]] bool may_use(Backend backend) const {
    return options_.backend == Backend::automatic || options_.backend == backend;
  }
  /// The bytes that a job may allocate on a current device; empty where nothing says.
  [[nodiscard]] std::optional<std::int64_t> room_on(Device& device) const;

  /// Whether whole numbers are better off in u16 than in i32, where a variant has both.
  [[nodiscard]] bool gains_by_u16(const Device& device) const;
  /// What the variant's device says of itself, or else what timing the variant once has shown.
  [[nodiscard]] double relaxation_rate(const Variant& variant, ElementType type);

  /// Builds a variant of this registry on first use, as the interface that its job declares.
  template <typename JobKernels>
  JobKernels& kernels(const Variant& variant, ElementType type) {
    return dynamic_cast<JobKernels&>(build(variant, type));
  }

  /// The stream::Runtime that this engine's streams and kernels share, while any of them lives.
  [[nodiscard]] std::weak_ptr<void>& stream_runtime() { return stream_runtime_; }

 private:
  struct OpenDevice {
    std::unique_ptr<Device> device;
    std::map<std::pair<const Variant*, ElementType>, std::unique_ptr<Kernels>> kernels;
    std::map<std::pair<const Variant*, ElementType>, double> timed_rates;
  };

  Kernels& build(const Variant& variant, ElementType type);

  ContextOptions options_;
  Registry registry_;
  LimitCaps caps_;
  std::unique_ptr<Device> host_;
  std::map<Backend, OpenDevice> open_;
  std::vector<OpenDevice> lost_;  ///< Streams and matchers may still refer to them.
  std::map<Backend, std::string> failures_;
  /// Null for a device that was passed over, because an earlier one had started.
  std::map<Backend, std::future<std::unique_ptr<Device>>> starting_;
  std::optional<TaskThread> starter_;
  std::weak_ptr<void> stream_runtime_;
};

}  // namespace runnel::detail
