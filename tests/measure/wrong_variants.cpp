#include "measure/wrong_variants.hpp"

#include <algorithm>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "apsp/tile_kernels.hpp"
#include "mat4/product_kernels.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::measure {
namespace {

class FlawedKernels final : public apsp::TileKernels {
 public:
  FlawedKernels(Flaw flaw, Device& device, std::unique_ptr<Kernels> sound)
      : flaw_(flaw),
        device_(device),
        owner_(std::move(sound)),
        sound_(dynamic_cast<TileKernels&>(*owner_)) {}

  [[nodiscard]] apsp::Tiling tiling() const override { return sound_.tiling(); }
  void close(View tile) override { sound_.close(tile); }

  void relax(View c, View a, View b, std::span<const apsp::Region> regions) override {
    std::vector<apsp::Region> kept(regions.begin(), regions.end());
    if (flaw_ == Flaw::throws) throw UnsupportedError("a refusal without cause");
    if (flaw_ == Flaw::transposes_product && c.rows == c.columns) std::swap(a, b);
    if (flaw_ == Flaw::drops_last_tile) {
      const std::int64_t last_tile = (c.rows - 1) / tiling().close_size * tiling().close_size;
      for (apsp::Region& region : kept) region.rows = std::min(region.rows, last_tile - region.row);
      std::erase_if(kept, [](const apsp::Region& region) { return region.rows <= 0; });
    }
    if (!kept.empty()) sound_.relax(c, a, b, kept);
    if (flaw_ == Flaw::writes_nan) {
      const float nan = std::numeric_limits<float>::quiet_NaN();
      device_.queue().upload(c.part(c.rows - 1, 0, 1, 1), &nan, sizeof nan);
    }
  }

 private:
  Flaw flaw_;
  Device& device_;
  std::unique_ptr<Kernels> owner_;
  TileKernels& sound_;
};

/// Spoils the products as they arrive on the host.
class FlawedBatch final : public mat4::Batch {
 public:
  FlawedBatch(Flaw flaw, std::span<float> c, std::unique_ptr<Batch> sound)
      : flaw_(flaw), c_(c), sound_(std::move(sound)) {}

  void multiply() override { sound_->multiply(); }
  void overwrite() override { sound_->overwrite(); }

  void download() override {
    sound_->download();
    if (flaw_ == Flaw::writes_nan) c_.back() = std::numeric_limits<float>::quiet_NaN();
    if (flaw_ != Flaw::transposes_product) return;
    for (std::size_t i = 0; i < c_.size(); ++i) {
      const std::size_t mirror = i / 16 * 16 + i % 4 * 4 + i / 4 % 4;
      if (i < mirror) std::swap(c_[i], c_[mirror]);
    }
  }

 private:
  Flaw flaw_;
  std::span<float> c_;
  std::unique_ptr<Batch> sound_;
};

class FlawedProducts final : public mat4::ProductKernels {
 public:
  FlawedProducts(Flaw flaw, std::unique_ptr<Kernels> sound)
      : flaw_(flaw), sound_(std::move(sound)) {}

  [[nodiscard]] std::unique_ptr<mat4::Batch> upload(const mat4::Products& products) override {
    if (flaw_ == Flaw::throws) throw UnsupportedError("a refusal without cause");
    constexpr std::int64_t tile = 64;
    std::int64_t count = products.count();
    if (flaw_ == Flaw::drops_last_tile && count > tile) count = (count - 1) / tile * tile;
    return std::make_unique<FlawedBatch>(
        flaw_, products.c, dynamic_cast<ProductKernels&>(*sound_).upload(products.part(0, count)));
  }

 private:
  Flaw flaw_;
  std::unique_ptr<Kernels> sound_;
};

Registry cpu_registry() {
  Registry registry = builtin_registry();
  const auto not_cpu = [](const auto& entry) { return entry.backend != Backend::cpu; };
  std::erase_if(registry.backends, not_cpu);
  std::erase_if(registry.variants, not_cpu);
  return registry;
}

}  // namespace

Registry registry_with(Flaw flaw, std::string_view job) {
  Registry registry = cpu_registry();
  Variant variant = *registry.find(job, Backend::cpu, tuned_variant);
  variant.lanes = {Lane::f32};
  variant.lane_limit = "the flaws are written for f32";
  variant.build = [flaw, is_mat4 = job == "mat4", sound = variant.build](
                      Device& device, Lane lane) -> std::unique_ptr<Kernels> {
    if (is_mat4) return std::make_unique<FlawedProducts>(flaw, sound(device, lane));
    return std::make_unique<FlawedKernels>(flaw, device, sound(device, lane));
  };
  registry.variants = {variant};
  return registry;
}

Registry registry_without_gpu() {
  Registry registry = cpu_registry();
  registry.backends.push_back(
      {.backend = Backend::cuda,
       .list_devices = []() -> std::vector<DeviceInfo> { throw DeviceError(missing_reason); },
       .open = [](const DeviceRequest&) -> std::unique_ptr<Device> {
         throw DeviceError(missing_reason);
       }});
  return registry;
}

}  // namespace runnel::detail::measure
