// The inner loop of both score passes: QUERY_ROWS queries against TRAIN_ROWS train rows.
//
// The fragment holds all of those sums in registers from the first word to the last. There is no
// shared memory, so fetches are the scarce thing: at 8 × 8, four of them feed 64 terms. Every pair
// is summed in the same order, wherever it lies, so equal rows tie exactly.
#include "match/fragment/best.glsl"

uniform usampler2D queries;  // Both as match_pack.glsl leaves them.
uniform usampler2D train;
uniform int words;

const int query_quads = QUERY_ROWS / 4;
const int train_quads = TRAIN_ROWS / 4;
const int sum_quads = QUERY_ROWS * train_quads;

// Query i against the train rows of quad j is sums[i * train_quads + j].
Quad sums[sum_quads];

Quad with_term(Quad sum, Entry query, Quad rows) {
#if SCORE_L2
  Quad difference = rows - query;
  return sum + difference * difference;
#else
  return sum - query * rows;
#endif
}

// Adds the terms of one word: a float, four bytes or 32 bits.
Quad with_word(Quad sum, uint query, uvec4 rows) {
#if FLOAT_ENTRIES
  return with_term(sum, type_of(query), quad_of(rows));
#elif SCORE_HAMMING
  // GLSL 3.30 has no bitCount, so count in pairs, then in fours, then in bytes, and add the bytes.
  uvec4 bits = rows ^ query;
  bits -= (bits >> 1u) & 0x55555555u;
  bits = (bits & 0x33333333u) + ((bits >> 2u) & 0x33333333u);
  bits = (bits + (bits >> 4u)) & 0x0F0F0F0Fu;
  return sum + ivec4((bits * 0x01010101u) >> 24u);
#else
  sum = with_term(sum, int(query & 255u), ivec4(rows & 255u));
  sum = with_term(sum, int((query >> 8u) & 255u), ivec4((rows >> 8u) & 255u));
  sum = with_term(sum, int((query >> 16u) & 255u), ivec4((rows >> 16u) & 255u));
  return with_term(sum, int(query >> 24u), ivec4(rows >> 24u));
#endif
}

void add_every_word(int first_query, int first_row) {
  for (int word = 0; word < words; ++word) {
    uvec4 of_queries[query_quads];
    uvec4 of_train[train_quads];
    for (int i = 0; i < query_quads; ++i) {
      of_queries[i] = texelFetch(queries, ivec2(first_query / 4 + i, word), 0);
    }
    for (int j = 0; j < train_quads; ++j) {
      of_train[j] = texelFetch(train, ivec2(first_row / 4 + j, word), 0);
    }
    for (int s = 0; s < sum_quads; ++s) {
      int i = s / train_quads;
      sums[s] = with_word(sums[s], of_queries[i / 4][i % 4], of_train[s % train_quads]);
    }
  }
}
