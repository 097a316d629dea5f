#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "core/device.hpp"

namespace runnel::detail {

/// Uploads and downloads a device's buffers while it computes, on a thread with a twin of it.
///
/// The one thread serves every transfer, since a GL driver takes long to move a context to another.
class TransferQueue {
 public:
  using Transfer = std::function<void(Queue& queue)>;

  /// The device must have a twin, and be current.
  explicit TransferQueue(Device& device);

  /// Runs `transfer` on the twin's queue and `work` on this thread, and returns when both are done.
  /// They must not share a buffer that either writes. Throws what they throw.
  void run_beside(const Transfer& transfer, const std::function<void()>& work);

 private:
  void serve(const std::stop_token& stop);

  Queue& queue_;
  std::unique_ptr<Device> twin_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  const Transfer* transfer_ = nullptr;  ///< Null once it is done.
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace runnel::detail
