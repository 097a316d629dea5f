// The k nearest rows of each query, from its bounds: step 2 of match/groups.hpp. The twin of
// shaders/match/compute/select.glsl.
//
// A block is one warp, and owns a query. It takes the groups in the order of their bounds, scores
// each with a thread a row, and inserts the good ones into a sorted list in shared memory. A group
// stands for the best neighbour that it could hold: its bound, at its first row. Once that cannot
// enter the list, no later group's can.
#pragma once

#include <limits>
#include <utility>

#include "cuda/match/arithmetic.cuh"
#include "cuda/match/tiles.cuh"

namespace runnel::detail::cuda {

struct Selection {
  Neighbour* lists;
  int k;
  /// A query gives up after this many groups, and marks its tile, which then gets exact bounds.
  int patience;  ///< Negative for no limit.
  int* defeated_tiles;
};

/// A neighbour as one number, which sorts as it does.
using Entry = long long;
inline constexpr Entry nobody = std::numeric_limits<Entry>::max();

__device__ inline Entry entry_of(Key key, int index) {
  return static_cast<Entry>(static_cast<unsigned long long>(key) << 32 |
                            static_cast<unsigned>(index));
}

__device__ inline Neighbour neighbour_of(Entry entry) {
  return {static_cast<Key>(entry >> 32), static_cast<int>(entry)};
}

/// The first of the threads' entries, for every thread.
__device__ inline Entry least(Entry mine) {
  for (int apart = match::group_rows / 2; apart > 0; apart /= 2) {
    mine = min(mine, __shfl_xor_sync(whole_warp, mine, apart));
  }
  return mine;
}

/// The first group that sorts after `previous`, for every thread.
__device__ inline Entry next_group(const Key* bounds, int tiles, Entry previous) {
  Entry next = nobody;
#pragma unroll 4
  for (int tile = static_cast<int>(threadIdx.x); tile < tiles; tile += match::group_rows) {
    const int4 keys = __ldg(reinterpret_cast<const int4*>(bounds) + tile);
    int row = tile * match::tile_rows;
    for (const Key key : {keys.x, keys.y, keys.z, keys.w}) {
      const Entry group = entry_of(key, row);
      if (group > previous) next = min(next, group);
      row += match::group_rows;
    }
  }
  return least(next);
}

template <typename Arithmetic>
__device__ Entry score(const uint4* query, const Tiles& train, int index) {
  const uint4* row = train.row(index);
  typename Arithmetic::Sum sum{};
#pragma unroll 4
  for (int quad = 0; quad < train.quads; ++quad) {
    sum = accumulate<Arithmetic>(sum, __ldg(query), __ldg(row));
    query += match::tile_rows;
    row += match::tile_rows;
  }
  return index < train.count ? entry_of(Arithmetic::key_of(sum), index) : nobody;
}

/// Copies a sorted list with one more entry in it, and without its last.
__device__ inline void insert(Entry* to, const Entry* from, int k, Entry entry) {
#pragma unroll 1
  for (int i = static_cast<int>(threadIdx.x); i < k; i += match::group_rows) {
    const Entry kept = min(from[i], entry);
    to[i] = i > 0 ? max(from[i - 1], kept) : kept;
  }
}

template <typename Arithmetic>
__device__ void select_for(int query, const Tiles& queries, const Tiles& train,
                           const Bounds& bounds, const Selection& selection) {
  extern __shared__ Entry lists[];  // Two of k entries.
  const int thread = static_cast<int>(threadIdx.x);
  const int k = selection.k;
  Entry* list = lists;
  Entry* spare = lists + k;
  for (int i = thread; i < k; i += match::group_rows) list[i] = nobody;
  __syncwarp();  // The list is whole.

  Entry group = std::numeric_limits<Entry>::min();
  for (int visits = 0;; ++visits) {
    group = next_group(bounds.of(query), train.tile_count(), group);
    if (group >= list[k - 1]) break;
    if (visits == selection.patience) {
      selection.defeated_tiles[query / match::tile_rows] = 1;
      break;
    }
    Entry mine = score<Arithmetic>(queries.row(query), train, neighbour_of(group).index + thread);
    for (Entry best = least(mine); best < list[k - 1]; best = least(mine)) {
      insert(spare, list, k, best);
      if (mine == best) mine = nobody;
      std::swap(list, spare);
      __syncwarp();  // The new list is whole, and everyone has left the old, which is written next.
    }
  }
  for (int i = thread; i < k; i += match::group_rows) {
    selection.lists[std::int64_t{query} * k + i] = neighbour_of(list[i]);
  }
}

/// The most blocks that a multiprocessor holds: 32 on data-centre GPUs, and 16 or more on the rest.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
constexpr int resident_selections = 32;
#else
constexpr int resident_selections = 16;
#endif

template <typename Arithmetic>
__global__ void __launch_bounds__(match::group_rows, resident_selections)
    select_nearest(Tiles queries, Tiles train, Bounds bounds, Selection selection) {
  for (int query = static_cast<int>(blockIdx.x); query < queries.count;
       query += static_cast<int>(gridDim.x)) {
    if (!bounds.wants(query / match::tile_rows)) continue;
    select_for<Arithmetic>(query, queries, train, bounds, selection);
    __syncwarp();  // The list has been written out before it is cleared for the next query.
  }
}

}  // namespace runnel::detail::cuda
