// What every rung of the ladder reads and writes. The twin of
// shaders/match/compute/ladder_operands.glsl.
//
// Rows are read in pieces of one float or four. Either way their products are added in order, so
// equal rows get equal scores wherever they lie.
#pragma once

#include <cfloat>
#include <cstdint>

#include "cuda/match/arithmetic.cuh"

namespace runnel::detail::cuda::ladder {

__device__ inline float add_products(float sum, float query, float row) {
  return fmaf(query, row, sum);
}

__device__ inline float add_products(float sum, float4 query, float4 row) {
  sum = add_products(sum, query.x, row.x);
  sum = add_products(sum, query.y, row.y);
  sum = add_products(sum, query.z, row.z);
  return add_products(sum, query.w, row.w);
}

/// A train row and its dot product with some query.
struct alignas(8) Candidate {
  float score;
  int row;
};

__device__ inline Candidate no_candidate() {
  return {-FLT_MAX, -1};
}

/// For rows that are met in order: a tie stays with the earlier.
__device__ inline void keep_higher(Candidate& best, Candidate later) {
  if (later.score > best.score) best = later;
}

/// For rows that are met in any order.
__device__ inline void keep_better(Candidate& best, Candidate other) {
  if (other.score > best.score || (other.score == best.score && other.row < best.row)) best = other;
}

template <typename Piece>
struct Operands {
  const Piece* queries;
  const Piece* train;
  Neighbour* lists;
  int query_count;
  int train_count;
  int pieces;  ///< Of a row.

  /// Past a row's end both give zeros, which change no sum. Past the last row they repeat it, and
  /// the copies lose every tie to it.
  [[nodiscard]] __device__ Piece query_piece(int query, int piece) const {
    const std::int64_t kept_query = min(query, query_count - 1);
    return piece < pieces ? __ldg(&queries[kept_query * pieces + piece]) : Piece{};
  }
  [[nodiscard]] __device__ Piece train_piece(int row, int piece) const {
    const std::int64_t kept_row = min(row, train_count - 1);
    return piece < pieces ? __ldg(&train[kept_row * pieces + piece]) : Piece{};
  }

  __device__ void store_best(int query, Candidate best) const {
    if (query < query_count) lists[query] = {float_key(-best.score), best.row};
  }
};

}  // namespace runnel::detail::cuda::ladder
