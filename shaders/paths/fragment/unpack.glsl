// Draws the results of relax_tuned.glsl back into the matrix. A fragment owns one entry, and finds
// it in its block's texel, in the layer for its row.
uniform usampler2DArray blocks;
uniform ivec2 c_corner;

out uint entry;

void main() {
  uvec2 position = uvec2(ivec2(gl_FragCoord.xy) - c_corner);
  const uint block_rows = uint(BLOCK_ROWS);
  ivec3 texel = ivec3(position.x / 4u, position.y / block_rows, position.y % block_rows);
  entry = texelFetch(blocks, texel, 0)[position.x % 4u];
}
