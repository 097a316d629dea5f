// Products of 4 × 4 matrices in pairs. The twin of multiply_tuned in cuda/mat4/products.cu.
//
// A thread owns a row: it loads that row of A and of B, and stores that row of C. Each access of a
// warp is then 512 bytes in a run, just as in adding two arrays. The other three rows of B come
// from its neighbours, through shared memory.
//
// Unlike its twin, a thread does this for ROUNDS rows, a block's width apart, and starts all their
// loads before it needs any: on an H100 that is 3% faster with large buffers.
#include "mat4/compute/row.glsl"

shared vec4 staged_b[ROUNDS][block_threads];

void main() {
  int thread = int(gl_LocalInvocationID.x);
  int first_row = block_index() * ROUNDS * block_threads + thread;

  vec4 a[ROUNDS];
  vec4 own_b[ROUNDS];
  for (int i = 0; i < ROUNDS; ++i) {
    int row = min(first_row + i * block_threads, row_count - 1);
    a[i] = a_rows[(row & a_mask) * step_between_rows];
    own_b[i] = b_rows[(row & b_mask) * step_between_rows];
  }
  for (int i = 0; i < ROUNDS; ++i) staged_b[i][thread] = own_b[i];
  barrier();  // All four rows of a matrix of B are staged before any is read.

  int b = thread & ~3;
  for (int i = 0; i < ROUNDS; ++i) {
    int row = first_row + i * block_threads;
    vec4 c = product_row(a[i], staged_b[i][b], staged_b[i][b + 1], staged_b[i][b + 2],
                         staged_b[i][b + 3]);
    if (row < row_count) c_rows[row * step_between_rows] = c;
  }
}
