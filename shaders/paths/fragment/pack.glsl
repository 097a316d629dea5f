// Packs a pivot panel four entries to a texel, so that the product fetches a quad at a time. Past
// the last column it repeats that one.
uniform usampler2D panel;
uniform ivec2 corner;
uniform int columns;

out uvec4 quad;

void main() {
  ivec2 position = ivec2(gl_FragCoord.xy);
  for (int j = 0; j < 4; ++j) {
    int column = min(position.x * 4 + j, columns - 1);
    quad[j] = texelFetch(panel, corner + ivec2(column, position.y), 0).r;
  }
}
