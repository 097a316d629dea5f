// The int32 ladder: the classic ways to run Floyd-Warshall on a GPU, one technique a rung. The CUDA
// kernels and the compute shaders are both built from these parameters.
#pragma once

#include <array>

#include "paths/tiles/tile_kernels.hpp"

namespace runnel::detail::apsp {

/// The lowest rung needs no parameters: a pivot is one vertex, and nothing is staged.
inline constexpr Tiling per_pivot_tiling{.pivot_depth = 1, .close_size = 1};
inline constexpr int per_pivot_tile_rows = 8;
inline constexpr int per_pivot_tile_columns = 256;

/// A rung whose blocks of 32 × 32 threads stage the panels in shared memory.
struct StagedRung {
  static constexpr int block_side = 32;

  const char* name;
  const char* summary;
  Tiling tiling;
  int stage_depth;  ///< Rows of each panel that shared memory holds at once.
  int thread_rows;  ///< A thread's results in one sweep are thread_rows × thread_columns.
  int thread_columns;
  int sweeps;  ///< A block goes down its tile in this many steps.

  [[nodiscard]] constexpr int tile_rows() const { return block_side * thread_rows * sweeps; }
  [[nodiscard]] constexpr int tile_columns() const { return block_side * thread_columns; }
  [[nodiscard]] constexpr int shared_bytes() const {
    return stage_depth * (tile_rows() + tile_columns()) * 4;
  }
};

inline constexpr std::array<StagedRung, 4> staged_rungs{{
    {.name = "tiled-32",
     .summary = "three phases a round, on 32x32 tiles in shared memory",
     .tiling = {.pivot_depth = 32, .close_size = 32},
     .stage_depth = 32,
     .thread_rows = 1,
     .thread_columns = 1,
     .sweeps = 1},
    // The schedule closes a pivot of two tiles by two inner rounds, and finishes its row and
    // column. Every other tile is then loaded and stored once for both rounds.
    {.name = "fused-rounds",
     .summary = "two rounds for one load and store of each tile, staged 16 deep",
     .tiling = {.pivot_depth = 64, .close_size = 32},
     .stage_depth = 16,
     .thread_rows = 1,
     .thread_columns = 1,
     .sweeps = 1},
    {.name = "tiled-64",
     .summary = "64x64 tiles, 2x2 results a thread",
     .tiling = {.pivot_depth = 64, .close_size = 64},
     .stage_depth = 64,
     .thread_rows = 2,
     .thread_columns = 2,
     .sweeps = 1},
    {.name = "sweeps-192",
     .summary = "a 32-deep pivot and 192x192 results a block, 2x6 a thread in three sweeps",
     .tiling = {.pivot_depth = 32, .close_size = 32},
     .stage_depth = 32,
     .thread_rows = 2,
     .thread_columns = 6,
     .sweeps = 3},
}};

}  // namespace runnel::detail::apsp
