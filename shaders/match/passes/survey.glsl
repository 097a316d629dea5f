// The range of a set of descriptors. A block owns `count` rows, and writes six figures for them.
// Each is a minimum, so all are reduced alike.
#include "match/passes/common.glsl"

CONSTANT int result = 0;
CONSTANT int values = 1;
CONSTANT int figures = 6;

FUNCTION void run() {
  // The lowest value, minus the highest, the finest, 0 for a fraction, 0 for a value that float32
  // lacks, and the first row with a value that is not finite.
  double least[figures] = {infinity, infinity, infinity, 1.0, 1.0, infinity};
  int first = block_index() * pass.count;
  int columns = columns_of(values);
  int entries = min(pass.count, pass.rows - first) * columns;
  for (int i = thread_index(); i < entries; i += block_threads) {
    double value = load(values, first + i / columns, i % columns);
    least[0] = min(least[0], value);
    least[1] = min(least[1], -value);
    if (value != 0.0) least[2] = min(least[2], abs(value));
    if (value != trunc(value)) least[3] = 0.0;
    PRECISE double narrowed = double(float(value));
    if (value != narrowed) least[4] = 0.0;
    if (isnan(value) || isinf(value)) least[5] = min(least[5], double(first + i / columns));
  }

  int thread = thread_index();
  for (int figure = 0; figure < figures; ++figure) {
    parts[thread] = least[figure];
    for (int width = block_threads / 2; width > 0; width /= 2) {
      sync_block();  // The upper half has handed in its figures.
      if (thread < width) parts[thread] = min(parts[thread], parts[thread + width]);
    }
    if (thread == 0) store(result, 0, block_index() * figures + figure, parts[0]);
    sync_block();  // The last are read before the next figure takes their places.
  }
}
