// The twin of cuda/paths/find_tile.cuh, for tiles of TILE_ROWS × TILE_COLUMNS.
#include "core/compute/block_index.glsl"

const int max_regions = 4;
uniform ivec4 part_bounds[max_regions];     // top, left, bottom, right
uniform ivec4 part_numbering[max_regions];  // first block, tiles across, diagonal mask and shift

struct Tile {
  int top;
  int left;
  int bottom;
  int right;
};

// Finds this block's tile, cut off at the edge of its region. False if the tile lies under the
// diagonal of an upper-only region, so that the block has nothing to do.
bool find_tile(out Tile tile) {
  int block = block_index();
  int part = 0;
  for (int i = 1; i < max_regions; ++i) {
    if (block >= part_numbering[i].x) part = i;
  }
  ivec4 bounds = part_bounds[part];
  ivec4 numbering = part_numbering[part];
  int index = block - numbering.x;
  tile.top = bounds.x + index / numbering.y * TILE_ROWS;
  tile.left = bounds.y + index % numbering.y * TILE_COLUMNS;
  tile.bottom = min(tile.top + TILE_ROWS, bounds.z);
  tile.right = min(tile.left + TILE_COLUMNS, bounds.w);
  return block < block_count && tile.right + numbering.w > (tile.top & numbering.z);
}
