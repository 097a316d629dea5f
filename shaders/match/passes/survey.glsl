// The range of a set of descriptors. A block owns `count` rows, and writes six figures for them.
// Each is a minimum, so all are reduced alike.
#include "match/passes/common.glsl"

CONSTANT int result = 0;
CONSTANT int values = 1;
CONSTANT int figures = 6;

FUNCTION void write_least(int figure, double own) {
  int thread = thread_index();
  parts[thread] = own;
  for (int width = block_threads / 2; width > 0; width /= 2) {
    sync_block();  // The upper half has handed in its figures.
    if (thread < width) parts[thread] = min(parts[thread], parts[thread + width]);
  }
  if (thread == 0) store(result, 0, block_index() * figures + figure, parts[0]);
  sync_block();  // The last are read before the next figure takes their places.
}

FUNCTION void run() {
  double lowest = infinity;
  double highest = -infinity;
  double finest = infinity;
  double all_whole = 1.0;
  double all_float32 = 1.0;
  double first_bad_row = infinity;
  int first = block_index() * pass.count;
  int columns = columns_of(values);
  int entries = min(pass.count, pass.rows - first) * columns;
  for (int i = thread_index(); i < entries; i += block_threads) {
    double value = load(values, first + i / columns, i % columns);
    lowest = min(lowest, value);
    highest = max(highest, value);
    if (value != 0.0) finest = min(finest, abs(value));
    if (value != trunc(value)) all_whole = 0.0;
    PRECISE double narrowed = double(float(value));
    if (value != narrowed) all_float32 = 0.0;
    if (is_nan(value) || isinf(value))
      first_bad_row = min(first_bad_row, double(first + i / columns));
  }
  write_least(0, lowest);
  write_least(1, -highest);
  write_least(2, finest);
  write_least(3, all_whole);
  write_least(4, all_float32);
  write_least(5, first_bad_row);
}
