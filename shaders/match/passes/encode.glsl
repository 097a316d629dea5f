// Writes rows as the search kernels read them, as Encoding::encode does on the host. A team owns a
// row, which becomes `count` words.
#include "match/passes/common.glsl"

CONSTANT int result = 0;
CONSTANT int values = 1;
CONSTANT int centre = 2;  // It may be left out.

FUNCTION double centred(int row, int j) {
  if (j >= columns_of(values)) return 0.0;
  return load(values, row, j) - (rows_of(centre) > 0 ? load(centre, 0, j) : 0.0);
}

FUNCTION void run() {
  int row = min(global_thread() / team_threads, pass.rows - 1);  // Spare teams repeat the last.
  double factor = pass.scale;
  if (pass.metric == metric_cosine) {
    double squares = 0.0;
    for (int j = team_member(); j < columns_of(values); j += team_threads) {
      squares += centred(row, j) * centred(row, j);
    }
    squares = team_sum(squares);
    factor = squares > 0.0 ? 1.0 / sqrt(squares) : 0.0;
  }
  for (int j = team_member(); j < pass.count; j += team_threads) {
    if (pass.in_bytes == 0) {
      store(result, 0, row * pass.count + j, centred(row, j) * factor);
      continue;
    }
    int word = 0;
    for (int i = 0; i < 4; ++i) word |= int(centred(row, 4 * j + i)) << 8 * i;
    store_int(result, 0, row * pass.count + j, word);
  }
}
