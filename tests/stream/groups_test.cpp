// Groups, shared arrays, barriers, atomics and scatter arrays, against plain loops.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "on_streams.hpp"

namespace runnel::stream_tests {
namespace {

using Groups = OnStreams;
using Scatter = OnStreams;
using Declines = OnStreams;

// The longest spans several small panels, and so do its groups.
TEST_P(Groups, ThreadsPastTheEdgeRunWithClampedInputs) {
  const Kernel flip(context(), R"(
    group(100) kernel void flip(in int x, out int r) {
      shared int row[100];
      row[local_index(0)] = x;
      barrier();
      r = row[row.length() - 1 - local_index(0)];
    })");
  for (const int count : {0, 1, 99, 100, 101, 50'021}) {
    const std::vector<int> x = random<int>(count);
    std::vector<int> expected(count);
    for (int i = 0; i < count; ++i)
      expected[i] = x[std::min(i / 100 * 100 + 99 - i % 100, count - 1)];
    const Stream<int> stream(context(), x);
    flip(stream, stream);
    EXPECT_TRUE(holds(stream, expected)) << count << " elements";
  }
}

TEST_P(Groups, SharedVariablesStartAtZeroAndServeHelpers) {
  const Kernel kernel(context(), struct_declarations + R"(
    shared Particle held[2][3];
    shared uint seen;
    void swap(inout int a, inout int b) { int old = a; a = b; b = old; }
    int total() { barrier(); return held[0][0].charge + held[1][2].charge; }
    group(4, 8) kernel void k(uniform int far, out ivec4 r) {
      int thread = 8 * local_index(0) + local_index(1);
      atomicOr(seen, 1u << thread);
      atomicAdd(held[0][0].charge, thread);
      barrier();
      if (thread == 0) {
        swap(held[0][0].charge, held[far][-far].charge);
        held[0][1].position.zx = vec2(5, 7);
      }
      r = ivec4(total(), held[0][0].charge, int(seen), held[0][1].position.x + held[0][1].position.y);
    })");
  const auto result = random_stream<glm::ivec4>({9, 17});
  kernel(1 << 30, result);
  EXPECT_TRUE(holds(result, std::vector(9 * 17, glm::ivec4(496, 0, -1, 7))));
}

TEST_P(Groups, AreRefusedPastTheDevicesLimitsWithBothFigures) {
  const auto make = [&](const char* text) { return [&, text] { Kernel(context(), text); }; };
  EXPECT_TRUE(refuses<UnsupportedError>(make("group(64, 64) kernel void k(out int r) {}"),
                                        {"<kernel>:1: ", "allows 1024 threads", "has 4096"}));
  EXPECT_TRUE(refuses<UnsupportedError>(
      make("group(1) kernel void k(out int r) { shared int a[100000]; r = a[0]; }"),
      {to_string(GetParam().backend), "bytes of shared memory", "has 400000"}));
  const Kernel kernel(context(), "group(8) kernel void k(out int r) {}");
  EXPECT_TRUE(refuses([&] { kernel(random_stream<int>({8, 8})); }, {"group(8)", "(8, 8)"}));
}

// The second has more groups along an axis than a launch may.
TEST_P(Scatter, ThreadsKnowTheirGroupOnEveryAxis) {
  for (const auto& [group, extents] :
       std::vector<std::pair<Extents, Extents>>{{{3}, {10}},
                                                {{1, 2}, {70'001, 3}},
                                                {{2, 3, 5}, {3, 7, 11}},
                                                {{2, 3, 1, 4}, {5, 4, 2, 9}}}) {
    const Kernel kernel(context(), fmt::format(R"(
      group({}) kernel void k(out uint code) {{
        for (int axis = 0; axis < 4; ++axis) code = code * 1000u + uint(10 * group_index(axis) + local_index(axis));
      }})",
                                               fmt::join(group, ", ")));
    std::vector<std::uint32_t> expected(count_of(extents));
    for (std::int64_t i = 0; i < std::ssize(expected); ++i) {
      const Extents at = position_of(i, extents);
      for (std::size_t axis = 0; axis < 4; ++axis) {
        expected[i] =
            expected[i] * 1000 +
            (axis < at.size() ? 10 * (at[axis] / group[axis]) + at[axis] % group[axis] : 0);
      }
    }
    const auto result = random_stream<std::uint32_t>(extents);
    kernel(result);
    EXPECT_TRUE(holds(result, expected)) << testing::PrintToString(extents);
  }
}

TEST_P(Scatter, StartsAtZeroAndDropsWritesOutside) {
  const Kernel count(context(),
                     "kernel void count(in int x, out int bins[]) { atomicAdd(bins[x], 1); }");
  constexpr int bins = 40'009;
  std::vector<int> x = random<int>(70'001);
  std::vector<int> expected(bins);
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (i % 5 > 0) x[i] %= bins + 100;
    if (x[i] >= 0 && x[i] < bins) ++expected[x[i]];
  }
  const Stream<int> values(context(), x);
  const auto result = random_stream<int>({bins});
  for (int call = 0; call < 2; ++call) count(values, result);
  EXPECT_TRUE(holds(result, expected));
  count.over({7})(3, result.view({1}, {5}));
  std::ranges::copy(std::array{0, 0, 0, 7, 0}, expected.begin() + 1);
  EXPECT_TRUE(holds(result, expected));
  count(values, result.view({0}, {0}));
  count(values.view({0}, {0}), result);
  EXPECT_TRUE(holds(result, std::vector<int>(bins)));
}

TEST_P(Scatter, TakesAnyTypeAndOperatorAndPassesToHelpers) {
  const Kernel kernel(context(), struct_declarations + R"(
    void put(out Particle into[][], Particle p) { into[index(1)][index(0)] = p; }
    void twice(inout int n) { n *= 2; }
    kernel void k(in Particle p, out Particle turned[][], out int marks[], out int outside) {
      put(turned, p);
      int i = index(0) * extent(1) + index(1);
      marks[i] = i;
      marks[i] += extent(turned, 0);
      twice(marks[i]);
      outside = marks[i]++ - marks[i] + marks[-1] + turned[0][extent(turned, 1)].charge;
      marks[i++] /= -3;
    })");
  constexpr int rows = 61;
  constexpr int columns = 97;
  const std::vector<Particle> given = random<Particle>(rows * columns);
  std::vector<Particle> expected(given.size());
  std::vector<int> expected_marks(given.size());
  for (int i = 0; i < rows * columns; ++i) {
    expected[i % columns * rows + i / columns] = given[i];
    expected_marks[i] = (2 * (i + columns) + 1) / -3;
  }
  const auto turned = random_stream<Particle>({columns, rows});
  const auto marks = random_stream<int>({rows * columns});
  const auto outside = random_stream<int>({rows, columns});
  kernel(Stream<Particle>(context(), {rows, columns}, given), turned, marks, outside);
  EXPECT_TRUE(holds(turned, expected));
  EXPECT_TRUE(holds(marks, expected_marks));
  EXPECT_TRUE(holds(outside, std::vector(given.size(), -1)));
}

TEST_P(Scatter, HasEveryAtomic) {
  const Kernel kernel(context(), R"(
    kernel void k(in int x, out int ints[], out uint bits[], out float sum[], out int ticket) {
      atomicMin(ints[0], x);
      atomicMax(ints[1], x);
      if (atomicCompSwap(ints[2], 0, 7) == 0) atomicAdd(ints[3], 1);
      atomicAdd(ints[4], atomicExchange(ints[5], 1));
      ticket = atomicAdd(ints[6], 1);
      atomicMax(bits[0], x);
      atomicXor(bits[1], x);
      atomicOr(bits[2], x & 0xFF0);
      if (index(0) == 0) { atomicOr(bits[3], 14); atomicAnd(bits[3], 7); }
      atomicAdd(sum[0], 0.5);
    })");
  constexpr int count = 5003;
  const std::vector<int> x = random<int>(count);
  const std::vector<std::uint32_t> as_bits(x.begin(), x.end());
  const auto ints = random_stream<int>({7});
  const auto bits = random_stream<std::uint32_t>({4});
  const auto sum = random_stream<float>({1});
  const auto tickets = random_stream<int>({count});
  kernel(Stream<int>(context(), x), ints, bits, sum, tickets);
  EXPECT_TRUE(holds(ints, {std::ranges::min(x), std::ranges::max(x), 7, 1, count - 1, 1, count}));
  EXPECT_TRUE(
      holds(bits, {std::ranges::max(as_bits),
                   std::reduce(as_bits.begin(), as_bits.end(), 0U, std::bit_xor()), 0xFF0, 6}));
  EXPECT_TRUE(holds(sum, {count / 2.0F}));
  std::vector<int> each(count);
  std::iota(each.begin(), each.end(), 0);
  std::vector<int> drawn = tickets.read();
  std::ranges::sort(drawn);
  EXPECT_EQ(drawn, each);
}

TEST_P(Groups, SeeWhatTheyScatteredBeforeABarrier) {
  const Kernel kernel(context(), R"(
    group(64) kernel void k(out int notes[], out int r) {
      notes[index(0)] = 3 * index(0);
      barrier();
      r = notes[index(0) ^ 63];
    })");
  std::vector<int> expected(640);
  for (int i = 0; i < 640; ++i) expected[i] = 3 * (i ^ 63);
  const auto result = random_stream<int>({640});
  kernel(random_stream<int>({640}), result);
  EXPECT_TRUE(holds(result, expected));
}

TEST_P(Declines, ABackEndSaysWhatItLacks) {
  const bool is_cpu = GetParam().backend == Backend::cpu;
  EXPECT_TRUE(refuses<UnsupportedError>(
      [&] { Kernel(context(), "group(2) kernel void k(out int r) {\n barrier(); }"); },
      {is_cpu ? "<kernel>:2: cpu has no barrier" : "<kernel>:1: gl-fragment has no groups"}));
  if (is_cpu) return;
  EXPECT_TRUE(refuses<UnsupportedError>([&] { Kernel(context(), "kernel void k(out int r[]) {}"); },
                                        {"cannot scatter"}));
}

const std::vector<Setting> with_barriers{
    {Backend::cuda}, {Backend::gl_compute}, {Backend::gl_compute, true}};
INSTANTIATE_TEST_SUITE_P(On, Groups, testing::ValuesIn(with_barriers),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(On, Scatter, testing::ValuesIn(with_barriers),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Also, Scatter, testing::Values(Setting{Backend::cpu}),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(On, Declines,
                         testing::Values(Setting{Backend::gl_fragment}, Setting{Backend::cpu}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace runnel::stream_tests
