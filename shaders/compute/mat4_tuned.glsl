// Products of 4 × 4 matrices in pairs. The twin of multiply_tuned in cuda/mat4/products.cu.
//
// A thread owns a row: it loads that row of A and of B, and stores that row of C. Each access of a
// warp is then 512 bytes in a run, just as in adding two arrays. The other three rows of B come
// from its neighbours, through shared memory.
#include "compute/mat4_row.glsl"

shared vec4 staged_b[block_threads];

void main() {
  int thread = int(gl_LocalInvocationID.x);
  int row = block_index() * block_threads + thread;

  vec4 a = vec4(0);
  if (row < row_count) {
    a = a_rows[row & a_mask];
    staged_b[thread] = b_rows[row & b_mask];
  }
  barrier();  // All four rows of a matrix of B are staged before any is read.
  if (row < row_count) {
    int b = thread & ~3;
    c_rows[row] = product_row(a, staged_b[b], staged_b[b + 1], staged_b[b + 2], staged_b[b + 3]);
  }
}
