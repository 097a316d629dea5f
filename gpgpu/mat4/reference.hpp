// The plain reference for 4 × 4 products: GLM's own operator, in float64.
#pragma once

#include <string>

#include "mat4/product_kernels.hpp"

namespace runnel::detail::mat4::reference {

/// An entry may be off by this share of the sum of its four terms' magnitudes. In float32 each term
/// is rounded at most four times, by 2⁻²⁴ each; the rest is room for second-order error.
inline constexpr double tolerance = 5 * 0x1p-24;

/// Checks every entry of `products.c`, and describes the first that is wrong. Empty if there is
/// none. The factors must be finite, and NaN never passes.
[[nodiscard]] std::string first_difference(const Products& products, int threads);

}  // namespace runnel::detail::mat4::reference
