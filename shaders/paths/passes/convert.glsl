// Writes a band's values into a matrix of any type: so it fills, narrows, widens, reorders and
// cuts.
//
// A block owns a row, and takes it a run at a time with several loads in flight. The result may be
// the stored matrix's own memory. Narrow entries lie before their wide selves, so narrowing goes
// forward, and widening, with `mode` 1, backward: neither overwrites what it has yet to read.
#include "paths/passes/band.glsl"

FUNCTION void convert_row(int i, Row row, bool plain) {
  int runs = (pass.columns - 1) / (block_threads * loads_a_run) + 1;
  for (int done = 0; done < runs; ++done) {
    int first = (pass.mode == 1 ? runs - 1 - done : done) * block_threads * loads_a_run;
    int columns[loads_a_run];
    double entries[loads_a_run];
    for (int k = 0; k < loads_a_run; ++k) {
      columns[k] = column_in_panel(row, first + k * block_threads + thread_index(), plain);
      entries[k] = load(stored, row.place, max(columns[k], 0));
    }
    sync_block();  // The whole run is read before any of it is overwritten.
    for (int k = 0; k < loads_a_run; ++k) {
      if (columns[k] < 0) continue;
      int j = first + k * block_threads + thread_index();
      double value = value_of(entries[k], row, j, plain);
      if (is_own(row, j, plain)) value = 0.0;
      if (!plain && pass.factor_out > 1.0) value = divide(value, pass.factor_out);
      // -0.0 would be negative to the kernels that compare floats as integers.
      if (value == 0.0) value = abs(value);
      store(result, i, j, value < pass.none ? value : pass.none);
    }
  }
}

FUNCTION void run() {
  Row row = row_at(block_index());
  if (!is_in_panel(row)) return;
  if (pass.is_plain != 0) {
    convert_row(block_index(), row, true);
  } else {
    convert_row(block_index(), row, false);
  }
}
