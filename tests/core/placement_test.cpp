// The rules of `auto`, on devices that only describe themselves.
#include "core/placement.hpp"

#include <gtest/gtest.h>

#include <set>

#include "on_backend.hpp"

namespace runnel::detail {
namespace {

class DescribedDevice final : public Device {
 public:
  explicit DescribedDevice(DeviceInfo info) : info_(std::move(info)) {}

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  std::optional<std::int64_t> free_bytes() override { return info_.memory_bytes; }
  [[nodiscard]] std::int64_t batch_work() const override { return 1; }
  Queue& queue() override { throw std::logic_error("placement does no work"); }
  std::unique_ptr<Buffer> allocate(Shape) override { throw std::logic_error("nor allocates"); }
  std::unique_ptr<Buffer> borrow(void*, Shape, std::int64_t) override { return allocate({}); }

 private:
  DeviceInfo info_;
};

/// The real variants of the GL and cpu back ends, with a GL device of a megabyte.
class Auto : public testing::Test {
 protected:
  Placement place_job(Demand demand, bool software = false, Backend named = Backend::automatic) {
    Registry registry = builtin_registry();
    std::erase_if(registry.backends, [](auto& entry) { return entry.backend == Backend::cuda; });
    for (BackendEntry& entry : registry.backends) {
      if (entry.backend == Backend::cpu) continue;
      entry.open = [this, software, backend = entry.backend](const DeviceRequest&) {
        opened_.insert(backend);
        return std::make_unique<DescribedDevice>(
            DeviceInfo{.backend = backend, .software = software, .memory_bytes = 1'000'000});
      };
    }
    engine_ = std::make_unique<Engine>(ContextOptions{.backend = named}, std::move(registry));
    demand.job = "apsp";
    return place(*engine_, demand);
  }

  [[nodiscard]] bool opened_a_gpu() const { return !opened_.empty(); }

 private:
  std::set<Backend> opened_;
  std::unique_ptr<Engine> engine_;
};

constexpr double long_job = 1e6;

TEST_F(Auto, StartsNoGpuForAShortJob) {
  EXPECT_EQ(place_job({.lanes = {Lane::i32}, .cpu_seconds = 0.01}).variant.backend, Backend::cpu);
  EXPECT_FALSE(opened_a_gpu());
}

TEST_F(Auto, GivesALongJobToTheGpuInTheFirstLanesThatItHas) {
  const Placement placement = place_job({.lanes = {Lane::u16, Lane::i32}, .cpu_seconds = long_job});
  EXPECT_EQ(placement.variant.backend, Backend::gl_compute);
  EXPECT_EQ(placement.lane, Lane::i32);
}

TEST_F(Auto, PrefersTheCpuToASoftwareRenderer) {
  EXPECT_EQ(place_job({.lanes = {Lane::i32}, .cpu_seconds = long_job}, true).variant.backend,
            Backend::cpu);
}

TEST_F(Auto, PassesOverAGpuThatIsTooSmall) {
  const Demand demand{.lanes = {Lane::i32}, .cpu_seconds = long_job, .device_entries = 250'001};
  EXPECT_EQ(place_job(demand).variant.backend, Backend::cpu);
}

TEST_F(Auto, ANamedBackEndRefusesRatherThanHandsOver) {
  const Demand too_large{.lanes = {Lane::i32}, .device_entries = 250'001};
  EXPECT_THROW(std::ignore = place_job(too_large, false, Backend::gl_compute), MemoryError);
  EXPECT_THROW(std::ignore = place_job({.lanes = {Lane::f64}}, false, Backend::gl_fragment),
               UnsupportedError);
  EXPECT_THROW(
      std::ignore = place_job({.variant = "tiled-32", .lanes = {Lane::i32}}, false, Backend::cpu),
      UnsupportedError);
}

}  // namespace
}  // namespace runnel::detail
