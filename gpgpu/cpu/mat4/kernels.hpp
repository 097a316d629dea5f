// The 4 × 4 products of the cpu back end, which works in the caller's memory.
#pragma once

#include <memory>

#include "mat4/product_kernels.hpp"

namespace runnel::detail::cpu {

[[nodiscard]] std::unique_ptr<Kernels> build_mat4_plain(Device& device);
[[nodiscard]] std::unique_ptr<Kernels> build_mat4_tuned(Device& device);

/// Each computes all of the products on the calling thread.
void multiply_plain(const mat4::Products& products);
void multiply_tuned(const mat4::Products& products);

/// Floats from one matrix of a factor to the next.
[[nodiscard]] inline std::int64_t step_of(std::span<const float> factor) {
  return mat4::is_single(factor) ? 0 : mat4::matrix_floats;
}

}  // namespace runnel::detail::cpu
