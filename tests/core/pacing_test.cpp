// Batches on GPUs of every speed, by a mock clock.
#include <gtest/gtest.h>

#include "core/engine.hpp"
#include "core/mock_gpu.hpp"
#include "paths/tiles/schedule.hpp"

namespace runnel::detail::apsp {
namespace {

class Pacing : public testing::TestWithParam<double> {};

TEST_P(Pacing, KeepsEverySubmissionInsideTheWatchdogAndFewAreShort) {
  constexpr double watchdog_seconds = 0.64;
  constexpr std::int64_t n = 12'001;
  const double rate = GetParam();
  for (const Symmetry symmetry : {Symmetry::none, Symmetry::symmetric}) {
    Registry registry;
    MockGpu::add_to(registry, {{Backend::gl_compute},
                               {{ElementType::i32, 64 * rate}, {ElementType::f64, rate}}});
    Engine engine({}, std::move(registry));
    auto& gpu = dynamic_cast<MockGpu&>(engine.device(Backend::gl_compute));
    const Variant& tuned = *engine.registry().find("apsp", Backend::gl_compute, tuned_variant);

    // What the fast types have shown must not size the batches of the slow ones.
    for (const ElementType type : {ElementType::i32, ElementType::f64}) {
      const auto matrix = gpu.allocate({n, n, element_size(type)});
      Schedule(gpu, engine.kernels<TileKernels>(tuned, type), matrix->shape(), n)
          .solve(matrix->view(), symmetry, {});
    }
    EXPECT_LT(gpu.longest_submission, watchdog_seconds / 2);
    EXPECT_LT(gpu.submissions, 60 + gpu.clock / 0.03);
  }
}

TEST(PacingOfShortJobs, SoonTakesThemWhole) {
  constexpr std::int64_t n = 2048;
  Registry registry;
  MockGpu::add_to(registry, {{Backend::gl_compute}, {{ElementType::i32, 1e13}}});
  Engine engine({}, std::move(registry));
  auto& gpu = dynamic_cast<MockGpu&>(engine.device(Backend::gl_compute));
  auto& kernels = engine.kernels<TileKernels>(
      *engine.registry().find("minplus", Backend::gl_compute, tuned_variant), ElementType::i32);
  kernels.steps_a_second = 6e10;  // At which the product is two batches.
  const auto matrix = gpu.allocate({n, n, 4});
  for (const int submissions : {3, 1}) {
    gpu.submissions = 0;
    const View c = matrix->view();
    Schedule(gpu, kernels, matrix->shape(), n).multiply(c, c, c, {});
    EXPECT_EQ(gpu.submissions, submissions);
  }
}

INSTANTIATE_TEST_SUITE_P(Float64Rates, Pacing, testing::Values(7e8, 3e9, 2.5e10, 2e11, 4e12));

}  // namespace
}  // namespace runnel::detail::apsp
