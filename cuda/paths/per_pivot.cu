// The lowest rung: one pass over the matrix for each pivot vertex. The twin of
// shaders/paths/compute/relax_per_pivot.glsl.
//
// A thread owns a few entries of one column, so that it has several loads in flight, and reads them
// and both legs of the way through the pivot straight from global memory. The whole matrix moves
// for one add and one min an entry, so memory is the limit.
#include "cuda/backend.hpp"
#include "cuda/core/api.hpp"
#include "cuda/core/device.hpp"
#include "cuda/core/matrix_ref.cuh"
#include "cuda/paths/find_tile.cuh"
#include "paths/tiles/ladder.hpp"

namespace runnel::detail::cuda {
namespace {

constexpr int tile_rows = apsp::per_pivot_tile_rows;
constexpr int tile_columns = apsp::per_pivot_tile_columns;

__global__ void relax_per_pivot(MatrixRef<int> c, MatrixRef<int> a, MatrixRef<int> b,
                                TileGrid grid) {
  Tile tile;
  if (!find_tile<tile_rows, tile_columns>(grid, tile)) return;
  const int column = tile.left + static_cast<int>(threadIdx.x);
  if (column >= tile.right) return;

  int best[tile_rows];
#pragma unroll
  for (int i = 0; i < tile_rows; ++i) best[i] = c(min(tile.top + i, tile.bottom - 1), column);
  const int from_pivot = b(0, column);
#pragma unroll
  for (int i = 0; i < tile_rows; ++i) {
    const int row = min(tile.top + i, tile.bottom - 1);
    const int through = a(0, row) + from_pivot;
    if (through < best[i]) c(row, column) = through;
  }
}

class PerPivotKernels final : public apsp::TileKernels {
 public:
  explicit PerPivotKernels(Device& device) : stream_(launch_target(device).stream) {}

  [[nodiscard]] apsp::Tiling tiling() const override { return apsp::per_pivot_tiling; }

  /// A single vertex is closed already.
  void close(View /*tile*/) override {}

  void relax(View c, View a, View b, std::span<const apsp::Region> regions) override {
    const TileGrid grid(regions, tile_rows, tile_columns, tiling().close_size);
    relax_per_pivot<<<grid.blocks, tile_columns, 0, stream_>>>(ref_of<int>(c), ref_of<int>(a),
                                                               ref_of<int>(b), grid);
    check_launch();
  }

 private:
  cudaStream_t stream_;
};

}  // namespace

std::unique_ptr<Kernels> build_per_pivot(Device& device) {
  return std::make_unique<PerPivotKernels>(device);
}

}  // namespace runnel::detail::cuda
