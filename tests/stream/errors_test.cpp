// What streams, kernels and reductions refuse, and how they say so.
#include "on_streams.hpp"

namespace runnel::stream_tests {
namespace {

class StreamErrors : public OnStreams {
 protected:
  Stream<float> floats(const Extents& extents) { return {context(), extents}; }

  Kernel saxpy() {
    return {context(), std::string_view(R"(
      kernel void saxpy(uniform float a, in float x, in float y, out float result) {
        result = a * x + y;
      })")};
  }
};

TEST_P(StreamErrors, ImpossibleShapes) {
  EXPECT_TRUE(refuses([&] { floats({}); }, {"one to four"}));
  EXPECT_TRUE(refuses([&] { floats({1, 1, 1, 1, 1}); }, {"one to four"}));
  EXPECT_TRUE(refuses([&] { floats({3, -1}); }, {"-1"}));
  EXPECT_TRUE(refuses([&] { floats({1LL << 32, 1LL << 32}); }, {"4294967296"}));
}

TEST_P(StreamErrors, AStructWithAForeignMember) {
  struct Labelled {
    float value;
    char label;
  };
  EXPECT_TRUE(refuses([&] { Stream<Labelled>(context(), Extents{1}); }, {"struct"}));
}

TEST_P(StreamErrors, HostMemoryOfTheWrongSize) {
  std::vector<float> five(5);
  EXPECT_TRUE(refuses([&] { floats({2, 3}).write(five); }, {"6", "5"}));
  EXPECT_TRUE(refuses([&] { floats({4}).read(five); }, {"4", "5"}));
}

TEST_P(StreamErrors, ViewsThatReachOutside) {
  const auto view = [&](const Extents& first, const Extents& box) {
    return refuses([&] { (void)floats({4, 6}).view(first, box); }, {"view", "(4, 6)"});
  };
  EXPECT_TRUE(view({0, 1}, {4, 6}));
  EXPECT_TRUE(view({-1, 0}, {1, 1}));
  EXPECT_TRUE(view({0, 0}, {1, -1}));
  EXPECT_TRUE(view({0}, {4}));
}

TEST_P(StreamErrors, MismatchedShapes) {
  const auto call = [&](const Extents& y, const Extents& result) {
    return [=, this] { saxpy()(2, 1, floats(y), floats(result)); };
  };
  EXPECT_TRUE(refuses(call({5, 4}, {5, 6}), {"'y'", "(5, 4)", "(5, 6)"}));
  EXPECT_TRUE(refuses(call({2, 3, 4}, {3, 4}), {"'y'", "(2, 3, 4)", "(3, 4)"}));
  EXPECT_TRUE(refuses(call({0, 2}, {3, 2}), {"'y'", "(0, 2)", "(3, 2)"}));
}

TEST_P(StreamErrors, WrongArguments) {
  const Stream<float> x = floats({3});
  const Stream<int> integers(context(), Extents{3});
  EXPECT_TRUE(refuses([&] { saxpy()(2, x, x); }, {"saxpy", "4", "3"}));
  EXPECT_TRUE(refuses([&] { saxpy()(2, integers, x, x); }, {"'x'", "float", "int"}));
  EXPECT_TRUE(refuses([&] { saxpy()(2, x, x, integers); }, {"'result'", "float", "int"}));
  EXPECT_TRUE(refuses([&] { saxpy()(glm::vec2(1), x, x, x); }, {"'a'", "vec2"}));
  EXPECT_TRUE(refuses([&] { saxpy()(2, Iterator{0, 1}, x, x); }, {"'x'", "int"}));
  EXPECT_TRUE(refuses([&] { saxpy()(x, x, x, x); }, {"'a'", "uniform"}));
  EXPECT_TRUE(refuses([&] { saxpy()(2, x, x, 1.0); }, {"'result'", "stream"}));

  Context other = make_context(GetParam());
  const Stream<float> foreign(other, Extents{3});
  EXPECT_TRUE(refuses([&] { saxpy()(2, foreign, x, x); }, {"'x'", "context"}));
}

TEST_P(StreamErrors, ValuesThatDoNotSuit) {
  const Kernel kernel(context(), R"(
    kernel void k(uniform uint n, in vec2 point, out float y) { y = float(n) * point.x; })");
  const Stream<float> y = floats({3});
  const glm::vec2 point(1);
  EXPECT_TRUE(refuses([&] { kernel(-1, point, y); }, {"'n'", "-1"}));
  EXPECT_TRUE(refuses([&] { kernel(0.5, point, y); }, {"'n'", "0.5"}));
  EXPECT_TRUE(refuses([&] { kernel(1, 1, y); }, {"'point'", "vec2"}));
  EXPECT_TRUE(refuses([&] { kernel(1, Iterator{point, point}, y); }, {"'point'", "2 dimensions"}));
}

TEST_P(StreamErrors, OutputsThatDisagreeOrOverlap) {
  const Kernel both(context(), "kernel void both(out float a, out float b) { a = 1.0; b = 2.0; }");
  const Stream<float> grid = floats({4, 4});
  EXPECT_TRUE(refuses([&] { both(grid, floats({4, 2})); }, {"'b'", "(4, 2)", "(4, 4)"}));
  EXPECT_TRUE(refuses([&] { both(grid, grid); }, {"'a'", "'b'", "overlap"}));
  EXPECT_TRUE(
      refuses([&] { both(grid.view({0, 0}, {2, 2}), grid.view({1, 1}, {2, 2})); }, {"overlap"}));
}

TEST_P(StreamErrors, GatherArraysThatCannotBeRead) {
  const Kernel last(context(), "kernel void last(in vec4 all[], out vec4 y) { y = all[1 << 30]; }");
  const auto vectors = [&](const Extents& extents) {
    return Stream<glm::vec4>(context(), extents);
  };
  EXPECT_TRUE(refuses([&] { last(vectors({2, 3}), vectors({1})); }, {"'all'", "(2, 3)"}));
  EXPECT_TRUE(refuses([&] { last(vectors({0}), vectors({1})); }, {"'all'", "empty"}));
  if (GetParam().small_panels) {
    EXPECT_TRUE(
        refuses<UnsupportedError>([&] { last(vectors({1'000'000}), vectors({1})); }, {"gather"}));
  }
}

TEST_P(StreamErrors, TextThatDoesNotCompileIsNamedByFileAndLine) {
  const auto call = [&](const std::string& statement) {
    return [=, this] {
      const KernelSource source{"// Broken.\nkernel void k(out float y) {\n" + statement + "\n}\n",
                                "mine.kernel"};
      Kernel(context(), source)(floats({1}));
    };
  };
  EXPECT_TRUE(refuses(call("y = (float)1;"), {"mine.kernel:3: "}));
  EXPECT_TRUE(refuses(call("y = missing;"), {"mine.kernel:3: ", "missing"}));
  EXPECT_TRUE(refuses(call("y = vec2(1.0, 2.0);"), {"mine.kernel:3: "}));
}

TEST_P(StreamErrors, FunctionsThatAreNotThere) {
  constexpr std::string_view two = R"(
    kernel void one(out float y) { y = 1.0; }
    kernel void two(out float y) { y = 2.0; })";
  EXPECT_TRUE(refuses([&] { Kernel(context(), two); }, {"one", "two"}));
  EXPECT_TRUE(refuses([&] { Kernel(context(), two, "three"); }, {"three"}));
  EXPECT_TRUE(refuses([&] { Reduction(context(), two); }, {"reduce"}));
  EXPECT_TRUE(refuses([&] { (void)read_kernel("no/such.kernel"); }, {"no/such.kernel"}));
}

TEST_P(StreamErrors, ReductionsOfNothingOrOfTheWrongThing) {
  const Reduction add(context(), "reduce float add(float a, float b) { return a + b; }");
  EXPECT_TRUE(refuses([&] { (void)add(floats({0})); }, {"nothing to reduce"}));
  EXPECT_TRUE(refuses([&] { (void)add(floats({0, 3})); }, {"nothing to reduce"}));
  EXPECT_TRUE(refuses([&] { (void)add.along(floats({2, 3}), 2); }, {"(2, 3)", "axis 2"}));
  EXPECT_TRUE(refuses([&] { (void)add.along(floats({2, 3}), -1); }, {"axis -1"}));
  EXPECT_TRUE(refuses([&] { (void)add(Stream<int>(context(), Extents{3})); }, {"float", "int"}));
}

INSTANTIATE_TEST_SUITE_P(On, StreamErrors, every_setting(), testing::PrintToStringParamName());

}  // namespace
}  // namespace runnel::stream_tests
