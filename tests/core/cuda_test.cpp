// The cuda back end on other generations, and as a guest in a program.
#include <thread>

#include "cuda/core/api.hpp"
#include "cuda/core/rates.hpp"
#include "cuda/stream/program.hpp"
#include "on_backend.hpp"
#include "runnel/runnel.hpp"
#include "stream/pass.hpp"

namespace runnel::detail::cuda {
namespace {

TEST(CudaRates, FollowTheGeneration) {
  const auto share = [](const Hardware& hardware, ElementType type) {
    return hardware.relaxation_rate(type) / hardware.relaxation_rate(ElementType::i32);
  };
  const Hardware ada{.multiprocessors = 128, .capability = 89, .float64_ratio = 64};
  const Hardware hopper{.multiprocessors = 132, .capability = 90, .float64_ratio = 2};
  EXPECT_LT(share(ada, ElementType::u16), 1);
  EXPECT_GT(share(hopper, ElementType::u16), 1);
  EXPECT_LT(share(ada, ElementType::f64), 1.0 / 32);
  EXPECT_GT(share(hopper, ElementType::f64), 1.0 / 8);
}

/// tests/package/test_loader.py also runs this with the toolkit off the loader's path.
TEST(Nvrtc, FindsItsBuiltins) {
  const stream::KernelFile file("kernel void f(in float x, out vec3 y) { y = vec3(x); }", "f");
  const stream::ParameterPlan whole{.feed = stream::Feed::stream, .planes = 1};
  const stream::PassSource pass =
      write_pass(file, file.find("f", false), {2, {whole, whole}}, stream_limits());
  try {
    EXPECT_TRUE(compile_pass(pass, 90).starts_with("\177ELF"));
  } catch (const DeviceError& error) {
    if (std::string_view(error.what()).starts_with("NVRTC failed")) throw;
    GTEST_SKIP() << error.what();
  }
}

class CudaGuest : public OnBackend {
 protected:
  static CUcontext current_context() {
    CUcontext context = nullptr;
    check_driver(RUNNEL_FIND(driver(), cuCtxGetCurrent)(&context), "find its context");
    return context;
  }
};

/// A call of the runtime with no context current would leave GPU 0's current, having started it.
TEST_P(CudaGuest, LeavesAThreadThatHadNoContextWithNone) {
  std::jthread([] {
    const int last_gpu = list_backends().front().devices.back().index;
    {
      Context own({.backend = Backend::cuda, .device = last_gpu, .memory_bytes = 300'000});
      for (const int n : {3, 700}) {
        const ShortestPaths paths = shortest_paths(own, Graph(n, {{0, 1, 4}, {1, 2, 6}}));
        EXPECT_EQ(paths.distances.at(0, 2), 10);
      }
      const Kernel twice(own, "kernel void twice(in float x, out float y) { y = 2.0 * x; }");
      Stream<float> numbers(own, std::vector<float>{4});
      twice(numbers, numbers);
      EXPECT_EQ(numbers.read().front(), 8);
      EXPECT_EQ(current_context(), nullptr);
    }
    EXPECT_EQ(current_context(), nullptr);
  }).join();
}

TEST_P(CudaGuest, LeavesTheCallersContextCurrent) {
  const DeviceScope callers(device());
  CUcontext before = current_context();
  ASSERT_NE(before, nullptr);
  Context own({.backend = Backend::cuda, .device = list_backends().front().devices.back().index});
  EXPECT_EQ(shortest_paths(own, Graph(2, {{0, 1, 4}})).distances.at(0, 1), 4);
  EXPECT_EQ(current_context(), before);
}

INSTANTIATE_TEST_SUITE_P(Backends, CudaGuest, testing::Values(Backend::cuda), OnBackend::name);

}  // namespace
}  // namespace runnel::detail::cuda
