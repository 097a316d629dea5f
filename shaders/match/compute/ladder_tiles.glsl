// Each query's best dot product: the middle rungs of the ladder. The twin of search_tiles in
// cuda/match/ladder.cu. A block owns some queries and meets every train row.
//
// The stages hold whole rows of up to 128 floats, and longer ones take several turns. A train row
// is read from global memory once for all of a block's queries, by neighbouring threads.
#include "match/compute/ladder_steps.glsl"

void main() {
  start();
  for (int first_row = 0; first_row < train_count; first_row += TILE_ROWS) {
    clear_scores();
    for (int first_piece = 0; first_piece < pieces; first_piece += TRAIN_PIECES) {
      barrier();  // Everyone has finished with the last stages.
      stage_queries(first_row, first_piece);
      fetch_train(first_row, first_piece);
      stage_train();
      barrier();  // These stages are whole.
      add_stage(0);
    }
    keep_best(first_row);
  }
  finish();
}
