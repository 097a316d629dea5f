#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/device.hpp"
#include "core/task_thread.hpp"

namespace runnel::detail {

/// Uploads and downloads a device's buffers while it computes, on a thread with a twin of it.
///
/// The one thread serves every transfer, since a GL driver takes long to move a context to another.
class TransferQueue {
 public:
  /// The device must have a twin.
  explicit TransferQueue(Device& device) : device_(device) {
    const DeviceScope scope(device);
    twin_ = device.open_twin();
  }
  TransferQueue(const TransferQueue&) = delete;
  TransferQueue& operator=(const TransferQueue&) = delete;
  ~TransferQueue() {
    thread_.run([this] { twin_scope_.reset(); });
  }

  /// Runs `transfer` on the twin's queue and `work` on this thread, and returns when both are done.
  /// They must not share a buffer that either writes. Throws what they throw.
  void run_beside(const std::function<void(Queue&)>& transfer, const std::function<void()>& work) {
    {
      const DeviceScope scope(device_);
      device_.queue().hand_over();
    }
    std::future<void> done = thread_.run([&] {
      if (!twin_scope_) twin_scope_.emplace(*twin_);
      transfer(twin_->queue());
      twin_->queue().hand_over();
    });
    try {
      work();
    } catch (...) {
      done.wait();
      throw;
    }
    done.get();
  }

 private:
  Device& device_;
  std::unique_ptr<Device> twin_;
  std::optional<DeviceScope> twin_scope_;
  TaskThread thread_;  ///< Last, so that it ends before the rest goes.
};

}  // namespace runnel::detail
