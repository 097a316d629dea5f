#include "core/pacer.hpp"

#include <algorithm>
#include <utility>

#include "core/progress.hpp"

namespace runnel::detail {

Pacer::Pacer(Device& device, const Monitor& monitor, std::string_view stage, double total_work)
    : queue_(device.queue()),
      monitor_(monitor),
      stage_(stage),
      batch_work_(device.batch_work()),
      total_work_(std::max(total_work, 1.0)) {
  report_progress(monitor_, stage_, 0);
}

void Pacer::advance(std::int64_t work, std::int64_t cost) {
  throw_if_stopped(monitor_);
  queued_work_ += static_cast<double>(work);
  batch_cost_ += cost;
  if (batch_cost_ < batch_work_ / 2) return;
  batch_cost_ = 0;
  if (const auto earlier = std::exchange(previous_batch_, queue_.record())) earlier->wait();
  report_progress(monitor_, stage_, std::min(queued_work_ / total_work_, 1.0));
}

void Pacer::finish() {
  queue_.record()->wait();
  report_progress(monitor_, stage_, 1);
}

}  // namespace runnel::detail
