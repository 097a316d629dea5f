// Streams and their views, as places to keep elements. Every comparison here is of bits.
#include <cmath>
#include <optional>
#include <utility>

#include "on_streams.hpp"

namespace runnel::stream_tests {
namespace {

class Streams : public OnStreams {
 protected:
  template <typename... Types>
  void expect_round_trips(const Extents& extents) {
    (expect_round_trip<Types>(extents), ...);
  }

  template <typename T>
  void expect_round_trip(const Extents& extents) {
    SCOPED_TRACE(detail::layout_of<T>() + " " + testing::PrintToString(extents));
    Stream<T> stream(context(), extents);
    EXPECT_EQ(stream.extents(), extents);
    EXPECT_TRUE(holds(stream, std::vector<T>(count_of(extents)))) << "it does not start as zero";
    const std::vector<T> elements = random<T>(count_of(extents));
    stream.write(elements);
    EXPECT_TRUE(holds(stream, elements));
  }

  template <typename T>
  void expect_view(const Extents& whole, const Extents& first, const Extents& box) {
    SCOPED_TRACE(testing::PrintToString(box) + " at " + testing::PrintToString(first));
    std::vector<T> all = random<T>(count_of(whole));
    const Stream<T> stream(context(), whole, all);
    Stream<T> view = stream.view(first, box);

    const std::vector<T> fresh = random<T>(count_of(box));
    std::vector<T> before;
    for (const std::int64_t place : places_of(first, box, whole)) {
      before.push_back(std::exchange(all[place], fresh[before.size()]));
    }
    EXPECT_TRUE(holds(view, before));
    view.write(fresh);
    EXPECT_TRUE(holds(stream, all));
  }
};

TEST(Elements, LayoutsReachIntoNestedStructs) {
  EXPECT_EQ(detail::layout_of<glm::ivec3>(), "iii");
  EXPECT_EQ(detail::layout_of<Particle>(), "fffiuuf");
  EXPECT_EQ(detail::layout_of<Frame>(), std::string(16, 'f') + "fffiuuf" + std::string(16, 'f'));
}

TEST_P(Streams, HoldEveryType) {
  expect_round_trips<float, glm::vec2, glm::vec3, glm::vec4, std::int32_t, glm::ivec2, glm::ivec3,
                     glm::ivec4, std::uint32_t, glm::uvec2, glm::uvec3, glm::uvec4, glm::mat4,
                     Particle, Frame>({33'331});
}

TEST_P(Streams, HaveAnyShape) {
  for (const Extents& extents : std::vector<Extents>{{0},
                                                     {1},
                                                     {31},
                                                     {4096},
                                                     {4097},
                                                     {3, 0},
                                                     {1, 1},
                                                     {211, 181},
                                                     {7, 1, 13},
                                                     {5, 7, 11, 13}}) {
    expect_round_trips<float, Particle>(extents);
  }
}

TEST_P(Streams, KeepInfinitiesAndSignedZeros) {
  const std::vector<float> odd{INFINITY, -INFINITY, NAN, -0.0F, 1e-42F};
  EXPECT_TRUE(holds(Stream<float>(context(), odd), odd));
}

TEST_P(Streams, ViewsWithoutGapsLeaveTheirNeighboursAlone) {
  expect_view<float>({70'001}, {4095}, {40'003});
  expect_view<float>({100}, {99}, {1});
  expect_view<float>({100}, {100}, {0});
  expect_view<Frame>({97, 101}, {13, 0}, {71, 101});
}

TEST_P(Streams, ViewsWithGapsLeaveTheirNeighboursAlone) {
  expect_view<Particle>({97, 101}, {3, 5}, {89, 83});
  expect_view<Particle>({97, 101}, {0, 100}, {97, 1});
  expect_view<Particle>({3, 9001}, {1, 17}, {2, 8111});
  expect_view<std::int32_t>({11, 13, 17, 19}, {1, 2, 3, 4}, {9, 7, 13, 11});
}

TEST_P(Streams, ViewsOfViewsCountFromTheirOwnCorner) {
  const Stream<int> stream(context(), std::vector{0, 1, 2, 3, 4, 5, 6});
  EXPECT_TRUE(holds(stream.view({2}, {4}).view({1}, {2}), {3, 4}));
}

TEST_P(Streams, AFirstWriteToAViewLeavesTheRestZero) {
  const Stream<int> stream(context(), Extents{5});
  stream.view({1}, {2}).write(std::vector{7, 8});
  EXPECT_TRUE(holds(stream, {0, 7, 8, 0, 0}));
}

TEST_P(Streams, OutliveTheirContext) {
  std::optional<Context> brief = make_context(GetParam());
  const Stream<int> stream(*brief, std::vector{1, 2, 3});
  const Kernel twice(*brief, "kernel void twice(in int x, out int y) { y = 2 * x; }");
  brief.reset();
  twice(stream, stream);
  EXPECT_TRUE(holds(stream, {2, 4, 6}));
  EXPECT_EQ(stream.device().backend, GetParam().backend);
}

INSTANTIATE_TEST_SUITE_P(On, Streams, every_setting(), testing::PrintToStringParamName());

TEST(StreamBackends, AutomaticTakesAGpuOrElseASoftwareRenderer) {
  bool has_gpu = false;
  bool has_renderer = false;
  for (const BackendInfo& backend : list_backends()) {
    if (backend.backend == Backend::cpu || backend.devices.empty()) continue;
    (backend.devices.front().software ? has_renderer : has_gpu) = true;
  }
  if (!has_gpu && !has_renderer) GTEST_SKIP() << "there is neither a GPU nor a software renderer";
  Context context;
  const Stream<float> stream(context, Extents{1});
  EXPECT_NE(stream.device().backend, Backend::cpu);
  EXPECT_EQ(stream.device().software, !has_gpu);
}

}  // namespace
}  // namespace runnel::stream_tests
