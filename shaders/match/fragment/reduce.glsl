// The reduction: the best two of all of a query's runs, which are the next two of its list.
//
// A fragment owns a query. It reads one texel for every RUN_ROWS train rows, so one level is
// enough.
#include "match/fragment/best.glsl"

uniform usampler2DArray runs;
uniform int run_count;

layout(location = 0) out uvec4 pair;

void main() {
  int query = int(gl_FragCoord.x);
  ivec4 best = no_neighbours;
  for (int run = 0; run < run_count; ++run) {
    ivec4 two = ivec4(texelFetch(runs, ivec3(query / QUERY_ROWS, run, query % QUERY_ROWS), 0));
    best = with_neighbour(with_neighbour(best, two.x, two.y), two.z, two.w);
  }
  pair = uvec4(best);
}
