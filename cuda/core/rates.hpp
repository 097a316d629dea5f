// How fast each generation of NVIDIA's GPUs relaxes, in each type.
#pragma once

#include <algorithm>

#include "core/element_type.hpp"

namespace runnel::detail::cuda {

struct Hardware {
  int multiprocessors = 0;
  int capability = 0;     ///< Such as 90.
  int float64_ratio = 0;  ///< How many times faster float32 is: 2 on an H100, 64 on a GeForce.

  /// See Device::relaxation_rate.
  [[nodiscard]] constexpr double relaxation_rate(ElementType type) const {
    const double in_32_bits = 110e9 * multiprocessors;
    // Before Hopper, the add-min of two 16-bit entries is emulated, in four instructions an entry.
    if (type == ElementType::u16) return capability >= 90 ? in_32_bits * 2 : in_32_bits / 2;
    // An add and a comparison on the float64 units; where those are many, a third, as on an H200.
    if (type == ElementType::f64) return in_32_bits / std::max(float64_ratio, 3);
    return in_32_bits;
  }
};

}  // namespace runnel::detail::cuda
