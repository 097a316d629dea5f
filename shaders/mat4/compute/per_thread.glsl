// Products of 4 × 4 matrices in pairs. The twin of multiply_per_thread in cuda/mat4/products.cu.
//
// A thread owns a matrix. Neighbouring threads are 64 bytes apart, so each access of a warp is
// spread over 16 cache lines and uses a quarter of each.
#include "mat4/compute/row.glsl"

void main() {
  int first_row = 4 * (block_index() * block_threads + int(gl_LocalInvocationID.x));
  if (first_row >= row_count) return;

  vec4 a[4];
  vec4 b[4];
  for (int i = 0; i < 4; ++i) {
    a[i] = a_rows[((first_row + i) & a_mask) * step_between_rows];
    b[i] = b_rows[((first_row + i) & b_mask) * step_between_rows];
  }
  for (int i = 0; i < 4; ++i) {
    c_rows[(first_row + i) * step_between_rows] = product_row(a[i], b[0], b[1], b[2], b[3]);
  }
}
