// The tuned search: which arithmetic and which matrix units serve each form, and the launches.
//
// Bounds from the matrix units are a little low, so rows that are nearly tied cost extra visits. A
// query that runs out of patience marks its tile, and two more launches redo the marked tiles from
// exact bounds. They are always queued, and end at once if nothing is marked, so the host never
// waits.
#include <algorithm>
#include <type_traits>

#include "core/pitched_buffer.hpp"
#include "cuda/backend.hpp"
#include "cuda/core/api.hpp"
#include "cuda/core/device.hpp"
#include "cuda/match/bound_tiled.cuh"
#include "cuda/match/bound_units.cuh"
#include "cuda/match/select.cuh"

namespace runnel::detail::cuda {
namespace {

using match::Form;
using match::tile_rows;
using match::tiles_for;

/// Visits beyond k. About here, visiting costs a query as much as its exact bounds would.
constexpr int extra_visits = 32;

template <typename SomeArithmetic, typename SomeUnits, bool IsDistance>
struct Method {
  using Arithmetic = SomeArithmetic;
  using Units = SomeUnits;
  /// The chunks of a SIFT descriptor in bytes and in halves, and of an ORB descriptor in bits.
  static constexpr int usual_chunks = std::is_same_v<Units, ByteUnits> ? 2 : 4;
  using Usual = UnitsPolicy<Units, IsDistance, usual_chunks>;
  using General = UnitsPolicy<Units, IsDistance, 0>;
};

template <typename Visitor>
auto visit_method(const Form& form, Visitor visitor) {
  const bool dot = form.score == match::Score::dot;
  if (form.type == ElementType::f32) {
    return dot ? visitor(Method<FloatDot, HalfUnits, false>())
               : visitor(Method<FloatL2, HalfUnits, true>());
  }
  if (form.score == match::Score::hamming) return visitor(Method<Hamming, BitUnits, true>());
  return dot ? visitor(Method<ByteDot, ByteUnits, false>())
             : visitor(Method<ByteL2, ByteUnits, true>());
}

/// What one block's rows are packed into, in the order in which they lie in one allocation.
struct Packing {
  std::int64_t tile_quads;
  std::int64_t slab_chunks;  ///< 0 without matrix units.

  template <typename Units>
  static Packing of(const Form& form, bool on_units) {
    const std::int64_t quads = form.words() / 4;
    return {round_up(quads, match::stage_quads),
            on_units ? ceil_div(Units::packed_quads(quads), chunk_quads) : 0};
  }

  /// The last two are the row's measures.
  [[nodiscard]] std::int64_t row_words() const {
    return 4 * (tile_quads + slab_chunks * chunk_quads) + 2;
  }
};

template <typename Units>
class PackedBlock final : public match::BufferBlock {
  using Sum = typename Units::Sum;

 public:
  PackedBlock(Device& device, cudaStream_t stream, const Form& form, const match::Rows& from,
              const Packing& packing)
      : BufferBlock(device, form, from),
        stream_(stream),
        padded_rows_(tiles_for(count()) * tile_rows),
        packed_(device, padded_rows_ * packing.row_words() + sizeof(BlockMeasures) / 4),
        plain_{row_of<uint4>(rows()), static_cast<int>(count()),
               static_cast<int>(form.words() / 4)},
        tiles_{row_of<uint4>(packed_.view()), plain_.count, static_cast<int>(packing.tile_quads)} {
    slabs_.data = tiles_.data + padded_rows_ * packing.tile_quads;
    slabs_.squares =
        reinterpret_cast<Sum*>(slabs_.data + padded_rows_ * packing.slab_chunks * chunk_quads);
    slabs_.lost_squares = slabs_.squares + padded_rows_;
    slabs_.block = reinterpret_cast<BlockMeasures*>(slabs_.lost_squares + padded_rows_);
    slabs_.count = static_cast<int>(padded_rows_ / slab_rows);
    slabs_.chunks = static_cast<int>(packing.slab_chunks);
  }

  void pack() override {
    const bool measures = std::is_same_v<Sum, float> && slabs_.chunks > 0;
    if (measures) {
      check(cudaMemsetAsync(slabs_.block, 0, sizeof(BlockMeasures), stream_), "clear memory");
    }
    pack_tiles<<<tiles_.tile_count(), tile_rows, 0, stream_>>>(
        plain_, tiles_, measures ? &slabs_.block->magnitude : nullptr);
    check_launch();
    if (slabs_.chunks == 0) return;
    pack_slabs<Units><<<tiles_.tile_count(), tile_slabs * 32, 0, stream_>>>(plain_, slabs_);
    check_launch();
  }

  [[nodiscard]] const Tiles& tiles() const { return tiles_; }
  [[nodiscard]] const Slabs<Sum>& slabs() const { return slabs_; }

 private:
  cudaStream_t stream_;
  std::int64_t padded_rows_;
  FoldedWords packed_;
  PlainRows plain_;
  Tiles tiles_;
  Slabs<Sum> slabs_{};
};

template <typename SomeMethod>
class GroupSearcher final : public match::BufferSearcher {
  using Arithmetic = typename SomeMethod::Arithmetic;
  using Block = PackedBlock<typename SomeMethod::Units>;

 public:
  GroupSearcher(Device& device, const LaunchTarget& target, const Form& form,
                const match::SearchSize& most)
      : BufferSearcher(device, most),
        target_(target),
        dimension_(static_cast<int>(form.dimension)),
        bounds_(device, match::bound_count(most)),
        defeated_tiles_(device, tiles_for(most.queries)) {}

