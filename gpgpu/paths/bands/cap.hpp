#pragma once

#include <limits>

#include "core/element_type.hpp"

namespace runnel::detail::apsp {

/// The value that stands for "no path" in types of type T. It is finite, since GL 3.3 leaves
/// arithmetic on infinity undefined, and the sum of two of them does not overflow. No entry starts
/// above the cap and entries only fall, so kernels need no test for it.
template <typename T>
inline constexpr T cap = std::numeric_limits<T>::max() / 2;
template <>
inline constexpr float cap<float> = 0x1p126F;
template <>
inline constexpr double cap<double> = 0x1p1022;

[[nodiscard]] constexpr double cap_of(ElementType type) {
  return visit_type(type, [](auto zero) { return static_cast<double>(cap<decltype(zero)>); });
}

}  // namespace runnel::detail::apsp
