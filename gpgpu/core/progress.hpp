#pragma once

#include <string_view>

#include "runnel/error.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail {

inline void throw_if_stopped(const Monitor& monitor) {
  if (monitor.stop.stop_requested()) throw Cancelled();
}

/// Tells the monitor how far a stage has come, and throws Cancelled if it asks for a stop.
inline void report_progress(const Monitor& monitor, std::string_view stage, double fraction) {
  if (monitor.on_progress) monitor.on_progress(stage, fraction);
  throw_if_stopped(monitor);
}

}  // namespace runnel::detail
