// The steps that the tiled rungs are made of, with the parameters of match/ladder.hpp. The twin of
// shaders/match/compute/ladder_steps.glsl.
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
#pragma once

#include <type_traits>

#include "cuda/match/ladder_operands.cuh"
#include "match/ladder.hpp"

namespace runnel::detail::cuda::ladder {

template <std::size_t Index>
using PieceOf = std::conditional_t<match::rungs[Index].piece_words == 4, float4, float>;

/// One thread's part in its block's tile.
template <std::size_t Index>
class Tile {
  static constexpr match::Rung rung = match::rungs[Index];

 public:
  using Piece = PieceOf<Index>;
  static constexpr int threads = rung.threads;
  static constexpr int tile_queries = rung.tile_queries;
  static constexpr int tile_rows = rung.tile_rows;
  static constexpr int thread_queries = rung.thread_queries;
  static constexpr int thread_rows = rung.thread_rows;
  static constexpr int query_pieces = rung.stage_words / rung.piece_words;
  static constexpr int train_pieces = rung.train_words() / rung.piece_words;
  static constexpr int candidate_count = rung.candidates();
  static constexpr bool rotated = rung.layout == match::StageLayout::rotated;
  static constexpr bool best_in_registers = rung.best_in_registers;
  static constexpr bool prefetch = rung.prefetch;

  struct Shared {
    Piece query_stage[tile_queries * (query_pieces + rung.padding())];
    Piece train_stage[tile_rows * (train_pieces + rung.padding())];
    Candidate candidates[candidate_count][tile_queries];
  };
  static_assert(sizeof(Shared) == rung.shared_bytes());

  /// Rungs with narrow loads learn their padding at run time. A compiler that knew it to be 0 would
  /// merge those loads into wide ones, and so climb a rung by itself.
  __device__ Tile(Shared& shared, const Operands<Piece>& operands, int given_padding)
      : shared_(shared), operands_(operands), padding_(narrow ? given_padding : known_padding) {
#pragma unroll
    for (int i = 0; i < thread_queries; ++i) thread_best_[i] = no_candidate();
  }

  /// Queries that fit their stage are copied once, and serve every tile.
  __device__ void stage_queries(int first_row, int first_piece) {
    if (first_row > 0 && operands_.pieces <= query_pieces) return;
#pragma unroll 1
    for (int at = thread_; at < tile_queries * query_pieces; at += threads) {
      const int query = at / query_pieces;
      const int piece = at % query_pieces;
      shared_.query_stage[query_place(query, piece)] =
          operands_.query_piece(first_query_ + query, first_piece + piece);
    }
  }

  /// Train rows reach their stage in two moves: from global memory to registers,
  __device__ void fetch_train(int first_row, int first_piece) {
#pragma unroll
    for (int n = 0; n < thread_fetches; ++n) {
      const unsigned at = n * threads + thread_;
      fetched_[n] =
          operands_.train_piece(first_row + at / train_pieces, first_piece + at % train_pieces);
    }
  }

  /// and from there to shared memory.
  __device__ void stage_train() {
#pragma unroll
    for (int n = 0; n < thread_fetches; ++n) {
      const unsigned at = n * threads + thread_;
      shared_.train_stage[train_place(at / train_pieces, at % train_pieces)] = fetched_[n];
    }
  }

  __device__ void clear_scores() {
    for_each_score([&](int i, int j) { scores_[i][j] = 0; });
  }

  /// Multiplies the train stage with the part of the query stage that starts at `first_piece`.
  __device__ void add_stage(int first_piece) {
    if (!has_scores()) return;
#pragma unroll unrolled_pieces
    for (int piece = 0; piece < train_pieces; ++piece) {
      Piece rows[thread_rows];
#pragma unroll
      for (int j = 0; j < thread_rows; ++j) {
        rows[j] = shared_.train_stage[train_place(row_of(j), piece)];
      }
#pragma unroll
      for (int i = 0; i < thread_queries; ++i) {
        const Piece query = shared_.query_stage[query_place(query_of(i), first_piece + piece)];
#pragma unroll
        for (int j = 0; j < thread_rows; ++j) {
          scores_[i][j] = add_products(scores_[i][j], query, rows[j]);
        }
      }
    }
  }

  /// The lower rungs hold an election after every tile, while most of the block waits. In the
  /// higher ones each thread keeps the best that it has seen, for one election at the end.
  __device__ void keep_best(int first_row) {
    if (has_scores()) {
      for_each_score([&](int i, int j) {
        const Candidate candidate{scores_[i][j], first_row + row_of(j)};
        if constexpr (best_in_registers) {
          keep_higher(thread_best_[i], candidate);
        } else {
          shared_.candidates[row_of(j)][query_of(i)] = candidate;
        }
      });
    }
    if constexpr (!best_in_registers) elect();
  }

  __device__ void finish() {
    if constexpr (best_in_registers) {
#pragma unroll
      for (int i = 0; i < thread_queries; ++i) {
        if (has_scores()) shared_.candidates[y_][query_of(i)] = thread_best_[i];
      }
      elect();
    }
    if (thread_ < tile_queries) operands_.store_best(first_query_ + thread_, best_);
  }

 private:
  static constexpr bool narrow = rung.piece_words == 1;
  static constexpr int known_padding = rung.padding();
  static constexpr int columns = tile_queries / thread_queries;
  static constexpr int scoring_threads = columns * (tile_rows / thread_rows);
  static constexpr int thread_fetches = tile_rows * train_pieces / threads;
  /// More would hold so many loads and rotated addresses that registers spill.
  static constexpr int unrolled_pieces = 8 / rung.piece_words;

  [[nodiscard]] __device__ bool has_scores() const {
    return scoring_threads == threads || thread_ < scoring_threads;
  }
  [[nodiscard]] __device__ int query_of(int i) const { return i * columns + x_; }
  [[nodiscard]] __device__ int row_of(int j) const { return y_ * thread_rows + j; }

  [[nodiscard]] __device__ int query_place(int query, int piece) const {
    return query * (query_pieces + padding_) +
           (rotated ? (piece + query) & (query_pieces - 1) : piece);
  }
  /// Neighbouring threads read the same train row, so there is no need to rotate it.
  [[nodiscard]] __device__ int train_place(int row, int piece) const {
    return row * (train_pieces + padding_) + piece;
  }

  template <typename Visit>
  static __device__ void for_each_score(Visit visit) {
#pragma unroll
    for (int i = 0; i < thread_queries; ++i) {
#pragma unroll
      for (int j = 0; j < thread_rows; ++j) visit(i, j);
    }
  }

  /// A thread for each query goes through its candidates.
  __device__ void elect() {
    __syncthreads();  // Every candidate is in. The next come only after the next stage's barriers.
    if (thread_ >= tile_queries) return;
#pragma unroll
    for (int n = 0; n < candidate_count; ++n) keep_better(best_, shared_.candidates[n][thread_]);
  }

  Shared& shared_;
  const Operands<Piece>& operands_;
  int padding_;
  int first_query_ = static_cast<int>(blockIdx.x) * tile_queries;
  int thread_ = static_cast<int>(threadIdx.x);
  int x_ = thread_ % columns;
  int y_ = thread_ / columns;

  Piece fetched_[thread_fetches];
  float scores_[thread_queries][thread_rows];
  Candidate thread_best_[thread_queries];
  Candidate best_ = no_candidate();  ///< Of query `thread_`.
};

}  // namespace runnel::detail::cuda::ladder
