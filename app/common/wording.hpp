// Numbers, times and lists as people read them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "runnel/context.hpp"

namespace runnel::common {

/// "a, b or c".
[[nodiscard]] std::string alternatives(std::span<const std::string> words);

/// "1,234,567".
[[nodiscard]] std::string grouped(std::int64_t count);
/// "1 vertex" or "3,353 vertices".
[[nodiscard]] std::string counted(std::int64_t count, std::string_view one, std::string_view many);

/// A whole number in full, and any other in the fewest digits that read back the same.
[[nodiscard]] std::string shortest_digits(double value, bool is_float64 = true);

/// A measured time: "0.42 ms", "310 ms" or "9.80 s".
[[nodiscard]] std::string duration(double seconds);
/// An estimated time: "8 s", "3 min 20 s" or "2 h 5 min".
[[nodiscard]] std::string rough_duration(double seconds);

/// The device's name, with a note if it is a software renderer.
[[nodiscard]] std::string device_title(const DeviceInfo& device);

/// A user's text, with the control characters that a terminal would act on shown as "\x1b".
[[nodiscard]] std::string printable(std::string_view text);

}  // namespace runnel::common
