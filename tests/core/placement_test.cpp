// The rules of `auto`, on devices that only describe themselves.
#include "core/placement.hpp"

#include <gtest/gtest.h>

#include <set>

#include "core/mock_gpu.hpp"
#include "on_backend.hpp"
#include "paths/cost_model.hpp"

namespace runnel::detail {
namespace {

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
        return std::make_unique<MockGpu>(
            MockGpuTraits{{.backend = backend, .software = software, .memory_bytes = 1'000'000}});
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
  EXPECT_EQ(place_job({.types = {ElementType::i32}, .cpu_seconds = 0.01}).variant.backend,
            Backend::cpu);
  EXPECT_FALSE(opened_a_gpu());
}

TEST_F(Auto, GivesALongJobToTheGpuInTheFirstLanesThatItHas) {
  const Placement placement =
      place_job({.types = {ElementType::u16, ElementType::i32}, .cpu_seconds = long_job});
  EXPECT_EQ(placement.variant.backend, Backend::gl_compute);
  EXPECT_EQ(placement.type, ElementType::i32);
}

TEST_F(Auto, PrefersTheCpuToASoftwareRenderer) {
  EXPECT_EQ(place_job({.types = {ElementType::i32}, .cpu_seconds = long_job}, true).variant.backend,
            Backend::cpu);
}

TEST_F(Auto, PassesOverAGpuThatIsTooSmall) {
  const Demand demand{
      .types = {ElementType::i32}, .cpu_seconds = long_job, .device_entries = 250'001};
  EXPECT_EQ(place_job(demand).variant.backend, Backend::cpu);
}

TEST_F(Auto, ANamedBackEndRefusesRatherThanHandsOver) {
  const Demand too_large{.types = {ElementType::i32}, .device_entries = 250'001};
  EXPECT_THROW(std::ignore = place_job(too_large, false, Backend::gl_compute), MemoryError);
  EXPECT_THROW(std::ignore = place_job({.types = {ElementType::f64}}, false, Backend::gl_fragment),
               UnsupportedError);
  EXPECT_THROW(std::ignore = place_job({.variant = "tiled-32", .types = {ElementType::i32}}, false,
                                       Backend::cpu),
               UnsupportedError);
}

TEST_F(Auto, ABackEndWithoutFloat64NamesTheJobsWayPastThat) {
  try {
    std::ignore = place_job({.types = {ElementType::f64}, .past_types = {{"precision", "f32"}}},
                            false, Backend::gl_fragment);
    ADD_FAILURE();
  } catch (const UnsupportedError& error) {
    ASSERT_EQ(error.remedies().size(), 2U);
    EXPECT_EQ(error.remedies().back().option, "precision");
  }
}

/// A mock GPU of a gigabyte, beside the real cpu with four threads.
std::unique_ptr<Engine> engine_with_gpu(std::map<ElementType, double> rates, bool states_rates,
                                        Backend named = Backend::automatic) {
  Registry registry = builtin_registry();
  const auto is_of_a_gpu = [](const auto& entry) { return entry.backend != Backend::cpu; };
  std::erase_if(registry.backends, is_of_a_gpu);
  std::erase_if(registry.variants, is_of_a_gpu);
  MockGpu::add_to(
      registry,
      {{.backend = Backend::cuda, .memory_bytes = 1'000'000'000}, std::move(rates), states_rates});
  return std::make_unique<Engine>(ContextOptions{.backend = named, .threads = 4},
                                  std::move(registry));
}

TEST(Float64, GoesToAGpuOnlyIfThatIsFasterInIt) {
  for (const bool is_stated : {false, true}) {
    for (const double rate : {2e9, 5e11}) {
      const auto engine =
          engine_with_gpu({{ElementType::i32, 5e12}, {ElementType::f64, rate}}, is_stated);
      const auto backend_for = [&](ElementType type) {
        return place(*engine, {.job = "minplus", .types = {type}, .cpu_seconds = long_job})
            .variant.backend;
      };
      EXPECT_EQ(backend_for(ElementType::i32), Backend::cuda);
      EXPECT_EQ(backend_for(ElementType::f64), rate < 1e10 ? Backend::cpu : Backend::cuda);
      const apsp::Speed speed =
          apsp::gpu_speed(*engine, engine->device(Backend::cuda), ElementType::f64);
      EXPECT_NEAR(speed.relaxations / rate, 1, 0.42);
    }
  }
}

TEST(Float64, StaysOnASlowGpuThatIsNamed) {
  const auto engine = engine_with_gpu({{ElementType::f64, 2e9}}, true, Backend::cuda);
  EXPECT_EQ(place(*engine, {.job = "apsp", .types = {ElementType::f64}}).variant.backend,
            Backend::cuda);
}

TEST(U16, IsPassedOverWhereItIsEmulatedUnlessNothingElseFits) {
  const auto type_for = [](double u16_rate, double entries) {
    const auto engine = engine_with_gpu({{ElementType::u16, u16_rate}, {ElementType::i32, 5e12}},
                                        true, Backend::cuda);
    return place(*engine, {.job = "apsp",
                           .types = {ElementType::u16, ElementType::i32},
                           .device_entries = entries})
        .type;
  };
  EXPECT_EQ(type_for(10e12, 1e6), ElementType::u16);
  EXPECT_EQ(type_for(2.5e12, 1e6), ElementType::i32);
  EXPECT_EQ(type_for(2.5e12, 4e8), ElementType::u16);
}

}  // namespace
}  // namespace runnel::detail
