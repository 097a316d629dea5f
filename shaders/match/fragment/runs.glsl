// The score pass for one or two neighbours: the best two of each run of RUN_ROWS train rows.
//
// Fragment (x, y) owns group x of QUERY_ROWS queries and run y. It scores the run a block at a
// time, and each block goes from its registers straight into the best two of each query, so no
// score is ever stored. Each query has a render target of its own.
#include "match/fragment/sums.glsl"

uniform int train_count;

layout(location = 0) out uvec4 runs[QUERY_ROWS];

void main() {
  ivec2 corner = ivec2(gl_FragCoord.xy) * ivec2(QUERY_ROWS, RUN_ROWS);
  int end = min(corner.y + RUN_ROWS, train_count);

  ivec4 best[QUERY_ROWS];
  for (int i = 0; i < QUERY_ROWS; ++i) best[i] = no_neighbours;

  for (int first_row = corner.y; first_row < end; first_row += TRAIN_ROWS) {
    for (int s = 0; s < sum_quads; ++s) sums[s] = Quad(0);
    add_every_word(corner.x, first_row);

    for (int s = 0; s < sum_quads; ++s) {
      int i = s / train_quads;
      for (int j = 0; j < 4; ++j) {
        int row = first_row + s % train_quads * 4 + j;
        best[i] = with_neighbour(best[i], row < end ? key_of(sums[s][j]) : worst_key, row);
      }
    }
  }

  for (int i = 0; i < QUERY_ROWS; ++i) runs[i] = uvec4(best[i]);
}
