// The middle rungs of the ladder: one kernel, with the parameters of paths/tiles/ladder.hpp. The
// twin of shaders/paths/compute/relax_staged.glsl.
//
// A block of 32 × 32 threads owns a tile of C, and stages the parts of the two panels that the tile
// needs in shared memory. Each staged value then serves a whole row or column of the tile. With
// one result a thread, a relaxation still costs two shared loads; with r × c results in registers
// it costs (r + c) / (r c), and that is what the higher rungs gain.
#include <utility>

#include "cuda/backend.hpp"
#include "cuda/core/device.hpp"
#include "cuda/paths/close.cuh"
#include "cuda/paths/find_tile.cuh"
#include "paths/tiles/ladder.hpp"

namespace runnel::detail::cuda {
namespace {

constexpr int block_side = apsp::StagedRung::block_side;

template <std::size_t Index>
struct Rung {
  static constexpr apsp::StagedRung parameters = apsp::staged_rungs[Index];
  static constexpr int stage_depth = parameters.stage_depth;
  static constexpr int thread_rows = parameters.thread_rows;
  static constexpr int thread_columns = parameters.thread_columns;
  static constexpr int tile_rows = parameters.tile_rows();
  static constexpr int tile_columns = parameters.tile_columns();
};

/// Where in a tile a thread's result lies, along an axis on which it has Count of them. They come
/// in pairs, so that one shared load fetches two.
template <int Count>
__device__ int place_of(int thread, int result) {
  return Count == 1 ? thread : (result / 2 * block_side + thread) * 2 + result % 2;
}

/// Fills a stage from columns [first, last) of a panel. Past the panel's edges it repeats the last
/// row, which changes no minimum, and the last column, for results that are never stored.
template <int Depth, int Width>
__device__ void fill_stage(int (&stage)[Depth][Width], MatrixRef<int> panel, int first_k, int first,
                           int last) {
  for (int k = static_cast<int>(threadIdx.y); k < Depth; k += block_side) {
#pragma unroll
    for (int step = 0; step < Width; step += block_side) {
      const int i = step + static_cast<int>(threadIdx.x);
      stage[k][i] = panel(min(first_k + k, panel.rows - 1), min(first + i, last - 1));
    }
  }
}

template <typename Rung>
__global__ void __launch_bounds__(block_side* block_side)
    relax_staged(MatrixRef<int> c, MatrixRef<int> a, MatrixRef<int> b, TileGrid grid) {
  alignas(16) __shared__ int to_pivot[Rung::stage_depth][Rung::tile_rows];
  alignas(16) __shared__ int from_pivot[Rung::stage_depth][Rung::tile_columns];
  Tile tile;
  if (!find_tile<Rung::tile_rows, Rung::tile_columns>(grid, tile)) return;
  const int x = static_cast<int>(threadIdx.x);
  const int y = static_cast<int>(threadIdx.y);

  for (int sweep_top = 0; tile.top + sweep_top < tile.bottom;
       sweep_top += block_side * Rung::thread_rows) {
    int best[Rung::thread_rows][Rung::thread_columns];
    const auto for_each_result = [&](auto visit) {
#pragma unroll
      for (int i = 0; i < Rung::thread_rows; ++i) {
#pragma unroll
        for (int j = 0; j < Rung::thread_columns; ++j) {
          visit(best[i][j], sweep_top + place_of<Rung::thread_rows>(y, i),
                place_of<Rung::thread_columns>(x, j));
        }
      }
    };
    const auto inside = [&](int row, int column) {
      return tile.top + row < tile.bottom && tile.left + column < tile.right;
    };

    for_each_result([&](int& result, int row, int column) {
      result = inside(row, column) ? c(tile.top + row, tile.left + column) : 0;
    });
    for (int first_k = 0; first_k < a.rows; first_k += Rung::stage_depth) {
      // A stage that holds the whole pivot serves every sweep.
      if (sweep_top == 0 || a.rows > Rung::stage_depth) {
        __syncthreads();  // Everyone has finished with the last stage.
        fill_stage(to_pivot, a, first_k, tile.top, tile.bottom);
        fill_stage(from_pivot, b, first_k, tile.left, tile.right);
        __syncthreads();  // This stage is whole.
      }
#pragma unroll
      for (int k = 0; k < Rung::stage_depth; ++k) {
        for_each_result([&](int& result, int row, int column) {
          result = Int32::relax(result, to_pivot[k][row], from_pivot[k][column]);
        });
      }
    }
    for_each_result([&](int result, int row, int column) {
      if (inside(row, column)) c(tile.top + row, tile.left + column) = result;
    });
  }
}

template <typename Rung>
class StagedKernels final : public apsp::TileKernels {
 public:
  explicit StagedKernels(Device& device) : stream_(launch_target(device).stream) {}

  [[nodiscard]] apsp::Tiling tiling() const override { return Rung::parameters.tiling; }

  void close(View tile) override {
    launch_close<Int32, Rung::parameters.tiling.close_size>(tile, stream_);
  }

  void relax(View c, View a, View b, std::span<const apsp::Region> regions) override {
    const TileGrid grid(regions, Rung::tile_rows, Rung::tile_columns, tiling().close_size);
    relax_staged<Rung><<<grid.blocks, dim3(block_side, block_side), 0, stream_>>>(
        ref_of<int>(c), ref_of<int>(a), ref_of<int>(b), grid);
    check_launch();
  }

 private:
  cudaStream_t stream_;
};

template <std::size_t Index = 0>
std::unique_ptr<Kernels> make_rung(Device& device, std::size_t rung) {
  if constexpr (Index + 1 < apsp::staged_rungs.size()) {
    if (rung != Index) return make_rung<Index + 1>(device, rung);
  }
  return std::make_unique<StagedKernels<Rung<Index>>>(device);
}

}  // namespace

std::unique_ptr<Kernels> build_staged(Device& device, std::size_t rung) {
  return make_rung(device, rung);
}

}  // namespace runnel::detail::cuda
