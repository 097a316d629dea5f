// Which elements meet in a kernel: indices, iterators, and inputs that are repeated or strided.
#include <utility>

#include "on_streams.hpp"

namespace runnel::stream_tests {
namespace {

using Shapes = OnStreams;

constexpr std::string_view copy_text = "kernel void copy(in int x, out int y) { y = x; }";

/// The rule for an input of another shape, one element at a time.
std::vector<int> resampled(const std::vector<int>& input, Extents from, const Extents& to) {
  from.insert(from.begin(), to.size() - from.size(), 1);
  std::vector<int> output;
  for (std::int64_t i = 0; i < count_of(to); ++i) {
    const Extents position = position_of(i, to);
    std::int64_t place = 0;
    for (std::size_t axis = 0; axis < to.size(); ++axis) {
      place = place * from[axis] + position[axis] * from[axis] / to[axis];
    }
    output.push_back(input[place]);
  }
  return output;
}

TEST_P(Shapes, EveryElementKnowsItsPlaceInAView) {
  const Kernel locate(context(), R"(
    kernel void locate(uniform int rank, in int counter, out ivec4 position, out ivec4 sides,
                       out int count) {
      for (int axis = 0; axis < rank; ++axis) {
        position[axis] = index(axis);
        sides[axis] = extent(axis);
      }
      count = counter;
    })");
  for (const Extents& box : std::vector<Extents>{{0},
                                                 {1},
                                                 {257},
                                                 {40'009},
                                                 {1, 1},
                                                 {5, 0},
                                                 {211, 181},
                                                 {2, 9001},
                                                 {9001, 2},
                                                 {29, 1, 37},
                                                 {23, 29, 31},
                                                 {1, 1, 1, 1},
                                                 {7, 11, 13, 17}}) {
    SCOPED_TRACE(testing::PrintToString(box));
    Extents whole = box;
    for (std::int64_t& side : whole) side += 2;
    const Extents corner(box.size(), 1);
    const auto positions = random_stream<glm::ivec4>(whole);
    const auto sides = random_stream<glm::ivec4>(whole);
    const auto counts = random_stream<int>(whole);
    std::vector<glm::ivec4> expected_positions = positions.read();
    std::vector<glm::ivec4> expected_sides = sides.read();
    std::vector<int> expected_counts = counts.read();

    locate(box.size(), Iterator{-5, 3}, positions.view(corner, box), sides.view(corner, box),
           counts.view(corner, box));
    int ordinal = 0;
    for (const std::int64_t place : places_of(corner, box, whole)) {
      const Extents position = position_of(ordinal, box);
      expected_positions[place] = expected_sides[place] = glm::ivec4(0);
      for (int axis = 0; axis < std::ssize(box); ++axis) {
        expected_positions[place][axis] = static_cast<int>(position[axis]);
        expected_sides[place][axis] = static_cast<int>(box[axis]);
      }
      expected_counts[place] = -5 + 3 * ordinal++;
    }
    EXPECT_TRUE(holds(positions, expected_positions));
    EXPECT_TRUE(holds(sides, expected_sides));
    EXPECT_TRUE(holds(counts, expected_counts));
  }
}

TEST_P(Shapes, AVectorIteratorHasXAlongTheLastAxis) {
  const Kernel keep(context(), R"(
    kernel void keep(in vec2 point, in float time, out vec3 result) { result = vec3(point, time); })");
  const auto results = random_stream<glm::vec3>({101, 127});
  keep(Iterator{glm::vec2(-1, 10), glm::vec2(0.25, -2)}, Iterator{0.5F, 0.125F}, results);
  std::vector<glm::vec3> expected;
  for (int row = 0; row < 101; ++row) {
    for (int column = 0; column < 127; ++column) {
      expected.emplace_back(-1 + 0.25 * column, 10 - 2 * row, 0.5 + 0.125 * (row * 127 + column));
    }
  }
  EXPECT_TRUE(holds(results, expected));
}

TEST_P(Shapes, AShortInputIsRepeatedAndALongOneStrided) {
  const Kernel copy(context(), copy_text);
  const Stream<int> six(context(), Extents{6});
  copy(Stream<int>(context(), std::vector{1, 2, 3}), six);
  EXPECT_TRUE(holds(six, {1, 1, 2, 2, 3, 3}));

  const Stream<int> two(context(), Extents{2});
  copy(Stream<int>(context(), std::vector{1, 2, 3, 4, 5, 6}), two);
  EXPECT_TRUE(holds(two, {1, 4}));
}

TEST_P(Shapes, EachAxisHasARatioOfItsOwn) {
  const Kernel copy(context(), copy_text);
  const std::vector<std::pair<Extents, Extents>> cases = {
      {{1}, {7, 11, 13}},         {{13}, {7, 11, 13}},         {{11, 1}, {7, 11, 13}},
      {{7, 1, 1}, {7, 11, 13}},   {{3, 50, 7}, {21, 10, 7}},   {{62, 37, 33}, {31, 111, 11}},
      {{35'003}, {1, 2, 70'006}}, {{105'009}, {2, 1, 35'003}}, {{9, 5000, 2}, {1, 1, 4000}},
  };
  for (const auto& [from, to] : cases) {
    SCOPED_TRACE(testing::PrintToString(from) + " to " + testing::PrintToString(to));
    Extents whole = from;
    for (std::int64_t& side : whole) ++side;
    const Extents corner(from.size(), 1);
    const auto surroundings = random_stream<int>(whole);
    const std::vector<int> all = surroundings.read();
    std::vector<int> input;
    for (const std::int64_t place : places_of(corner, from, whole)) input.push_back(all[place]);

    const auto output = random_stream<int>(to);
    copy(surroundings.view(corner, from), output);
    EXPECT_TRUE(holds(output, resampled(input, from, to)));
  }
}

TEST_P(Shapes, AStreamMayBeStretchedOverItself) {
  const Kernel copy(context(), copy_text);
  const auto stream = random_stream<int>({70'006});
  const std::vector<int> before = stream.read();
  copy(stream.view({0}, {35'003}), stream);
  EXPECT_TRUE(holds(stream, resampled(before, {35'003}, {70'006})));
}

INSTANTIATE_TEST_SUITE_P(On, Shapes, every_setting(), testing::PrintToStringParamName());

}  // namespace
}  // namespace runnel::stream_tests
