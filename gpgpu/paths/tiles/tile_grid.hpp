#pragma once

#include <array>
#include <span>

#include "paths/tiles/tile_kernels.hpp"

namespace runnel::detail::apsp {

/// Rows [top, bottom) and columns [left, right) of a matrix.
struct Tile {
  int top = 0;
  int left = 0;
  int bottom = 0;
  int right = 0;
};

/// Numbers the tiles of several regions in one sequence, so that one GPU launch covers them all
/// with a block a tile. Each block finds its own in cuda/paths/find_tile.cuh or its shader twin.
struct TileGrid {
  struct Part {
    Tile bounds;
    int first_block = 0;
    int tiles_across = 1;
    int diagonal_mask = 0;  ///< Turns a row into the first column that it must update.
  };

  TileGrid(std::span<const Region> regions, int tile_rows, int tile_columns, int close_size) {
    for (std::size_t i = 0; i < parts.size(); ++i) {
      Part& part = parts.at(i);
      part.first_block = blocks;
      if (i >= regions.size()) continue;
      const Region& region = regions[i];
      part.bounds = {static_cast<int>(region.row), static_cast<int>(region.column),
                     static_cast<int>(region.row + region.rows),
                     static_cast<int>(region.column + region.columns)};
      part.tiles_across = static_cast<int>(ceil_div(region.columns, tile_columns));
      part.diagonal_mask = region.upper_only ? -close_size : 0;
      blocks += part.tiles_across * static_cast<int>(ceil_div(region.rows, tile_rows));
    }
  }

  std::array<Part, TileKernels::max_regions> parts;
  int blocks = 0;
};

}  // namespace runnel::detail::apsp
