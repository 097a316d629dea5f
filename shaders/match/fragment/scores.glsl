// The score pass for long lists and long rows: it stores the scores of a band of queries.
//
// Fragment (x, y) owns group x of the band and quad y of the train rows, and draws each query's
// four sums to a render target of its own. A row that is cut into slabs takes a pass for each,
// which carries on from the sums of the one before.
#include "match/fragment/sums.glsl"

uniform usampler2DArray earlier_scores;
uniform int slab;
uniform int first_query;

layout(location = 0) out uvec4 scores[QUERY_ROWS];

void main() {
  ivec2 place = ivec2(gl_FragCoord.xy);
  for (int i = 0; i < QUERY_ROWS; ++i) {
    sums[i] = slab == 0 ? Quad(0) : quad_of(texelFetch(earlier_scores, ivec3(place, i), 0));
  }
  add_every_word(first_query + place.x * QUERY_ROWS, place.y * 4);
  for (int i = 0; i < QUERY_ROWS; ++i) scores[i] = bits_of_quad(sums[i]);
}
