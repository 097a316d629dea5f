// Copies between an array, which holds one field of every element and a matrix row by row, and a
// stream, which keeps each element together and a matrix column by column.
//
// A block owns 256 elements, and its threads take their words in the array's order.
#include "stream/passes/arguments.glsl"

ARGUMENTS(FieldArguments);

CONSTANT int array = 0;
CONSTANT int stream = 1;

FUNCTION void run() {
  int first = block_index() * block_threads;
  int words = min(pass.elements - first, int(block_threads)) * pass.words;
  for (int i = thread_index(); i < words; i += block_threads) {
    int element = first + i / pass.words;
    int entry = i % pass.words;

    // A row of the array is several scalars, one vector, or a quarter of a matrix.
    int index = element * pass.step;
    int columns = columns_of(array);
    int row = pass.words == 1 ? index / columns : pass.words == 16 ? 4 * index + entry / 4 : index;
    int column = (pass.words == 1 ? index : entry) % columns;

    int fold = element / columns_of(stream);
    int word = element % columns_of(stream) * pass.element_words + pass.first_word +
               (pass.words == 16 ? entry % 4 * 4 + entry / 4 : entry);
    if (pass.into_stream == 1) {
      store_int(stream, fold, word, load_int(array, row, column));
    } else {
      store_int(array, row, column, load_int(stream, fold, word));
    }
  }
}
