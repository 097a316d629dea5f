#pragma once

#include <chrono>

#include "core/device.hpp"

namespace runnel::detail {

/// An event for a queue whose work is all done by the time it is recorded.
class WallClockEvent final : public Event {
 public:
  void wait() override {}

  double seconds_since(Event& earlier) override {
    return std::chrono::duration<double>(time_ - static_cast<WallClockEvent&>(earlier).time_)
        .count();
  }

 private:
  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

}  // namespace runnel::detail
