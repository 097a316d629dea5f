// The twin of shaders/paths/compute/find_tile.glsl.
#pragma once

#include "paths/tiles/tile_grid.hpp"

namespace runnel::detail::cuda {

using apsp::Tile;
using apsp::TileGrid;

/// Finds this block's tile, cut off at the edge of its region. False if the tile lies under the
/// diagonal of an upper-only region, so that the block has nothing to do.
template <int TileRows, int TileColumns>
__device__ bool find_tile(const TileGrid& grid, Tile& tile) {
  const int block = static_cast<int>(blockIdx.x);
  TileGrid::Part part = grid.parts[0];
#pragma unroll
  for (int i = 1; i < apsp::TileKernels::max_regions; ++i) {
    if (block >= grid.parts[i].first_block) part = grid.parts[i];
  }
  const int index = block - part.first_block;
  tile.top = part.bounds.top + index / part.tiles_across * TileRows;
  tile.left = part.bounds.left + index % part.tiles_across * TileColumns;
  tile.bottom = min(tile.top + TileRows, part.bounds.bottom);
  tile.right = min(tile.left + TileColumns, part.bounds.right);
  return tile.right > (tile.top & part.diagonal_mask);
}

}  // namespace runnel::detail::cuda
