// The lowest rung: one pass over the matrix for each pivot vertex.
//
// A fragment owns one entry, and fetches it and both legs of the way through the pivot. It draws
// to the spare texture, from which the result is copied back.
#include "core/fragment/entries.glsl"

uniform usampler2D c;
uniform usampler2D a;
uniform usampler2D b;
uniform ivec2 c_corner;
uniform ivec2 a_corner;
uniform ivec2 b_corner;

out uint best;

void main() {
  ivec2 position = ivec2(gl_FragCoord.xy);
  Entry to_pivot = entry_at(a, a_corner + ivec2(position.y, 0));
  Entry from_pivot = entry_at(b, b_corner + ivec2(position.x, 0));
  best = bits_of_entry(min(entry_at(c, c_corner + position), to_pivot + from_pivot));
}
