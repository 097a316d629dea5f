// Compares a matrix with the transpose of another, and with `mode` 1 sets both to the lesser.
//
// A block owns a 32 × 32 square of the first, and passes its mirror image through shared memory, so
// that all reads and writes run along rows. `count` is 1 where the two matrices are the same one,
// whose squares under the diagonal then belong to those above it.
#include "paths/passes/arguments.glsl"

ARGUMENTS(BandArguments);

CONSTANT int matrix = 0;
CONSTANT int image = 1;
CONSTANT int is_same = 2;  // One int, which starts at 1.

CONSTANT int side = 32;
// The spare column puts the entries of a column in different banks.
SHARED(double, square, side*(side + 1));
SHARED(int, goes_on, 1);

FUNCTION bool contains(int operand, int i, int j) {
  return i < rows_of(operand) && j < columns_of(operand);
}

FUNCTION void run() {
  int squares_across = (columns_of(matrix) + side - 1) / side;
  int top = block_index() / squares_across * side;
  int left = block_index() % squares_across * side;
  if (pass.count == 1 && left < top) return;
  if (thread_index() == 0) goes_on[0] = pass.mode + load_int(is_same, 0, 0);
  sync_block();  // All leave together, once another block has met a difference.
  if (goes_on[0] == 0) return;

  int x = thread_index() % side;
  for (int y = thread_index() / side; y < side; y += block_threads / side) {
    if (contains(image, left + y, top + x)) {
      square[x * (side + 1) + y] = load(image, left + y, top + x);
    }
  }
  sync_block();  // The mirror image is whole.
  for (int y = thread_index() / side; y < side; y += block_threads / side) {
    if (!contains(matrix, top + y, left + x)) continue;
    double own = load(matrix, top + y, left + x);
    if (pass.mode == 0 && own != square[y * (side + 1) + x]) store_int(is_same, 0, 0, 0);
    square[y * (side + 1) + x] = min(own, square[y * (side + 1) + x]);
  }
  if (pass.mode == 0) return;
  sync_block();  // Both squares have been read, even where they are one.
  for (int y = thread_index() / side; y < side; y += block_threads / side) {
    if (contains(matrix, top + y, left + x)) {
      store(matrix, top + y, left + x, square[y * (side + 1) + x]);
    }
    if (contains(image, left + y, top + x)) {
      store(image, left + y, top + x, square[x * (side + 1) + y]);
    }
  }
}
