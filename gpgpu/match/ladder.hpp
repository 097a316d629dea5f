// The ladder of matching: the classic ways to find each query's best dot product on a GPU, one
// technique a rung. The CUDA kernels and the compute shaders are both built from these parameters.
#pragma once

#include <array>
#include <cstdint>

#include "match/search_kernels.hpp"

namespace runnel::detail::match {

enum class RungKernel { per_query, tiles, chunks };

/// How rows lie in shared memory.
enum class StageLayout { plain, padded, rotated };

/// The defaults are the lowest rung's.
struct Rung {
  const char* name = "per-query";
  const char* summary = "a thread a query, from global memory";
  RungKernel kernel = RungKernel::per_query;
  int threads = 128;
  int tile_queries = 128;  ///< A block owns this many queries,
  int tile_rows = 1;       ///< and meets the train rows this many at a time.
  int thread_queries = 1;  ///< A thread sums thread_queries × thread_rows dot products at once.
  int thread_rows = 1;
  int piece_words = 1;    ///< A piece is what one load moves.
  int stage_words = 128;  ///< Of each row, in shared memory at once.
  int chunk_words = 32;   ///< The same for train rows, where they come in chunks.
  StageLayout layout = StageLayout::plain;
  bool best_in_registers = false;
  bool prefetch = false;

  /// The pieces left empty after each row of a stage.
  [[nodiscard]] constexpr int padding() const { return layout == StageLayout::padded ? 1 : 0; }
  [[nodiscard]] constexpr int train_words() const {
    return kernel == RungKernel::chunks ? chunk_words : stage_words;
  }
  /// How many rows compete for each query in shared memory.
  [[nodiscard]] constexpr int candidates() const {
    return best_in_registers ? tile_rows / thread_rows : tile_rows;
  }
  [[nodiscard]] constexpr int shared_bytes() const {
    if (kernel == RungKernel::per_query) return 0;
    const int padding_words = padding() * piece_words;
    return 4 * (tile_queries * (stage_words + padding_words + 2 * candidates()) +
                tile_rows * (train_words() + padding_words));
  }
};

/// Each rung is the one below it, but for what is set here.
inline constexpr auto rungs = [] {
  std::array<Rung, 11> ladder;
  Rung* rung = ladder.data();
  const auto climb = [&rung](const char* name, const char* summary) {
    rung[1] = rung[0];
    ++rung;
    rung->name = name;
    rung->summary = summary;
  };

  climb("tiled-16", "16x16 tiles in shared memory, a score a thread");
  rung->kernel = RungKernel::tiles;
  rung->tile_queries = rung->tile_rows = 16;
  rung->threads = 256;

  climb("padded", "rows padded against bank conflicts");
  rung->layout = StageLayout::padded;

  climb("wide-loads", "four floats a load");
  rung->piece_words = 4;

  climb("four-rows", "four train rows a thread");
  rung->thread_rows = 4;

  climb("register-best", "the running best kept in registers, and reduced once");
  rung->best_in_registers = true;

  climb("rotated-32", "32x32 tiles, with rows rotated in place of padding");
  rung->layout = StageLayout::rotated;
  rung->tile_queries = rung->tile_rows = 32;

  climb("two-queries", "two queries by four train rows a thread");
  rung->thread_queries = 2;

  climb("half-threads", "half the threads, so that all of them score");
  rung->threads = 128;

  climb("chunked", "train rows staged 32 floats at a time");
  rung->kernel = RungKernel::chunks;

  climb("prefetched", "the next chunk fetched while this one is summed");
  rung->prefetch = true;
  return ladder;
}();

/// A rung on a GPU. It needs no memory but the rows as they came, and lists one neighbour.
class RungKernels : public SearchKernels {
 public:
  explicit RungKernels(Device& device) : device_(device) {}

  [[nodiscard]] Capacity capacity(const Form& form) const override {
    return {.most_rows = rows_in_a_batch(device_, form),
            .longest_list = 1,
            .row_bytes = 4.0 * static_cast<double>(form.words())};
  }
  std::unique_ptr<Block> upload(const Form& form, const Rows& rows) final {
    return std::make_unique<BufferBlock>(device_, form, rows);
  }
  std::unique_ptr<Searcher> prepare(const Form& form, const SearchSize& most) final {
    return std::make_unique<RungSearcher>(*this, form, most);
  }

 private:
  struct RungSearcher final : BufferSearcher {
    RungSearcher(RungKernels& rung, const Form& form, const SearchSize& most)
        : BufferSearcher(rung.device_, most), kernels(rung), words(form.words()) {}

    void search(Block& queries, Block& train, std::int64_t /*k*/) override {
      kernels.launch(static_cast<BufferBlock&>(queries), static_cast<BufferBlock&>(train), words,
                     lists_on_device());
    }

    RungKernels& kernels;
    std::int64_t words;
  };

  virtual void launch(const BufferBlock& queries, const BufferBlock& train, std::int64_t words,
                      View lists) = 0;

  Device& device_;
};

}  // namespace runnel::detail::match
