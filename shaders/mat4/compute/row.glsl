// What both 4 × 4 kernels share. Their twins are in cuda/mat4/products.cu.
#include "core/compute/block_index.glsl"

const int block_threads = BLOCK_THREADS;
layout(local_size_x = BLOCK_THREADS) in;

// Matrices as a run of rows, four to each.
// clang-format off
layout(std430, binding = 0) readonly buffer A { vec4 a_rows[]; };
layout(std430, binding = 1) readonly buffer B { vec4 b_rows[]; };
layout(std430, binding = 2) writeonly buffer C { vec4 c_rows[]; };
// clang-format on
uniform int a_mask;  // See mat4::Factor::row_mask.
uniform int b_mask;
uniform int row_count;
uniform int step_between_rows;

// One row of a product, from that row of A and the four rows of B.
vec4 product_row(vec4 a, vec4 b0, vec4 b1, vec4 b2, vec4 b3) {
#if PRETRANSPOSED
  return vec4(dot(a, b0), dot(a, b1), dot(a, b2), dot(a, b3));
#else
  return a.x * b0 + a.y * b1 + a.z * b2 + a.w * b3;
#endif
}
