// The cuda back end on other generations, and as a guest in a program.
#include <fmt/format.h>

#include <thread>

#include "cuda/core/api.hpp"
#include "cuda/core/rates.hpp"
#include "cuda/stream/own_kernel.hpp"
#include "on_backend.hpp"
#include "runnel/runnel.hpp"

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
  try {
    EXPECT_TRUE(compile_source("__global__ void f(float* x) { *x = sinf(*x); }", 90)
                    .image.starts_with("\177ELF"));
  } catch (const DeviceError& error) {
    if (std::string_view(error.what()).starts_with("NVRTC failed")) throw;
    GTEST_SKIP() << error.what();
  }
}

class OwnCudaKernel : public testing::Test {
 protected:
  void SetUp() override {
    try {
      require_nvrtc();
    } catch (const DeviceError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  /// Each value as "argument name type axes @ offsets / stride", or else the error.
  static std::string read(const std::string& text, std::string_view name = {}) try {
    const stream::OwnProgram own = compile_own_kernel({text, "mine.cu"}, name, 90).description;
    std::string values;
    for (const stream::SourceValue& value : own.values) {
      values += fmt::format("{} {} {} ({}) @ {} / {}\n",
                            "crw"[static_cast<int>(own.arguments[value.argument].kind)], value.name,
                            to_string(value.field.word_type), fmt::join(value.field.axes, ","),
                            fmt::join(value.offsets, ","), value.stride);
    }
    return values;
  } catch (const std::exception& error) {
    return error.what();
  }
};

TEST_F(OwnCudaKernel, IsReadFromAWholeProgram) {
  EXPECT_EQ(
      read(R"(
    #include <cuda_runtime.h>
    #include <cuda_fp16.h>
    #include <cstdint>
    #include <iostream>
    #define DEVICE __device__ inline
    #define REAL float
    using namespace std;
    typedef struct { unsigned char tag; double weights[2]; } Extra;
    struct alignas(16) Body { float3 at; int a, b; Extra extra; __device__ int sum() const { return a + b; } };
    __constant__ float taps[3];
    __constant__ float known = 1;
    void check(cudaError_t error);
    DEVICE REAL twice(REAL x) { return 2 * x; }  // __global__ void not_one() {}
    extern "C" __global__ void __launch_bounds__(64) step(REAL dt, const Body* __restrict__ bodies, std::uint8_t marks[], size_t n) {
      marks[n] = twice(dt) * bodies->sum() * taps[0] * known;
    }
    int main() { std::cout << "}" << '{'; step<<<1, 64>>>(1, nullptr, nullptr, 0); })"),
      "c dt f32 () @ 0 / 4\n"
      "r bodies.at f32 (3) @ 0,4,8 / 48\nr bodies.a i32 () @ 12 / 48\nr bodies.b i32 () @ 16 / 48\n"
      "r bodies.extra.tag u8 () @ 24 / 48\nr bodies.extra.weights f64 (2) @ 32,40 / 48\n"
      "w marks u8 () @ 0 / 1\nc n u64 () @ 0 / 8\nc taps f32 (3) @ 0,4,8 / 12\n");
}

TEST_F(OwnCudaKernel, IsChosenByName) {
  const std::string two =
      "namespace a { template <typename T> __global__ void f(T* x) {} }\n__global__ void g(float** "
      "rows) {}";
  EXPECT_EQ(read(two, "a::f<int2>"), "w x i32 (2) @ 0,4 / 8\n");
  EXPECT_EQ(read(two), "mine.cu: there are several kernels");
  EXPECT_EQ(read(two, "f"), "mine.cu: 'f' is a template, so name it with its arguments");
  EXPECT_TRUE(read(two, "g").starts_with("mine.cu: 'rows' is of type float*")) << read(two, "g");
  EXPECT_NE(read("\n__global__ void f() {\n  missing(); }").find("(3): error"), std::string::npos);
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
