// Kernels over Arrays: on the host, on the device, and borrowed where they lie.
#include <cmath>
#include <numeric>

#include "on_streams.hpp"
#include "runnel/array_io.hpp"

namespace runnel::stream_tests {
namespace {

using Numbers = std::vector<double>;

/// 0, 1, 2 and so on, in row-major order.
template <typename T = float>
Array counting(const Extents& extents) {
  std::vector<T> values(count_of(extents));
  std::iota(values.begin(), values.end(), T{0});
  return {extents, std::move(values)};
}

class Programs : public OnStreams {
 protected:
  Numbers numbers_of(const Array& array) {
    const Array here = array.place().is_host() ? array : array.to_host(context());
    Numbers numbers(here.size());
    for (std::int64_t i = 0; i < here.size(); ++i) numbers[i] = value_at(here, i);
    return numbers;
  }

  KernelRun run(const std::string& text, std::vector<KernelInput> inputs,
                std::span<const Array> results = {}, std::optional<int> axis = {}) {
    return CompiledProgram(context(), choose_program({text}))
        .run({.inputs = std::move(inputs), .axis = axis}, {.results = results});
  }

  /// An array of its own on the device, whose values no kernel here gives.
  Array poisoned(ElementType type, const Extents& extents) {
    const std::vector<std::uint32_t> words(count_of(extents), 0x7f7f7f7f);
    return array_of_words(type, extents, words).to_device(context());
  }
};

class ProgramsOnDevice : public Programs {};
class BorrowedStreams : public Programs {};

const std::string turn_text = R"(
  struct Body { vec3 place; int tag; mat4 pose; };
  kernel void turn(uniform int add, in Body body, out Body turned, out float corner) {
    turned = Body(body.place.zyx, body.tag + add + index(1), transpose(body.pose));
    corner = body.pose[3][0];
  })";

TEST_P(Programs, TakesAStructAsAnArrayAField) {
  const KernelRun done =
      run(turn_text, {{{Array({}, std::vector{10})}},
                      {{counting({1, 2, 3}), Array({}, std::vector{5}), counting({1, 2, 4, 4})}}});
  ASSERT_EQ(done.results.size(), 4U);
  EXPECT_EQ(done.results[0].name, "turned.place");
  EXPECT_EQ(numbers_of(done.results[0].array), (Numbers{2, 1, 0, 5, 4, 3}));
  EXPECT_EQ(numbers_of(done.results[1].array), (Numbers{15, 16}));
  EXPECT_EQ(numbers_of(done.results[2].array).at(16 + 1), 16 + 4);
  EXPECT_EQ(numbers_of(done.results[3].array), (Numbers{3, 19}));
}

TEST_P(Programs, RefusesArraysThatDoNotSuit) {
  const std::string text = "kernel void f(in float x, out float y) { y = x; }";
  const Array six = counting({6});
  EXPECT_TRUE(refuses([&] { run(text, {{{counting<int>({6})}}}); }, {"'x'", "f32, not i32"}));
  EXPECT_TRUE(refuses([&] { run(text, {{{six, six}}}); }, {"takes 1 arrays, not 2"}));
  EXPECT_TRUE(refuses([&] { run(text, {{{Array(six.data(), six.type(), {3}, {2})}}}); }, {"gaps"}));
  EXPECT_TRUE(refuses([&] { run(text, {{{six}}}, std::array{counting({5})}); }, {"'y'", "(6)"}));
}

// A job never writes its inputs, whether its number of steps is odd or even.
TEST_P(Programs, StepsFeedBackAndKernelsFeedEachOther) {
  const KernelSource source{R"(
    kernel void shift(in int x[], out int moved) { moved = x[index(0) - 1]; }
    kernel void join(uniform int by, in int x, in int moved, out int next, out int step) {
      next = (x + by * moved + step_index()) % 1009;
      step = step_index();
    })"};
  CompiledProgram program(context(), choose_program(source, "shift, join"));
  ASSERT_EQ(program.program().inputs.size(), 2U);
  constexpr int count = 50'021;
  KernelJob job{.inputs = {{{counting<int>({count})}}, {{Array({}, std::vector{3})}}},
                .feeds = {{"x", "next"}}};
  Numbers expected = numbers_of(job.inputs[0].arrays[0]);
  for (job.steps = 1; job.steps <= 4; ++job.steps) {
    for (int i = count - 1; i >= 0; --i) {
      expected[i] = std::fmod(expected[i] + 3 * expected[std::max(i - 1, 0)] + job.steps - 1, 1009);
    }
    const KernelRun done = program.run(job);
    EXPECT_EQ(numbers_of(done.results.at(1).array), expected) << job.steps << " steps";
    EXPECT_EQ(numbers_of(done.results.at(2).array), Numbers(count, job.steps - 1));
  }
}

// The larger shape spans several small panels.
TEST_P(ProgramsOnDevice, GivesWhatHostArraysGive) {
  for (const Extents& extents : {Extents{1, 1}, Extents{3, 7}, Extents{5, 211}, Extents{0, 4}}) {
    const auto with = [&](const Extents& axes) {
      Extents all = extents;
      for (const std::int64_t axis : axes) all.push_back(axis);
      return all;
    };
    for (const Array& tag : {counting<int>(extents), Array({}, std::vector{5})}) {
      std::vector<KernelInput> inputs{{{Array({}, std::vector{10})}},
                                      {{counting(with({3})), tag, counting(with({4, 4}))}}};
      const KernelRun expected = run(turn_text, inputs);
      for (KernelInput& input : inputs) {
        for (Array& array : input.arrays) array = array.to_device(context());
      }
      std::vector<Array> results;
      results.reserve(expected.results.size());
      for (const KernelResult& result : expected.results) {
        results.push_back(poisoned(result.array.type(), result.array.extents()));
      }
      run(turn_text, inputs, results);
      for (std::size_t i = 0; i < results.size(); ++i) {
        EXPECT_EQ(numbers_of(results[i]), numbers_of(expected.results[i].array)) << i;
      }
    }
  }
}

TEST_P(ProgramsOnDevice, Reduces) {
  const std::array sums{poisoned(ElementType::i32, {2})};
  run("reduce int add(int a, int b) { return a + b; }",
      {{{counting<int>({2, 5}).to_device(context())}}}, sums, -1);
  EXPECT_EQ(numbers_of(sums.front()), (Numbers{10, 35}));
}

TEST_P(BorrowedStreams, AreReadAndWrittenWhereTheyLie) {
  const Array array = counting({2, 3}).to_device(context());
  const Array transposed(array.data(), array.type(), {3, 2}, {1, array.strides()[0]},
                         array.place());
  const auto rows = Stream<float>::borrow(context(), array);
  const auto columns = Stream<float>::borrow(context(), transposed);
  EXPECT_EQ(columns.read(), (std::vector<float>{0, 3, 1, 4, 2, 5}));
  Kernel(context(), "kernel void f(in float x, out float y) { y = -x; }")(rows, rows);
  EXPECT_EQ(numbers_of(array), (Numbers{0, -1, -2, -3, -4, -5}));
  EXPECT_EQ(columns.view({1, 1}, {2, 1}).array().data(), rows.view({1, 1}, {1, 1}).array().data());
}

TEST_P(BorrowedStreams, ThatShareMemoryAreReadBeforeTheyAreWritten) {
  constexpr int count = 300'007;
  const Stream<int> own(context(), random<int>(count));
  std::vector<int> expected = own.read();
  std::shift_right(expected.begin(), expected.end(), 1);
  const auto later = Stream<int>::borrow(context(), own.view({1}, {count - 1}).array());
  Kernel(context(), "kernel void f(in int x, out int y) { y = x; }")(own.view({0}, {count - 1}),
                                                                     later);
  EXPECT_TRUE(holds(own, expected));
  const Kernel two(context(), "kernel void f(out int x, out int y) {}");
  EXPECT_TRUE(refuses([&] { two(own.view({0}, {count - 1}), later); }, {"overlaps"}));
}

TEST_P(BorrowedStreams, NeedTheirOwnLayout) {
  const Array array = counting({2, 8}).to_device(context());
  const auto pairs = [&](int offset, const Extents& strides) {
    const Array part(static_cast<float*>(array.data()) + offset, array.type(), {3, 2}, strides,
                     array.place());
    return Stream<glm::vec2>::borrow(context(), part).read();
  };
  EXPECT_EQ(pairs(2, {2, 1}).back(), glm::vec2(6, 7));
  EXPECT_TRUE(refuses([&] { pairs(1, {2, 1}); }, {"not laid out"}));
  EXPECT_TRUE(refuses([&] { pairs(0, {1, 3}); }, {"not laid out"}));
  EXPECT_TRUE(refuses([&] { pairs(4, {-2, 1}); }, {"not laid out"}));
  EXPECT_TRUE(
      refuses([&] { std::ignore = Stream<int>::borrow(context(), array); }, {"not laid out"}));
  EXPECT_TRUE(
      refuses([&] { std::ignore = Stream<float>::borrow(context(), counting({2})); }, {"device"}));
}

INSTANTIATE_TEST_SUITE_P(On, Programs, every_setting(), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(On, ProgramsOnDevice,
                         testing::Values(Setting{Backend::cuda}, Setting{Backend::gl_compute},
                                         Setting{Backend::gl_compute, true}),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(On, BorrowedStreams, testing::Values(Setting{Backend::cuda}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace runnel::stream_tests
