// Each query's best dot product: the highest rungs of the ladder. The twin of search_chunks in
// cuda/match/ladder.cu. A block owns some queries and meets every train row.
//
// The queries stay whole, and the train rows pass them a chunk at a time. That costs barriers, and
// frees shared memory for more blocks. A thread's share of a chunk is also small enough to wait in
// registers, so the next can be on its way from global memory while this one is summed.
#include "match/compute/ladder_steps.glsl"

const bool prefetch = PREFETCH == 1;

void main() {
  start();
  if (prefetch) fetch_train(0, 0);
  for (int first_row = 0; first_row < train_count; first_row += TILE_ROWS) {
    clear_scores();
    for (int first_piece = 0; first_piece < pieces; first_piece += TRAIN_PIECES) {
      int within_stage = first_piece % QUERY_PIECES;
      barrier();  // Everyone has finished with the last chunk.
      if (within_stage == 0) stage_queries(first_row, first_piece);
      if (!prefetch) fetch_train(first_row, first_piece);
      stage_train();
      barrier();  // This chunk is whole.
      if (prefetch) {
        int next_piece = first_piece + TRAIN_PIECES;
        bool last = next_piece >= pieces;
        fetch_train(last ? first_row + TILE_ROWS : first_row, last ? 0 : next_piece);
      }
      add_stage(within_stage);
    }
    keep_best(first_row);
  }
  finish();
}
