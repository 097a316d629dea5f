// Copies a rectangle, transposed or not. The twin of cuda/core/copy.cu.
//
// A block owns a 32 × 32 square of the source. To transpose, it passes the square through shared
// memory, so that both its reads and its writes run along rows.
#include "core/compute/block_index.glsl"
#include "core/compute/matrix_ref.glsl"

#if ENTRY_BYTES == 8
#define Entry uvec2
#else
#define Entry uint
#endif

const int side = 32;
const int block_rows = 8;
layout(local_size_x = 32, local_size_y = 8) in;

uniform MatrixRef to;
uniform MatrixRef from;
// clang-format off
layout(std430, binding = 0) writeonly buffer To { Entry to_entries[]; };
layout(std430, binding = 1) readonly buffer From { Entry from_entries[]; };
// clang-format on

// The spare column puts the entries of a column in different banks.
shared Entry square[side][side + 1];

void main() {
  int x = int(gl_LocalInvocationID.x);
  int squares_across = (columns_of(from) + side - 1) / side;
  int top = block_index() / squares_across * side;
  int left = block_index() % squares_across * side;

  for (int step = 0; step < side; step += block_rows) {
    int y = int(gl_LocalInvocationID.y) + step;
    if (contains(from, top + y, left + x)) {
      square[y][x] = from_entries[index_of(from, top + y, left + x)];
    }
  }
  barrier();  // The square is whole before it is read down its columns.
  for (int step = 0; step < side; step += block_rows) {
    int y = int(gl_LocalInvocationID.y) + step;
#if TRANSPOSE
    if (contains(to, left + y, top + x)) to_entries[index_of(to, left + y, top + x)] = square[x][y];
#else
    if (contains(to, top + y, left + x)) to_entries[index_of(to, top + y, left + x)] = square[y][x];
#endif
  }
}
