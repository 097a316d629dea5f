#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "core/device.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail {

/// Keeps the host one batch ahead of the device. The device never runs dry, yet no submission is
/// long enough to trip a watchdog, progress is true, and a stop takes effect soon.
class Pacer {
 public:
  Pacer(Device& device, const Monitor& monitor, std::string_view stage, double total_work);

  /// The most work to queue between calls of advance().
  [[nodiscard]] std::int64_t batch_work() const { return batch_work_; }

  /// Notes work that has just been queued: `work` counts towards the total, and `cost` towards the
  /// batch. Throws Cancelled if a stop was requested.
  void advance(std::int64_t work, std::int64_t cost);

  /// Waits for all of the work.
  void finish();

 private:
  Queue& queue_;
  const Monitor& monitor_;
  std::string_view stage_;
  std::int64_t batch_work_;
  double total_work_;
  double queued_work_ = 0;
  std::int64_t batch_cost_ = 0;
  std::unique_ptr<Event> previous_batch_;
};

}  // namespace runnel::detail
