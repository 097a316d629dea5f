// Makes a matrix from a list of edges, in two launches.
//
// With no list, a block owns a row, and sets it to `none`. With one, a thread owns one of its
// `count` edges, and writes its weight if it falls in this panel.
#include "paths/passes/arguments.glsl"

ARGUMENTS(BandArguments);

CONSTANT int matrix = 0;
CONSTANT int edges = 1;  // As runnel::Edge lays them out: two ints and a double.

FUNCTION void run() {
  if (rows_of(edges) == 0) {
    for (int j = thread_index(); j < columns_of(matrix); j += block_threads) {
      store(matrix, block_index(), j, pass.none);
    }
    return;
  }
  int edge = block_index() * block_threads + thread_index();
  if (edge >= pass.count) return;
  int i = load_int(edges, 0, 4 * edge) - pass.panel_row;
  int j = load_int(edges, 0, 4 * edge + 1) - pass.panel_column;
  if (i < 0 || i >= rows_of(matrix) || j < 0 || j >= columns_of(matrix)) return;
  store(matrix, i, j, min(load(edges, 0, 2 * edge + 1), pass.none));
}
