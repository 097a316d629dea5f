// Rows in the tiles of match/groups.hpp. The twin of shaders/match/compute/tiles.glsl and
// pack.glsl.
#pragma once

#include <cstdint>

#include "match/groups.hpp"

namespace runnel::detail::cuda {

inline constexpr unsigned whole_warp = ~0U;

/// A block's rows as they came.
struct PlainRows {
  const uint4* data;
  int count;
  int quads;

  /// Past the last row it repeats that row, and past the last quad it is zero.
  [[nodiscard]] __device__ uint4 quad(int row, int index) const {
    return index < quads ? __ldg(&data[std::int64_t{min(row, count - 1)} * quads + index])
                         : uint4{};
  }
};

struct Tiles {
  uint4* data;
  int count;  ///< Of rows, without those that repeat.
  int quads;  ///< Of a row: whole stages.

  [[nodiscard]] __host__ __device__ int tile_count() const {
    return (count + match::tile_rows - 1) / match::tile_rows;
  }
  /// A row's first quad. Its next is match::tile_rows further on.
  [[nodiscard]] __device__ uint4* row(int index) const {
    return data + std::int64_t{index / match::tile_rows} * quads * match::tile_rows +
           index % match::tile_rows;
  }
};

/// The table of bounds, and which tiles of queries a launch is for.
struct Bounds {
  match::Key* keys;
  int stride;
  const int* wanted_tiles;  ///< Null for all.

  [[nodiscard]] __device__ match::Key* of(int query) const {
    return keys + std::int64_t{query} * stride;
  }
  [[nodiscard]] __device__ bool wants(int tile) const {
    return wanted_tiles == nullptr || wanted_tiles[tile] != 0;
  }
};

/// Raises a value in global memory to the warp's largest. Floats that are not negative sort as
/// their bits do.
__device__ inline void raise_to(float* largest, float value) {
  for (int apart = 16; apart > 0; apart /= 2) {
    value = fmaxf(value, __shfl_xor_sync(whole_warp, value, apart));
  }
  if (threadIdx.x % 32 == 0) atomicMax(reinterpret_cast<int*>(largest), __float_as_int(value));
}

/// A block packs a tile, a row a thread. Unless `magnitude` is null, the words are floats, and it
/// is raised to the largest.
static __global__ void __launch_bounds__(match::tile_rows)
    pack_tiles(PlainRows rows, Tiles tiles, float* magnitude) {
  const int row = static_cast<int>(blockIdx.x * match::tile_rows + threadIdx.x);
  uint4* packed = tiles.row(row);
  float largest = 0;
#pragma unroll 8
  for (int index = 0; index < tiles.quads; ++index) {
    const uint4 quad = rows.quad(row, index);
    packed[std::int64_t{index} * match::tile_rows] = quad;
    for (const unsigned word : {quad.x, quad.y, quad.z, quad.w}) {
      largest = fmaxf(largest, fabsf(__uint_as_float(word)));
    }
  }
  if (magnitude != nullptr) raise_to(magnitude, largest);
}

}  // namespace runnel::detail::cuda
