// The best key of each group for each query, in register tiles: step 1 of match/groups.hpp without
// matrix units. The twin of shaders/match/compute/bound.glsl.
//
// A block of 16 × 16 threads owns 128 queries by 128 train rows, and a thread 8 by 8 of their sums.
// Rows pass through shared memory a stage at a time, turned so that one word of four rows is one
// quad. Four wide loads then feed 64 multiply-adds, and arithmetic is the only limit. There are two
// stages: while the block computes from one, the next waits in registers.
//
// A thread's eight rows are neighbours, so that they lie in one group. They are dealt to two quads
// that are 16 apart, so that neighbouring threads read neighbouring quads and no bank is asked
// twice. And two threads side by side share a quad of each set, which halves the cost of a load.
#pragma once

#include "cuda/match/arithmetic.cuh"
#include "cuda/match/tiles.cuh"

namespace runnel::detail::cuda {

struct BoundPolicy {
  static constexpr int side = 16;
  static constexpr int threads = side * side;
  static constexpr int rows = match::tile_rows / side;  ///< Of each set, for a thread.
  static constexpr int stage_size = match::stage_quads * match::tile_rows;
  static_assert(stage_size == threads, "a thread brings one quad of each set to a stage");
};

/// One set's part of a stage: for each word, that word of every row of the tile.
struct TurnedStage {
  alignas(uint4) unsigned words[4 * match::stage_quads][match::tile_rows];

  /// Which quad of the stage, in the order of the tiles, a thread brings.
  static __device__ int dealt(int thread) {
    const int slot = thread % match::tile_rows;
    return thread - slot + slot / 4 % BoundPolicy::side * BoundPolicy::rows +
           slot / (4 * BoundPolicy::side) * 4 + slot % 4;
  }

  __device__ void store(int thread, const uint4& quad) {
    int word = thread / match::tile_rows * 4;
    for (const unsigned value : {quad.x, quad.y, quad.z, quad.w}) {
      words[word++][thread % match::tile_rows] = value;
    }
  }

  /// A word of the i-th row of the x-th thread.
  [[nodiscard]] __device__ unsigned at(int word, int x, int i) const {
    return words[word][i / 4 * BoundPolicy::side * 4 + x * 4 + i % 4];
  }
};

template <typename Arithmetic>
__device__ void bound_tile(const Tiles& queries, const Tiles& train, const Bounds& bounds,
                           int query_tile, int train_tile) {
  constexpr int side = BoundPolicy::side;
  constexpr int rows = BoundPolicy::rows;
  __shared__ TurnedStage stage_queries[2];
  __shared__ TurnedStage stage_train[2];
  const int thread = static_cast<int>(threadIdx.x);
  const int x = static_cast<int>(threadIdx.x / 2 % side);
  const int y = static_cast<int>(threadIdx.x / (2 * side) * 2 + threadIdx.x % 2);

  const uint4* query_quad = queries.row(query_tile * match::tile_rows) + TurnedStage::dealt(thread);
  const uint4* train_quad = train.row(train_tile * match::tile_rows) + TurnedStage::dealt(thread);
  uint4 next_query = *query_quad;
  uint4 next_train = *train_quad;

  typename Arithmetic::Sum sums[rows][rows] = {};
  for (int left = train.quads, turn = 0; left > 0; left -= match::stage_quads, turn ^= 1) {
    stage_queries[turn].store(thread, next_query);
    stage_train[turn].store(thread, next_train);
    __syncthreads();  // This stage is whole, and everyone has left the other one, written next.
    const int step = left > match::stage_quads ? BoundPolicy::stage_size : 0;
    next_query = *(query_quad += step);
    next_train = *(train_quad += step);
#pragma unroll
    for (int word = 0; word < 4 * match::stage_quads; ++word) {
#pragma unroll
      for (int i = 0; i < rows; ++i) {
#pragma unroll
        for (int j = 0; j < rows; ++j) {
          sums[i][j] = Arithmetic::add(sums[i][j], stage_queries[turn].at(word, y, i),
                                       stage_train[turn].at(word, x, j));
        }
      }
    }
  }

  // The threads of four neighbouring values of x share a group.
#pragma unroll
  for (int i = 0; i < rows; ++i) {
    auto best = sums[i][0];
#pragma unroll
    for (int j = 1; j < rows; ++j) best = Arithmetic::better(best, sums[i][j]);
    best = Arithmetic::better(best, __shfl_xor_sync(whole_warp, best, 2));
    best = Arithmetic::better(best, __shfl_xor_sync(whole_warp, best, 4));
    Key* of_query = bounds.of(query_tile * match::tile_rows + y * rows + i);
    if (x % 4 == 0) of_query[train_tile * match::tile_groups + x / 4] = Arithmetic::key_of(best);
  }
}

/// A column of the grid takes a tile of the train rows, and shares out the tiles of queries.
template <typename Arithmetic>
__global__ void __launch_bounds__(BoundPolicy::threads, 2)
    bound_tiled(Tiles queries, Tiles train, Bounds bounds) {
  // Usually no tile is wanted, which the threads see sooner by looking at one each.
  bool is_wanted = false;
  for (int tile = static_cast<int>(threadIdx.x); tile < queries.tile_count();
       tile += BoundPolicy::threads) {
    is_wanted |= bounds.wants(tile);
  }
  if (__syncthreads_or(is_wanted) == 0) return;
  for (int tile = static_cast<int>(blockIdx.y); tile < queries.tile_count();
       tile += static_cast<int>(gridDim.y)) {
    if (!bounds.wants(tile)) continue;
    bound_tile<Arithmetic>(queries, train, bounds, tile, static_cast<int>(blockIdx.x));
    __syncthreads();  // Everyone has left the last stage before the next tile's first is written.
  }
}

}  // namespace runnel::detail::cuda
