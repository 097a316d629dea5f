#pragma once

#include <functional>
#include <stop_token>
#include <string_view>

#include "runnel/error.hpp"

namespace runnel {

/// Watches long work and can stop it. Both members are optional.
struct Monitor {
  /// Called on the thread that started the work, with a stage such as "solving" and the share of
  /// that stage that is done, from 0 to 1.
  std::function<void(std::string_view stage, double fraction)> on_progress;
  /// Once a stop is requested, the work throws Cancelled at its next step.
  std::stop_token stop;
};

/// For a program that hears of an interruption only when it asks, and on one thread, as Python
/// does.
class StopPoller {
 public:
  virtual ~StopPoller() = default;
  /// Called at each step of that thread's work, and may request a stop.
  virtual void poll() = 0;
};
inline thread_local StopPoller* stop_poller = nullptr;

inline void throw_if_stopped(const Monitor& monitor) {
  if (stop_poller != nullptr) stop_poller->poll();
  if (monitor.stop.stop_requested()) throw Cancelled();
}

/// Tells the monitor how far a stage has come, and throws Cancelled if it asks for a stop.
inline void report_progress(const Monitor& monitor, std::string_view stage, double fraction) {
  if (monitor.on_progress) monitor.on_progress(stage, fraction);
  throw_if_stopped(monitor);
}

}  // namespace runnel
