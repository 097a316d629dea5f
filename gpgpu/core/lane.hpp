// The number types that kernels compute in.
#pragma once

#include <cstdint>
#include <string_view>

namespace runnel::detail {

enum class Lane { u16, i32, f32, f64 };

[[nodiscard]] constexpr std::string_view to_string(Lane lane) {
  switch (lane) {
    case Lane::u16: return "u16";
    case Lane::i32: return "i32";
    case Lane::f32: return "f32";
    case Lane::f64: break;
  }
  return "f64";
}

/// Calls `visitor` with a zero of the lane's C++ type.
template <typename Visitor>
constexpr decltype(auto) visit_lane(Lane lane, Visitor&& visitor) {
  switch (lane) {
    case Lane::u16: return visitor(std::uint16_t{});
    case Lane::i32: return visitor(std::int32_t{});
    case Lane::f32: return visitor(float{});
    case Lane::f64: break;
  }
  return visitor(double{});
}

[[nodiscard]] constexpr int lane_bytes(Lane lane) {
  return visit_lane(lane, [](auto zero) { return static_cast<int>(sizeof zero); });
}

}  // namespace runnel::detail
