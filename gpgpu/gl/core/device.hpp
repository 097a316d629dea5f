// What the two GL back ends have in common.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/device.hpp"
#include "gl/core/context.hpp"

namespace runnel::detail::gl {

/// A GL device owns its context, and is its own queue: GL has just the one. Its objects are made
/// and used in a DeviceScope, and a derived class makes the context current to destroy them.
class GlDevice : public Device, public Queue {
 public:
  GlDevice(std::unique_ptr<GlContext> context, Backend backend, const DeviceRequest& request);

  [[nodiscard]] const Api& api() const { return context_->api(); }
  [[nodiscard]] const DeviceRequest& request() const { return request_; }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  /// GL says little of a GPU's class, but only large ones report gigabytes of their own memory.
  [[nodiscard]] bool is_large() const { return info_.memory_bytes >= std::int64_t{6} << 30; }
  [[nodiscard]] bool has_extension(std::string_view name) const;
  [[nodiscard]] Capabilities capabilities() const override;
  Queue& queue() override { return *this; }
  std::unique_ptr<Buffer> borrow(void* data, Shape shape, std::int64_t pitch) override;
  std::optional<std::int64_t> free_bytes() override;
  [[nodiscard]] bool is_lost() const override { return api().was_reset; }

  std::unique_ptr<Event> record() override;
  void hand_over() override;
  [[nodiscard]] std::string_view timer() const override;

 protected:
  /// Device::open_twin for a derived class.
  template <typename Derived>
  [[nodiscard]] std::unique_ptr<Device> twin() const {
    return std::make_unique<Derived>(context_->share(Derived::version), request_.for_twin());
  }

  /// Reads a limit from the driver, lowers it to `cap`, and lists it in info() under `name`.
  std::int64_t query_limit(const char* name, GLenum which, std::int64_t cap = LimitCaps::none);

  /// Device::batch_work, given the figure for a real GPU.
  [[nodiscard]] std::int64_t batch_work_for(std::int64_t on_a_gpu) const;

 private:
  void enter() override { context_->acquire(); }
  void leave() noexcept override { context_->release(); }

  std::unique_ptr<GlContext> context_;
  DeviceRequest request_;
  DeviceInfo info_;
  bool reports_nvidia_memory_ = false;
  bool reports_amd_memory_ = false;
};

}  // namespace runnel::detail::gl
