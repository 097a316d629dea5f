// Closes one tile: Floyd-Warshall inside a single block. The twin of cuda/apsp/close.cuh.
//
// The tile lives in registers, side × side entries to each of 32 × 32 threads. Step k needs only
// row k and column k, so their owners publish just those to shared memory. There are two places to
// publish in, used in turn, which leaves one barrier a step.
#include "compute/arithmetic.glsl"
#include "compute/matrix_ref.glsl"

const int block_side = 32;
const int side = CLOSE_SIZE / block_side;
layout(local_size_x = 32, local_size_y = 32) in;

uniform MatrixRef tile;
// clang-format off
layout(std430, binding = 0) buffer Matrix { Lane entries[]; };
// clang-format on

shared Quad pivot_row[2][block_side];
shared Quad pivot_column[2][block_side];

void main() {
  int x = int(gl_LocalInvocationID.x);
  int y = int(gl_LocalInvocationID.y);

  Lane best[side][side];
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) {
      best[i][j] = cap;
      if (contains(tile, y * side + i, x * side + j)) {
        best[i][j] = entries[index_of(tile, y * side + i, x * side + j)];
      }
    }
  }

  // Pivot k is entry `slot` of the threads in row and column `owner`. Unrolling over the slots
  // keeps every index into `best` a constant, and so keeps it in registers.
  for (int owner = 0; owner * side < rows_of(tile); ++owner) {
    for (int slot = 0; slot < side; ++slot) {
      int turn = (owner * side + slot) & 1;
      Quad own_row = Quad(0);
      Quad own_column = Quad(0);
      for (int i = 0; i < side; ++i) {
        own_row[i] = best[slot][i];
        own_column[i] = best[i][slot];
      }
      if (y == owner) pivot_row[turn][x] = own_row;
      if (x == owner) pivot_column[turn][y] = own_column;
      barrier();  // The pivot's row and column are whole, and nobody still reads the other turn's.
      Quad to_pivot = pivot_column[turn][y];
      Quad from_pivot = pivot_row[turn][x];
      for (int i = 0; i < side; ++i) {
        for (int j = 0; j < side; ++j) best[i][j] = relax(best[i][j], to_pivot[i], from_pivot[j]);
      }
    }
  }

  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) {
      if (contains(tile, y * side + i, x * side + j)) {
        entries[index_of(tile, y * side + i, x * side + j)] = best[i][j];
      }
    }
  }
}
