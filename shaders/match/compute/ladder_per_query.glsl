// Each query's best dot product: the lowest rung of the ladder. The twin of search_per_query in
// cuda/match/ladder.cu.
//
// A thread owns a query. Every multiply-add costs two loads from global memory, and a warp's 32
// queries lie in 32 different cache lines.
#include "match/compute/ladder_operands.glsl"

void main() {
  int query = int(gl_GlobalInvocationID.x);
  if (query >= query_count) return;
  Candidate best = no_candidate;
  for (int row = 0; row < train_count; ++row) {
    float score = 0;
    for (int piece = 0; piece < pieces; ++piece) {
      score = add_products(score, query_piece(query, piece), train_piece(row, piece));
    }
    keep_higher(best, Candidate(score, row));
  }
  store_best(query, best);
}
