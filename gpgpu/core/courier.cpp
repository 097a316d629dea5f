#include "core/courier.hpp"

#include <optional>
#include <utility>

namespace runnel::detail {

Courier::Courier(Device& device)
    : queue_(device.queue()),
      twin_(device.open_twin()),
      thread_([this](const std::stop_token& stop) { serve(stop); }) {}

void Courier::run_beside(const Errand& errand, const std::function<void()>& work) {
  queue_.hand_over();
  std::unique_lock lock(mutex_);
  errand_ = &errand;
  lock.unlock();
  changed_.notify_all();

  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  changed_.wait(lock, [&] { return errand_ == nullptr; });
  if (std::exception_ptr other = std::exchange(failure_, nullptr); !failure) failure = other;
  if (failure) std::rethrow_exception(failure);
}

void Courier::serve(const std::stop_token& stop) {
  std::optional<DeviceScope> scope;
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return errand_ != nullptr; })) {
    try {
      if (!scope) scope.emplace(*twin_);
      (*errand_)(twin_->queue());
      twin_->queue().hand_over();
    } catch (...) {
      failure_ = std::current_exception();
    }
    errand_ = nullptr;
    changed_.notify_all();
  }
}

}  // namespace runnel::detail
