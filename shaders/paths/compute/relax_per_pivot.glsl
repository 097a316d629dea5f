// The lowest rung: one pass over the matrix for each pivot vertex. The twin of
// cuda/paths/per_pivot.cu.
//
// A thread owns a few entries of one column, so that it has several loads in flight, and reads them
// and both legs of the way through the pivot straight from global memory. The whole matrix moves
// for one add and one min an entry, so memory is the limit.
#define Element int
#include "paths/compute/find_tile.glsl"
#include "paths/compute/relax_operands.glsl"

layout(local_size_x = TILE_COLUMNS) in;

void main() {
  Tile tile;
  if (!find_tile(tile)) return;
  int column = tile.left + int(gl_LocalInvocationID.x);
  if (column >= tile.right) return;

  int best[TILE_ROWS];
  for (int i = 0; i < TILE_ROWS; ++i) {
    best[i] = c_elements[index_of(c, min(tile.top + i, tile.bottom - 1), column)];
  }
  int from_pivot = b_elements[index_of(b, 0, column)];
  for (int i = 0; i < TILE_ROWS; ++i) {
    int row = min(tile.top + i, tile.bottom - 1);
    int through = a_elements[index_of(a, 0, row)] + from_pivot;
    if (through < best[i]) c_elements[index_of(c, row, column)] = through;
  }
}
