#include "core/pacer.hpp"

#include <algorithm>
#include <utility>

#include "runnel/monitor.hpp"

namespace runnel::detail {
namespace {

/// Intel's driver resets a GPU that does not yield within 640 ms. A submission may hold two and a
/// half batches, and the rest is for a clock that slows down.
constexpr double batch_seconds = 0.1;

}  // namespace

Pacer::Pacer(Device& device, Kernels& kernels, const Monitor& monitor, std::string_view stage,
             double total_work)
    : queue_(device.queue()),
      kernels_(kernels),
      monitor_(monitor),
      stage_(stage),
      most_work_(device.batch_work()),
      total_work_(std::max(total_work, 1.0)) {
  report_progress(monitor_, stage_, 0);
}

std::int64_t Pacer::batch_work() const {
  return static_cast<std::int64_t>(
      std::min(kernels_.steps_a_second * batch_seconds, static_cast<double>(most_work_)));
}

void Pacer::advance(std::int64_t work, std::int64_t cost) {
  throw_if_stopped(monitor_);
  queued_work_ += static_cast<double>(work);
  batch_cost_ += cost;
  if (batch_cost_ < batch_work() / 2) return;
  std::unique_ptr<Event> end = queue_.record();
  if (running_end_) running_end_->wait();
  if (running_start_) learn(running_cost_, running_end_->seconds_since(*running_start_));
  running_start_ = std::exchange(running_end_, std::move(end));
  running_cost_ = std::exchange(batch_cost_, 0);
  report_progress(monitor_, stage_, std::min(queued_work_ / total_work_, 1.0));
}

/// A brief batch may have been all delays, so it shows only that the kernels are at least so fast.
void Pacer::learn(std::int64_t cost, double seconds) {
  if (seconds <= 0) return;
  const double rate = static_cast<double>(cost) / seconds;
  if (rate > kernels_.steps_a_second || seconds > batch_seconds) kernels_.steps_a_second = rate;
}

void Pacer::finish() {
  const std::unique_ptr<Event> end = queue_.record();
  end->wait();
  // A job of one or two batches has timed none yet, and the next would be cut as finely.
  if (running_start_) learn(running_cost_, running_end_->seconds_since(*running_start_));
  if (running_end_ && batch_cost_ > batch_work() / 8) {
    learn(batch_cost_, end->seconds_since(*running_end_));
  }
  report_progress(monitor_, stage_, 1);
}

}  // namespace runnel::detail
