// The middle rungs of the ladder: one shader, with the parameters of gpgpu/paths/tiles/ladder.hpp.
// The twin of cuda/paths/staged.cu.
//
// A block of 32 × 32 threads owns a tile of C, and stages the parts of the two panels that the tile
// needs in shared memory. Each staged value then serves a whole row or column of the tile. With
// one result a thread, a relaxation still costs two shared loads; with r × c results in registers
// it costs (r + c) / (r c), and that is what the higher rungs gain.
#define Element int
#include "paths/compute/arithmetic.glsl"
#include "paths/compute/find_tile.glsl"
#include "paths/compute/relax_operands.glsl"

const int block_side = 32;
layout(local_size_x = 32, local_size_y = 32) in;

shared int to_pivot[STAGE_DEPTH][TILE_ROWS];
shared int from_pivot[STAGE_DEPTH][TILE_COLUMNS];

// Where in a tile a thread's result lies, along an axis on which it has `count` of them. They come
// in pairs, so that one shared load fetches two.
int place_of(int count, int thread, int result) {
  return count == 1 ? thread : (result / 2 * block_side + thread) * 2 + result % 2;
}

// Past the panels' edges a stage repeats the last row, which changes no minimum, and the last
// column, for results that are never stored.
void fill_stage(Tile tile, int first_k) {
  int x = int(gl_LocalInvocationID.x);
  for (int k = int(gl_LocalInvocationID.y); k < STAGE_DEPTH; k += block_side) {
    int panel_k = min(first_k + k, rows_of(a) - 1);
    for (int step = 0; step < TILE_ROWS; step += block_side) {
      int row = min(tile.top + step + x, tile.bottom - 1);
      to_pivot[k][step + x] = a_elements[index_of(a, panel_k, row)];
    }
    for (int step = 0; step < TILE_COLUMNS; step += block_side) {
      int column = min(tile.left + step + x, tile.right - 1);
      from_pivot[k][step + x] = b_elements[index_of(b, panel_k, column)];
    }
  }
}

void main() {
  Tile tile;
  if (!find_tile(tile)) return;
  int x = int(gl_LocalInvocationID.x);
  int y = int(gl_LocalInvocationID.y);

  for (int sweep_top = 0; tile.top + sweep_top < tile.bottom;
       sweep_top += block_side * THREAD_ROWS) {
    int best[THREAD_ROWS][THREAD_COLUMNS];
    for (int i = 0; i < THREAD_ROWS; ++i) {
      for (int j = 0; j < THREAD_COLUMNS; ++j) {
        int row = tile.top + sweep_top + place_of(THREAD_ROWS, y, i);
        int column = tile.left + place_of(THREAD_COLUMNS, x, j);
        bool inside = row < tile.bottom && column < tile.right;
        best[i][j] = inside ? c_elements[index_of(c, row, column)] : 0;
      }
    }

    for (int first_k = 0; first_k < rows_of(a); first_k += STAGE_DEPTH) {
      // A stage that holds the whole pivot serves every sweep.
      if (sweep_top == 0 || rows_of(a) > STAGE_DEPTH) {
        barrier();  // Everyone has finished with the last stage.
        fill_stage(tile, first_k);
        barrier();  // This stage is whole.
      }
      for (int k = 0; k < STAGE_DEPTH; ++k) {
        for (int i = 0; i < THREAD_ROWS; ++i) {
          for (int j = 0; j < THREAD_COLUMNS; ++j) {
            best[i][j] = relax(best[i][j], to_pivot[k][sweep_top + place_of(THREAD_ROWS, y, i)],
                               from_pivot[k][place_of(THREAD_COLUMNS, x, j)]);
          }
        }
      }
    }

    for (int i = 0; i < THREAD_ROWS; ++i) {
      for (int j = 0; j < THREAD_COLUMNS; ++j) {
        int row = tile.top + sweep_top + place_of(THREAD_ROWS, y, i);
        int column = tile.left + place_of(THREAD_COLUMNS, x, j);
        if (row < tile.bottom && column < tile.right) {
          c_elements[index_of(c, row, column)] = best[i][j];
        }
      }
    }
  }
}
