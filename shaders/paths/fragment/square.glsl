// The min-plus square of a tile: from paths of up to m edges, those of up to 2m. A fragment owns
// one entry. The diagonal is zero, so the old entry is among the sums.
#include "core/fragment/entries.glsl"

uniform usampler2D from;
uniform ivec2 from_corner;
uniform ivec2 to_corner;
uniform int size;

out uint entry;

void main() {
  ivec2 position = ivec2(gl_FragCoord.xy) - to_corner;
  Entry best = entry_at(from, from_corner + position);
  for (int k = 0; k < size; ++k) {
    Entry to_pivot = entry_at(from, from_corner + ivec2(k, position.y));
    Entry from_pivot = entry_at(from, from_corner + ivec2(position.x, k));
    best = min(best, to_pivot + from_pivot);
  }
  entry = bits_of_entry(best);
}
