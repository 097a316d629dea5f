// From stored scores, the best two of each run among the rows that are not yet listed.
//
// Fragments own what they do in match_runs.glsl, and draw the same thing. A list is sorted, so the
// rows not on it are those that sort after its last entry. A fetch brings four scores, which makes
// a further two neighbours far cheaper than scoring again.
#include "match/fragment/best.glsl"

uniform usampler2DArray scores;
uniform usampler2D lists;
uniform int listed_pairs;
uniform int first_query;  // Of the band that `scores` holds.
uniform int train_count;

layout(location = 0) out uvec4 runs[QUERY_ROWS];

ivec4 next_two(int query, int first_row) {
  ivec2 last = ivec2(-worst_key, -1);
  if (listed_pairs > 0) last = ivec2(texelFetch(lists, ivec2(query, listed_pairs - 1), 0).zw);

  int group = (query - first_query) / QUERY_ROWS;
  int end = min(first_row + RUN_ROWS, train_count);
  ivec4 best = no_neighbours;
  for (int row = first_row; row < end; row += 4) {
    Quad quad = quad_of(texelFetch(scores, ivec3(group, row / 4, query % QUERY_ROWS), 0));
    for (int j = 0; j < 4; ++j) {
      int key = key_of(quad[j]);
      bool unlisted = key > last.x || (key == last.x && row + j > last.y);
      best = with_neighbour(best, unlisted && row + j < end ? key : worst_key, row + j);
    }
  }
  return best;
}

void main() {
  ivec2 corner = ivec2(gl_FragCoord.xy) * ivec2(QUERY_ROWS, RUN_ROWS);
  for (int i = 0; i < QUERY_ROWS; ++i) runs[i] = uvec4(next_two(corner.x + i, corner.y));
}
