// Rows in the tiles of match/groups.hpp. The twin of cuda/match/tiles.cuh.
//
// After a row's own quads comes one more, which holds the sum of its squares.
#include "core/compute/block_index.glsl"
#include "match/compute/arithmetic.glsl"

const int tile_rows = TILE_ROWS;
const int group_rows = GROUP_ROWS;
const int tile_groups = tile_rows / group_rows;

uniform int quads;  // Of a row: whole stages.

// Where a row's first quad is. Its next is tile_rows further on.
int row_start(int row) {
  return row / tile_rows * (quads + 1) * tile_rows + row % tile_rows;
}

int row_squares(int row) {
  return row_start(row) + quads * tile_rows;
}
