// The tuned variant: which arithmetic and which tiles serve each lane type.
#include "cuda/apsp/close.cuh"
#include "cuda/apsp/kernels.hpp"
#include "cuda/apsp/relax_tuned.cuh"
#include "cuda/device.hpp"

namespace runnel::detail::cuda {
namespace {

/// A pivot 256 deep loads and stores C once for 256 relaxations, which leaves arithmetic as the
/// only limit.
constexpr apsp::Tiling tuned_tiling{.pivot_depth = 256, .close_size = 128};

/// `Large` does nearly all of the work. `Small` has a quarter of its tile, for products too small
/// to give every multiprocessor a large one.
template <typename Large, typename Small = RelaxPolicy<typename Large::Arithmetic, 1, 16>>
class TunedKernels final : public apsp::TileKernels {
 public:
  explicit TunedKernels(Device& device) : target_(launch_target(device)) {}

  [[nodiscard]] apsp::Tiling tiling() const override { return tuned_tiling; }

  void close(View tile) override {
    launch_close<typename Large::Arithmetic, tuned_tiling.close_size>(tile, target_.stream);
  }

  void relax(View c, View a, View b, std::span<const apsp::Region> regions) override {
    const TileGrid large(regions, Large::tile_rows, Large::tile_columns, tuned_tiling.close_size);
    if (large.blocks >= 2 * target_.multiprocessors) {
      launch_relax_tuned<Large>(c, a, b, large, target_.stream);
    } else {
      const TileGrid small(regions, Small::tile_rows, Small::tile_columns, tuned_tiling.close_size);
      launch_relax_tuned<Small>(c, a, b, small, target_.stream);
    }
  }

 private:
  LaunchTarget target_;
};

template <typename Arithmetic, int Groups, int StageDepth>
std::unique_ptr<Kernels> make(Device& device) {
  return std::make_unique<TunedKernels<RelaxPolicy<Arithmetic, Groups, StageDepth>>>(device);
}

}  // namespace

std::unique_ptr<Kernels> build_tuned(Device& device, Lane lane, apsp::Signs signs) {
  switch (lane) {
    case Lane::u16: return make<PairOfUint16, 2, 8>(device);
    case Lane::i32: return make<Int32, 2, 8>(device);
    case Lane::f32:
      return signs == apsp::Signs::any ? make<Floating<float>, 2, 8>(device)
                                       : make<NonNegativeFloat, 2, 16>(device);
    case Lane::f64: break;
  }
  // Doubles take two registers each, so a thread has room for one group.
  return make<Floating<double>, 1, 16>(device);
}

}  // namespace runnel::detail::cuda
