// What both 4 × 4 kernels share. The twin of shaders/mat4/compute/row.glsl.
#pragma once

#include <cstdint>

#include "runnel/mat4.hpp"

namespace runnel::detail::cuda {

/// Matrices as a run of rows, four to each.
struct ProductRows {
  const float4* a_rows;
  const float4* b_rows;
  float4* c_rows;
  std::int64_t a_mask;  ///< See mat4::Factor::row_mask.
  std::int64_t b_mask;
  std::int64_t row_count;
};

__device__ inline float dot(float4 left, float4 right) {
  return left.x * right.x + left.y * right.y + left.z * right.z + left.w * right.w;
}

/// One row of a product, from that row of A and the four rows of B.
template <Mat4Form Form>
__device__ float4 product_row(float4 a, float4 b0, float4 b1, float4 b2, float4 b3) {
  if constexpr (Form == Mat4Form::pretransposed) {
    return {dot(a, b0), dot(a, b1), dot(a, b2), dot(a, b3)};
  } else {
    return {dot(a, {b0.x, b1.x, b2.x, b3.x}), dot(a, {b0.y, b1.y, b2.y, b3.y}),
            dot(a, {b0.z, b1.z, b2.z, b3.z}), dot(a, {b0.w, b1.w, b2.w, b3.w})};
  }
}

}  // namespace runnel::detail::cuda
