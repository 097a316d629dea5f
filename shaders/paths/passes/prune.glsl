// Lists the edges of a matrix that are themselves shortest paths. No tree needs another, and most
// dense graphs have few.
//
// A block owns the row of one vertex. A first launch, with no lists, counts its edges into
// `starts`. The host turns the counts into starts, and a second launch fills the lists, in no fixed
// order.
#include "paths/passes/arguments.glsl"

ARGUMENTS(BandArguments);

CONSTANT int matrix = 0;
CONSTANT int distances = 1;
CONSTANT int starts = 2;
CONSTANT int targets = 3;
CONSTANT int weights = 4;

SHARED(int, next, 1);

FUNCTION void run() {
  int from = block_index();
  bool lists = rows_of(targets) > 0;
  if (thread_index() == 0) next[0] = lists ? load_int(starts, 0, from) : 0;
  sync_block();  // The list has its start.
  for (int to = thread_index(); to < columns_of(matrix); to += block_threads) {
    double weight = load(matrix, from, to);
    if (to == from || weight >= pass.stored_none || weight > load(distances, from, to)) continue;
    int edge = ADD_SHARED(next[0], 1);
    if (!lists) continue;
    store_int(targets, 0, edge, to);
    store(weights, 0, edge, weight);
  }
  sync_block();  // Every edge is counted.
  if (thread_index() == 0 && !lists) store_int(starts, 0, from, next[0]);
}
