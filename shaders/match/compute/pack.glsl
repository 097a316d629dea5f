// Packs rows into tiles. A block packs a tile, a row a thread.
#include "match/compute/tiles.glsl"

layout(local_size_x = TILE_ROWS) in;

uniform int row_count;
uniform int plain_quads;  // Of a row as it came.
// clang-format off
layout(std430, binding = 0) readonly buffer Rows { ivec4 rows[]; };
layout(std430, binding = 1) writeonly buffer Tiles { Quad tiles[]; };
// clang-format on

// Past the last row it repeats that row, and past the last quad it is zero.
ivec4 plain_quad(int row, int index) {
  return index < plain_quads ? rows[min(row, row_count - 1) * plain_quads + index] : ivec4(0);
}

Quad packed_quad(int row, int index) {
#if BYTES
  return Quad(ivec4(plain_quad(row, index / 4)[index % 4]) >> ivec4(0, 8, 16, 24) & 255);
#elif VALUES == FLOATS
  return intBitsToFloat(plain_quad(row, index));
#else
  return plain_quad(row, index);
#endif
}

void main() {
  if (block_index() >= block_count) return;
  int row = block_index() * tile_rows + int(gl_LocalInvocationIndex);
  Quad squares = Quad(0);
  for (int index = 0; index < quads; ++index) {
    Quad quad = packed_quad(row, index);
    tiles[row_start(row) + index * tile_rows] = quad;
    squares += quad * quad;
  }
  tiles[row_squares(row)] = Quad(squares.x + squares.y + squares.z + squares.w);
}
