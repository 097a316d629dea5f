#include "core/transfer_queue.hpp"

#include <optional>
#include <utility>

namespace runnel::detail {

TransferQueue::TransferQueue(Device& device)
    : queue_(device.queue()),
      twin_(device.open_twin()),
      thread_([this](const std::stop_token& stop) { serve(stop); }) {}

void TransferQueue::run_beside(const Transfer& transfer, const std::function<void()>& work) {
  queue_.hand_over();
  std::unique_lock lock(mutex_);
  transfer_ = &transfer;
  lock.unlock();
  changed_.notify_all();

  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  changed_.wait(lock, [&] { return transfer_ == nullptr; });
  if (std::exception_ptr other = std::exchange(failure_, nullptr); !failure) failure = other;
  if (failure) std::rethrow_exception(failure);
}

void TransferQueue::serve(const std::stop_token& stop) {
  std::optional<DeviceScope> scope;
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return transfer_ != nullptr; })) {
    try {
      if (!scope) scope.emplace(*twin_);
      (*transfer_)(twin_->queue());
      twin_->queue().hand_over();
    } catch (...) {
      failure_ = std::current_exception();
    }
    transfer_ = nullptr;
    changed_.notify_all();
  }
}

}  // namespace runnel::detail
