// The lowest rung: one pass over the matrix for each pivot vertex. The twin of
// cuda/apsp/per_pivot.cu.
//
// A thread owns one entry, and reads it and both legs of the way through the pivot straight from
// global memory. The whole matrix moves for one add and one min an entry, so bandwidth is the
// limit.
#define Element int
#include "compute/find_tile.glsl"
#include "compute/relax_operands.glsl"

layout(local_size_x = TILE_COLUMNS, local_size_y = TILE_ROWS) in;

void main() {
  Tile tile;
  if (!find_tile(tile)) return;
  int row = tile.top + int(gl_LocalInvocationID.y);
  int column = tile.left + int(gl_LocalInvocationID.x);
  if (row >= tile.bottom || column >= tile.right) return;

  int through = a_elements[index_of(a, 0, row)] + b_elements[index_of(b, 0, column)];
  if (through < c_elements[index_of(c, row, column)])
    c_elements[index_of(c, row, column)] = through;
}
