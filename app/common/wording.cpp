#include "common/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/bytes/text.hpp"

namespace runnel::common {

std::string alternatives(std::span<const std::string> words) {
  if (words.size() < 2) return words.empty() ? "" : words.front();
  return fmt::format("{} or {}", fmt::join(words.first(words.size() - 1), ", "), words.back());
}

std::string grouped(std::int64_t count) {
  return fmt::format("{}", fmt::group_digits(count));
}

std::string counted(std::int64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", grouped(count), count == 1 ? one : many);
}

std::string shortest_digits(double value, bool is_float64) {
  // Above this every double is whole, and its last digits mean nothing.
  constexpr double exact_limit = 0x1p53;
  if (std::abs(value) <= exact_limit && value == std::trunc(value)) {
    return std::to_string(static_cast<std::int64_t>(value));
  }
  return is_float64 ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
}

std::string duration(double seconds) {
  if (seconds < 0.01) return fmt::format("{:.2f} ms", 1000 * seconds);
  if (seconds < 1) return fmt::format("{:.0f} ms", 1000 * seconds);
  return fmt::format("{:.2f} s", seconds);
}

std::string rough_duration(double seconds) {
  const auto whole = static_cast<std::int64_t>(std::ceil(std::min(seconds, 1e9)));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

std::string device_title(const DeviceInfo& device) {
  return device.software ? device.name + ", a software renderer" : device.name;
}

std::string printable(std::string_view text) {
  return detail::io::escape_controls(text);
}

}  // namespace runnel::common
