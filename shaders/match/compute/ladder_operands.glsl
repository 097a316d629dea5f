// What every rung of the ladder reads and writes. The twin of cuda/match/ladder_operands.cuh.
//
// Rows are read in pieces of one float or four. Either way their products are added in order, so
// equal rows get equal scores wherever they lie.
#if PIECE_WORDS == 4
#define Piece vec4
#else
#define Piece float
#endif

layout(local_size_x = THREADS) in;

// clang-format off
layout(std430, binding = 0) readonly buffer Queries { Piece queries[]; };
layout(std430, binding = 1) readonly buffer Train { Piece train[]; };
layout(std430, binding = 2) restrict writeonly buffer Lists { ivec2 lists[]; };
// clang-format on
uniform int query_count;
uniform int train_count;
uniform int pieces;  // Of a row.

float add_products(float sum, float query, float row) {
  precise float result = fma(query, row, sum);
  return result;
}

float add_products(float sum, vec4 query, vec4 row) {
  sum = add_products(sum, query.x, row.x);
  sum = add_products(sum, query.y, row.y);
  sum = add_products(sum, query.z, row.z);
  return add_products(sum, query.w, row.w);
}

// A train row and its dot product with some query.
struct Candidate {
  float score;
  int row;
};

const Candidate no_candidate = Candidate(-3.4e38, -1);

// For rows that are met in order: a tie stays with the earlier.
void keep_higher(inout Candidate best, Candidate later) {
  if (later.score > best.score) best = later;
}

// For rows that are met in any order.
void keep_better(inout Candidate best, Candidate other) {
  if (other.score > best.score || (other.score == best.score && other.row < best.row)) best = other;
}

// Past a row's end both give zeros, which change no sum. Past the last row they repeat it, and the
// copies lose every tie to it.
Piece query_piece(int query, int piece) {
  return piece < pieces ? queries[min(query, query_count - 1) * pieces + piece] : Piece(0);
}

Piece train_piece(int row, int piece) {
  return piece < pieces ? train[min(row, train_count - 1) * pieces + piece] : Piece(0);
}

// The key is match::key_of(-best.score).
void store_best(int query, Candidate best) {
  int magnitude = floatBitsToInt(best.score) & 0x7fffffff;
  int key = best.score > 0 ? -magnitude : magnitude;
  if (query < query_count) lists[query] = ivec2(key, best.row);
}
