#include <gtest/gtest.h>

#include "measure/problems/problems.hpp"
#include "measure/problems/testbed.hpp"
#include "on_backend.hpp"

namespace runnel::detail::measure {
namespace {

TEST(NeedsEviction, UnderTwiceTheCacheOfRealHardware) {
  const DeviceInfo gpu{.backend = Backend::cuda, .limits = {{"l2_cache_bytes", 1000}}};
  EXPECT_TRUE(needs_eviction(gpu, 1999));
  EXPECT_FALSE(needs_eviction(gpu, 2000));
  EXPECT_TRUE(needs_eviction({.backend = Backend::gl_compute}, 255 << 20));
  EXPECT_FALSE(needs_eviction({.backend = Backend::gl_compute}, 256 << 20));
  EXPECT_FALSE(needs_eviction({.backend = Backend::gl_compute, .software = true}, 1));
}

class Eviction : public OnBackend {};

TEST_P(Eviction, IsReportedAndLeavesTheResultRight) {
  const auto problem = mat4_problem({67, 67}, {});
  for (const Cache cache : {Cache::as_left, Cache::cold}) {
    const Outcome outcome = problem->in_place(context(), {}, cache)();
    EXPECT_EQ(outcome.fault, "");
    EXPECT_EQ(outcome.cold_cache, cache == Cache::cold && !device().info().software);
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Eviction, every_backend(), OnBackend::name);

}  // namespace
}  // namespace runnel::detail::measure
