// The steps that the tiled rungs are made of, with the parameters of gpgpu/match/ladder.hpp. The
// twin of cuda/match/ladder_steps.cuh.
//
// A block owns a tile's queries, and meets the train rows a tile at a time. All its threads copy
// rows into two stages in shared memory, where each then serves a whole row or column of scores.
// Thread (x, y) sums the scores of queries x, x + columns, ... with the y-th run of train rows.
// Threads that this leaves without scores only help to copy.
//
// What limits these rungs is the rate of shared loads, and most techniques spare them:
// - Shared memory has 32 banks, and neighbouring threads read the same piece of neighbouring
//   queries. Rows of 128 floats put all of those in one bank, which serves them one by one.
//   Padding starts each row a piece further round the banks. Rotating row r by r pieces does the
//   same, and takes no room.
// - A wide load brings four floats for one instruction.
// - With q × r scores a thread, a multiply-add costs (q + r) / (q r) loads in place of two.
#include "match/compute/ladder_operands.glsl"

const bool rotated = ROTATED == 1;
const bool best_in_registers = BEST_IN_REGISTERS == 1;
const int columns = TILE_QUERIES / THREAD_QUERIES;
const int scoring_threads = columns * (TILE_ROWS / THREAD_ROWS);
const int thread_fetches = TILE_ROWS * TRAIN_PIECES / THREADS;

shared Piece query_stage[TILE_QUERIES * (QUERY_PIECES + PADDING)];
shared Piece train_stage[TILE_ROWS * (TRAIN_PIECES + PADDING)];
shared Candidate candidates[CANDIDATE_COUNT][TILE_QUERIES];

// Rungs with narrow loads learn their padding at run time. A compiler that knew it to be 0 would
// merge those loads into wide ones, and so climb a rung by itself.
uniform int given_padding;

int padding;
int first_query;
int thread;
int x;
int y;

Piece fetched[thread_fetches];
float scores[THREAD_QUERIES][THREAD_ROWS];
Candidate thread_best[THREAD_QUERIES];
Candidate best;  // Of query `thread`.

bool has_scores() {
  return scoring_threads == THREADS || thread < scoring_threads;
}

int query_of(int i) {
  return i * columns + x;
}

int row_of(int j) {
  return y * THREAD_ROWS + j;
}

int query_place(int query, int piece) {
  return query * (QUERY_PIECES + padding) +
         (rotated ? (piece + query) & (QUERY_PIECES - 1) : piece);
}

// Neighbouring threads read the same train row, so there is no need to rotate it.
int train_place(int row, int piece) {
  return row * (TRAIN_PIECES + padding) + piece;
}

void start() {
  padding = PIECE_WORDS == 1 ? given_padding : PADDING;
  first_query = int(gl_WorkGroupID.x) * TILE_QUERIES;
  thread = int(gl_LocalInvocationIndex);
  x = thread % columns;
  y = thread / columns;
  for (int i = 0; i < THREAD_QUERIES; ++i) thread_best[i] = no_candidate;
  best = no_candidate;
}

// Queries that fit their stage are copied once, and serve every tile.
void stage_queries(int first_row, int first_piece) {
  if (first_row > 0 && pieces <= QUERY_PIECES) return;
  for (int at = thread; at < TILE_QUERIES * QUERY_PIECES; at += THREADS) {
    int query = at / QUERY_PIECES;
    int piece = at % QUERY_PIECES;
    query_stage[query_place(query, piece)] = query_piece(first_query + query, first_piece + piece);
  }
}

// Train rows reach their stage in two moves: from global memory to registers,
void fetch_train(int first_row, int first_piece) {
  for (int n = 0; n < thread_fetches; ++n) {
    int at = n * THREADS + thread;
    fetched[n] = train_piece(first_row + at / TRAIN_PIECES, first_piece + at % TRAIN_PIECES);
  }
}

// and from there to shared memory.
void stage_train() {
  for (int n = 0; n < thread_fetches; ++n) {
    int at = n * THREADS + thread;
    train_stage[train_place(at / TRAIN_PIECES, at % TRAIN_PIECES)] = fetched[n];
  }
}

void clear_scores() {
  for (int i = 0; i < THREAD_QUERIES; ++i) {
    for (int j = 0; j < THREAD_ROWS; ++j) scores[i][j] = 0;
  }
}

// Multiplies the train stage with the part of the query stage that starts at `first_piece`.
void add_stage(int first_piece) {
  if (!has_scores()) return;
  for (int piece = 0; piece < TRAIN_PIECES; ++piece) {
    Piece rows[THREAD_ROWS];
    for (int j = 0; j < THREAD_ROWS; ++j) rows[j] = train_stage[train_place(row_of(j), piece)];
    for (int i = 0; i < THREAD_QUERIES; ++i) {
      Piece query = query_stage[query_place(query_of(i), first_piece + piece)];
      for (int j = 0; j < THREAD_ROWS; ++j)
        scores[i][j] = add_products(scores[i][j], query, rows[j]);
    }
  }
}

// A thread for each query goes through its candidates.
void elect() {
  barrier();  // Every candidate is in. The next come only after the next stage's barriers.
  if (thread < TILE_QUERIES) {
    for (int n = 0; n < CANDIDATE_COUNT; ++n) keep_better(best, candidates[n][thread]);
  }
}

// The lower rungs hold an election after every tile, while most of the block waits. In the higher
// ones each thread keeps the best that it has seen, for one election at the end.
void keep_best(int first_row) {
  if (has_scores()) {
    for (int i = 0; i < THREAD_QUERIES; ++i) {
      for (int j = 0; j < THREAD_ROWS; ++j) {
        Candidate candidate = Candidate(scores[i][j], first_row + row_of(j));
        if (best_in_registers) {
          keep_higher(thread_best[i], candidate);
        } else {
          candidates[row_of(j)][query_of(i)] = candidate;
        }
      }
    }
  }
  if (!best_in_registers) elect();
}

void finish() {
  if (best_in_registers) {
    for (int i = 0; i < THREAD_QUERIES; ++i) {
      if (has_scores()) candidates[y][query_of(i)] = thread_best[i];
    }
    elect();
  }
  if (thread < TILE_QUERIES) store_best(first_query + thread, best);
}
