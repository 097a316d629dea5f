#pragma once

#include <functional>
#include <stop_token>
#include <string_view>

namespace runnel {

/// Watches long work and can stop it. Both members are optional.
struct Monitor {
  /// Called on the thread that started the work, with a stage such as "solving" and the share of
  /// that stage that is done, from 0 to 1.
  std::function<void(std::string_view stage, double fraction)> on_progress;
  /// Once a stop is requested, the work throws Cancelled at its next step.
  std::stop_token stop;
};

}  // namespace runnel
