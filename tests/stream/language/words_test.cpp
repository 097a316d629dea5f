// Swizzles that are written, arrays that are passed, `precise`, fma and the bit functions.
#include <bit>
#include <climits>
#include <cmath>

#include "stream/on_streams.hpp"

namespace runnel::stream_tests {
namespace {

using Words = OnStreams;

TEST_P(Words, SwizzlesAreWritten) {
  const Kernel kernel(context(), R"(
    struct Pair { ivec3 st; };
    void turn(inout ivec2 v) { v = v.yx; }
    kernel void k(out ivec4 v, out ivec4 w) {
      v = ivec4(1, 2, 3, 4);
      v.wx = v.xw;
      v.yz += ivec2(10, 20);
      turn(v.zx);
      ivec2 before = v.xy++;
      v.wzy.xy /= -2;
      Pair pairs[2];
      int i = 0;
      pairs[i++].st.zx = before;
      w = ivec4(pairs[0].st, i + (pairs[1].st.yz = ivec2(5, 6)).y);
    })");
  const auto v = random_stream<glm::ivec4>({1});
  const auto w = random_stream<glm::ivec4>({1});
  kernel(v, w);
  EXPECT_TRUE(holds(v, {glm::ivec4(24, 13, -2, 0)}));
  EXPECT_TRUE(holds(w, {glm::ivec4(12, 0, 23, 7)}));
}

TEST_P(Words, GatherArraysArePassedToHelpers) {
  const Kernel kernel(context(), R"(
    int last(in int a[]) { return a[extent(a, 0) - 1]; }
    int last(int grid[][]) { return grid[99][99]; }
    int both(int scale, in int a[], in int b[]) { return scale * last(a) + last(b); }
    kernel void k(in int a[], in int b[], in int grid[][], out ivec3 r) {
      r = ivec3(both(10, a, b), both(10, b, a), last(grid));
    })");
  const auto result = random_stream<glm::ivec3>({1});
  kernel(Stream<int>(context(), std::vector{1, 2}), Stream<int>(context(), std::vector{3, 4, 5}),
         Stream<int>(context(), {2, 2}, std::vector{6, 7, 8, 9}), result);
  EXPECT_TRUE(holds(result, {glm::ivec3(25, 52, 9)}));
}

TEST_P(Words, PreciseRoundsEachStepAndFmaOnlyOnce) {
  const Kernel kernel(context(), R"(
    kernel void k(in vec3 v, precise out vec2 as_written, out float fused) {
      precise float product = v.x * v.y;
      as_written = vec2(v.x * v.y + v.z, (product + 1000.0) - 1000.0);
      precise float error = fma(v.x, v.y, -product);
      fused = error;
    })");
  const std::vector<glm::vec3> given = random<glm::vec3>(999);
  std::vector<glm::vec2> expected;
  std::vector<float> errors;
  for (const glm::vec3& v : given) {
    const volatile float product = v.x * v.y;
    expected.emplace_back(product + v.z, (product + 1000) - 1000);
    errors.push_back(std::fma(v.x, v.y, -product));
  }
  const auto as_written = random_stream<glm::vec2>({999});
  const auto fused = random_stream<float>({999});
  kernel(Stream<glm::vec3>(context(), given), as_written, fused);
  EXPECT_TRUE(holds(as_written, expected, 1e-30));
  // GLSL lets a driver round the product too, and Mesa's software renderers do.
  EXPECT_TRUE(holds(fused, errors, fused.device().software ? 1e-7 : 1e-30));
}

TEST_P(Words, BitFunctionsAgreeWithPlainLoops) {
  const Kernel kernel(context(), R"(
    struct All { ivec4 found; ivec2 signs; uvec4 moved; uvec4 carried; uvec4 products; };
    kernel void k(in uvec2 v, out All all) {
      int offset = index(0) % 32, count = index(0) % (33 - offset);
      all.found = ivec4(bitCount(v).y, findLSB(v.x), findMSB(v).x, findMSB(int(v.x)));
      all.signs = bitfieldExtract(ivec2(v), offset, count);
      all.moved = uvec4(bitfieldReverse(v.x), bitfieldExtract(v.x, offset, count), bitfieldInsert(v, v.yx, offset, count));
      all.carried.x = uaddCarry(v.x, v.y, all.carried.y);
      all.carried.z = usubBorrow(v.x, v.y, all.carried.w);
      umulExtended(v.x, v.y, all.products.x, all.products.y);
      ivec2 wide;
      imulExtended(int(v.x), int(v.y), wide.x, wide.y);
      all.products.zw = uvec2(wide);
    })");
  struct All {
    glm::ivec4 found;
    glm::ivec2 signs;
    glm::uvec4 moved, carried, products;
  };
  std::vector<glm::uvec2> given = random<glm::uvec2>(1100);
  for (std::size_t i = 0; i < 33; ++i) given[i].x = i == 32 ? ~0U : given[i].x >> i >> 1 << i / 2;
  std::vector<All> expected;
  for (const glm::uvec2 v : given) {
    const int offset = static_cast<int>(expected.size()) % 32;
    const int count = static_cast<int>(expected.size()) % (33 - offset);
    All& all =
        expected.emplace_back(All{{std::popcount(v.y), -1, -1, -1}, {0, 0}, {0, 0, v.x, v.y}});
    for (int bit = 0; bit < 32; ++bit) {
      const auto of = [](std::uint32_t word, int place) { return word >> place & 1; };
      if (of(v.x, bit) == 1 && all.found.y < 0) all.found.y = bit;
      if (of(v.x, bit) == 1) all.found.z = bit;
      if (of(v.x, bit) != of(v.x, 31)) all.found.w = bit;
      all.moved.x |= of(v.x, bit) << (31 - bit);
      if (bit < count) all.moved.y |= of(v.x, offset + bit) << bit;
      for (int i = 0; i < 2 && count > 0; ++i) {
        all.signs[i] |= static_cast<int>(of(v[i], offset + std::min(bit, count - 1)) << bit);
        if (bit < count)
          all.moved[2 + i] ^= (of(v[i], offset + bit) ^ of(v[1 - i], bit)) << (offset + bit);
      }
    }
    const std::uint64_t x = v.x;
    const std::int64_t product = std::int64_t{static_cast<int>(v.x)} * static_cast<int>(v.y);
    all.carried = glm::uvec4(v.x + v.y, (x + v.y) >> 32, v.x - v.y, v.x < v.y);
    all.products = glm::uvec4(x * v.y >> 32, v.x * v.y, product >> 32, product);
  }
  const auto result = random_stream<All>({1100});
  kernel(Stream<glm::uvec2>(context(), given), result);
  EXPECT_TRUE(holds(result, expected));
}

TEST_P(Words, TheUsersOwnNamesWin) {
  const KernelSource source{R"(
    struct shared { int precise; };
    int fma(int a, int b, int c) { return a - b - c; }
    int barrier() { return 4; }
    int local_index(int group) { return group; }
    int step_index() { return 20; }
    reduce int atomicAdd(int a, int b) { return a + 2 * b - b; }
    kernel void k(out int r) {
      shared group = shared(barrier());
      int precise = group.precise;
      r = fma(100, precise, local_index(1)) + atomicAdd(r, step_index());
    })"};
  const auto result = random_stream<int>({2000});
  Kernel(context(), source)(result);
  EXPECT_EQ(Reduction(context(), source)(result), 2000 * 115);
}

// On a GPU some of these are undefined. On the host, each would end the process.
TEST_P(Words, NoDivisionOrIndexFaults) {
  const Kernel kernel(context(), R"(
    const ivec2 never = ivec2(1, 2) / ivec2(0, 1);
    kernel void k(in int least, in int zero, in int table[], out ivec4 defined, out uvec4 any) {
      int own[3];
      vec2 v;
      own[least] = own[-least - 1] + int(v[least]);
      defined = ivec4(7 / zero, 7 % zero, table[least], never.x);
      any = uvec4(uvec2(9u) / uint(zero) + 9u % uvec2(zero), least / (zero - 1), least % (zero - 1) + own[zero]);
    })");
  const auto defined = random_stream<glm::ivec4>({1});
  kernel(INT_MIN, 0, Stream<int>(context(), std::vector{5, 6}), defined,
         random_stream<glm::uvec4>({1}));
  EXPECT_TRUE(holds(defined, {glm::ivec4(-1, -1, 5, -1)}));
}

INSTANTIATE_TEST_SUITE_P(On, Words,
                         testing::Values(Setting{Backend::cuda}, Setting{Backend::gl_compute},
                                         Setting{Backend::gl_fragment}, Setting{Backend::cpu}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace runnel::stream_tests