  void search(match::Block& query_block, match::Block& train_block, std::int64_t k) override {
    const auto& queries = static_cast<Block&>(query_block);
    const auto& train = static_cast<Block&>(train_block);
    const int train_tiles = train.tiles().tile_count();
    Bounds bounds{row_of<Key>(bounds_.view()), train_tiles * match::tile_groups, nullptr};
    Selection selection{row_of<Neighbour>(lists_on_device()), static_cast<int>(k), no_limit,
                        nullptr};
    std::int64_t grid_rows = queries.tiles().tile_count();
    std::int64_t selecting_blocks = queries.count();

    if (train.slabs().chunks > 0) {
      int* defeated = row_of<int>(defeated_tiles_.view());
      check(cudaMemsetAsync(defeated, 0, grid_rows * sizeof(int), target_.stream), "clear memory");
      if (train.slabs().chunks == SomeMethod::usual_chunks) {
        bound_roughly<typename SomeMethod::Usual>(queries, train, bounds);
      } else {
        bound_roughly<typename SomeMethod::General>(queries, train, bounds);
      }
      select(queries, train, bounds,
             {selection.lists, selection.k, selection.k + extra_visits, defeated},
             selecting_blocks);
      // Grids that only just fill the GPU end sooner when there is nothing to do.
      bounds.wanted_tiles = defeated;
      grid_rows = std::min(grid_rows, ceil_div(2 * target_.resident_blocks, train_tiles));
      selecting_blocks = std::min(selecting_blocks, 16 * target_.resident_blocks);
    }
    bound_tiled<Arithmetic>
        <<<dim3(train_tiles, grid_rows), BoundPolicy::threads, 0, target_.stream>>>(
            queries.tiles(), train.tiles(), bounds);
    check_launch();
    select(queries, train, bounds, selection, selecting_blocks);
  }

 private:
  static constexpr int no_limit = -1;

  /// The train rows are shared among as many blocks as fill the GPU once.
  template <typename Policy>
  void bound_roughly(const Block& queries, const Block& train, const Bounds& bounds) const {
    const std::int64_t blocks = ceil_div(target_.resident_blocks, 2) * Policy::resident_blocks;
    const std::int64_t columns =
        ceil_div(queries.slabs().count, Policy::query_slabs * Policy::warps);
    const std::int64_t rows =
        std::clamp<std::int64_t>(blocks / columns, 1, train.tiles().tile_count());
    bound_on_units<Policy><<<dim3(columns, rows), 32 * Policy::warps, 0, target_.stream>>>(
        queries.slabs(), train.slabs(), bounds, dimension_);
    check_launch();
  }

  void select(const Block& queries, const Block& train, const Bounds& bounds,
              const Selection& selection, std::int64_t blocks) const {
    select_nearest<Arithmetic>
        <<<blocks, match::group_rows, 2 * selection.k * sizeof(Entry), target_.stream>>>(
            queries.tiles(), train.tiles(), bounds, selection);
    check_launch();
  }

  LaunchTarget target_;
  int dimension_;
  FoldedWords bounds_;
  FoldedWords defeated_tiles_;
};

class TunedSearch final : public match::SearchKernels {
 public:
  /// Some GPUs before Ampere have no matrix units, and emulate them slowly.
  TunedSearch(Device& device, bool on_units)
      : device_(device),
        target_(launch_target(device)),
        on_units_(on_units && target_.capability >= 80) {}

  [[nodiscard]] match::Capacity capacity(const Form& form) const override {
    return {.most_rows = match::rows_in_a_batch(device_, form),
            .longest_list = match::longest_selection,
            .row_bytes = 4.0 * static_cast<double>(form.words() + packing_of(form).row_words()),
            .pair_bytes = match::bound_bytes_a_pair};
  }

  std::unique_ptr<match::Block> upload(const Form& form, const match::Rows& rows) override {
    return visit_method(form, [&]<typename M>(M) -> std::unique_ptr<match::Block> {
      return std::make_unique<PackedBlock<typename M::Units>>(device_, target_.stream, form, rows,
                                                              packing_of(form));
    });
  }

  std::unique_ptr<match::Searcher> prepare(const Form& form,
                                           const match::SearchSize& most) override {
    return visit_method(form, [&]<typename M>(M) -> std::unique_ptr<match::Searcher> {
      return std::make_unique<GroupSearcher<M>>(device_, target_, form, most);
    });
  }

 private:
  [[nodiscard]] Packing packing_of(const Form& form) const {
    return visit_method(
        form, [&]<typename M>(M) { return Packing::of<typename M::Units>(form, on_units_); });
  }

  Device& device_;
  LaunchTarget target_;
  bool on_units_;
};

}  // namespace

void add_tuned_searches(Registry& registry) {
  const auto add = [&](const char* name, const char* summary, bool on_units) {
    registry.variants.push_back(match::tuned_search_variant(
        Backend::cuda, summary,
        [on_units](Device& device) { return std::make_unique<TunedSearch>(device, on_units); }));
    registry.variants.back().name = name;
    registry.variants.back().uses_matrix_units = on_units;
  };
  add("register-tiles", "8x8 sums a thread, then the best groups scored again", false);
  add(tuned_variant, "bounds from the matrix units, then the best groups scored exactly", true);
}

}  // namespace runnel::detail::cuda
