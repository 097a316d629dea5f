#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "core/device.hpp"
#include "core/registry.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail {

/// Keeps the host one batch ahead of the device. The device never runs dry, yet no submission is
/// long enough to trip a watchdog, progress is true, and a stop takes effect soon. It times each
/// batch, and sizes the next by the rate that the kernels have shown.
class Pacer {
 public:
  Pacer(Device& device, Kernels& kernels, const Monitor& monitor, std::string_view stage,
        double total_work);

  /// The most work to queue between calls of advance().
  [[nodiscard]] std::int64_t batch_work() const;

  /// Notes work that has just been queued: `work` counts towards the total, and `cost` towards the
  /// batch. Throws Cancelled if a stop was requested.
  void advance(std::int64_t work, std::int64_t cost);

  /// Waits for all of the work.
  void finish();

 private:
  void learn(std::int64_t cost, double seconds);

  Queue& queue_;
  Kernels& kernels_;
  const Monitor& monitor_;
  std::string_view stage_;
  std::int64_t most_work_;
  double total_work_;
  double queued_work_ = 0;
  std::int64_t batch_cost_ = 0;
  /// The batch that the device is working on.
  std::int64_t running_cost_ = 0;
  std::unique_ptr<Event> running_start_;
  std::unique_ptr<Event> running_end_;
};

}  // namespace runnel::detail
