// The ladder of matching: three kernels that find each query's best dot product, with the
// parameters of match/ladder.hpp. In all of them a block owns some queries and meets every train
// row, so no score is ever written to global memory. ladder_steps.cuh has the tiled kernels' steps.
#include "core/pitched_buffer.hpp"
#include "cuda/backend.hpp"
#include "cuda/core/api.hpp"
#include "cuda/core/device.hpp"
#include "cuda/match/ladder_steps.cuh"

namespace runnel::detail::cuda {
namespace ladder {
namespace {

/// Each multiprocessor must have the registers for this many blocks, to hide their barriers.
constexpr int resident_blocks = 4;

/// The lowest rung, and the twin of shaders/match/compute/ladder_per_query.glsl.
///
/// A thread owns a query. Every multiply-add costs two loads from global memory, and a warp's 32
/// queries lie in 32 different cache lines.
__global__ void search_per_query(Operands<float> operands) {
  const int query = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (query >= operands.query_count) return;
  Candidate best = no_candidate();
  for (int row = 0; row < operands.train_count; ++row) {
    float score = 0;
    for (int piece = 0; piece < operands.pieces; ++piece) {
      score =
          add_products(score, operands.query_piece(query, piece), operands.train_piece(row, piece));
    }
    keep_higher(best, {score, row});
  }
  operands.store_best(query, best);
}

/// The middle rungs, and the twin of shaders/match/compute/ladder_tiles.glsl.
///
/// The stages hold whole rows of up to 128 floats, and longer ones take several turns. A train row
/// is read from global memory once for all of a block's queries, by neighbouring threads.
template <typename Tile>
__global__ void __launch_bounds__(Tile::threads, resident_blocks)
    search_tiles(Operands<typename Tile::Piece> operands, int padding) {
  __shared__ typename Tile::Shared shared;
  Tile tile(shared, operands, padding);
  for (int first_row = 0; first_row < operands.train_count; first_row += Tile::tile_rows) {
    tile.clear_scores();
    for (int first_piece = 0; first_piece < operands.pieces; first_piece += Tile::train_pieces) {
      __syncthreads();  // Everyone has finished with the last stages.
      tile.stage_queries(first_row, first_piece);
      tile.fetch_train(first_row, first_piece);
      tile.stage_train();
      __syncthreads();  // These stages are whole.
      tile.add_stage(0);
    }
    tile.keep_best(first_row);
  }
  tile.finish();
}

/// The highest rungs, and the twin of shaders/match/compute/ladder_chunks.glsl.
///
/// The queries stay whole, and the train rows pass them a chunk at a time. That costs barriers, and
/// frees shared memory for more blocks. A thread's share of a chunk is also small enough to wait in
/// registers, so the next can be on its way from global memory while this one is summed.
template <typename Tile>
__global__ void __launch_bounds__(Tile::threads, resident_blocks)
    search_chunks(Operands<typename Tile::Piece> operands, int padding) {
  __shared__ typename Tile::Shared shared;
  Tile tile(shared, operands, padding);
  if constexpr (Tile::prefetch) tile.fetch_train(0, 0);
  for (int first_row = 0; first_row < operands.train_count; first_row += Tile::tile_rows) {
    tile.clear_scores();
    for (int first_piece = 0; first_piece < operands.pieces; first_piece += Tile::train_pieces) {
      const int within_stage = first_piece % Tile::query_pieces;
      __syncthreads();  // Everyone has finished with the last chunk.
      if (within_stage == 0) tile.stage_queries(first_row, first_piece);
      if constexpr (!Tile::prefetch) tile.fetch_train(first_row, first_piece);
      tile.stage_train();
      __syncthreads();  // This chunk is whole.
      if constexpr (Tile::prefetch) {
        const int next_piece = first_piece + Tile::train_pieces;
        const bool last = next_piece >= operands.pieces;
        tile.fetch_train(last ? first_row + Tile::tile_rows : first_row, last ? 0 : next_piece);
      }
      tile.add_stage(within_stage);
    }
    tile.keep_best(first_row);
  }
  tile.finish();
}

template <std::size_t Index>
class RungSearch final : public match::RungKernels {
  static constexpr match::Rung rung = match::rungs[Index];
  using Piece = PieceOf<Index>;

 public:
  explicit RungSearch(Device& device)
      : RungKernels(device), stream_(launch_target(device).stream) {}

 private:
  void launch(const match::BufferBlock& queries, const match::BufferBlock& train,
              std::int64_t words, View lists) override {
    const Operands<Piece> operands{.queries = row_of<Piece>(queries.rows()),
                                   .train = row_of<Piece>(train.rows()),
                                   .lists = row_of<Neighbour>(lists),
                                   .query_count = static_cast<int>(queries.count()),
                                   .train_count = static_cast<int>(train.count()),
                                   .pieces = static_cast<int>(words / rung.piece_words)};
    const std::int64_t blocks = ceil_div(queries.count(), rung.tile_queries);
    if constexpr (rung.kernel == match::RungKernel::per_query) {
      search_per_query<<<blocks, rung.threads, 0, stream_>>>(operands);
    } else if constexpr (rung.kernel == match::RungKernel::tiles) {
      search_tiles<Tile<Index>><<<blocks, rung.threads, 0, stream_>>>(operands, rung.padding());
    } else {
      search_chunks<Tile<Index>><<<blocks, rung.threads, 0, stream_>>>(operands, rung.padding());
    }
    check_launch();
  }

  cudaStream_t stream_;
};

template <std::size_t Index = 0>
void add_rungs(Registry& registry) {
  registry.variants.push_back(match::rung_variant(
      Backend::cuda, match::rungs[Index].name, match::rungs[Index].summary,
      [](Device& device) { return std::make_unique<RungSearch<Index>>(device); }));
  if constexpr (Index + 1 < match::rungs.size()) add_rungs<Index + 1>(registry);
}

}  // namespace
}  // namespace ladder

void add_search_ladder(Registry& registry) {
  ladder::add_rungs(registry);
}

}  // namespace runnel::detail::cuda
