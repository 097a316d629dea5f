// What kernels take and give: types, constants, views, gather arrays and calls in place. The
// arithmetic is exact, so results are compared bit for bit.
#include <algorithm>
#include <tuple>

#include "on_streams.hpp"

namespace runnel::stream_tests {
namespace {

using Kernels = OnStreams;

template <typename T, typename Change>
std::vector<T> each_of(const Stream<T>& stream, Change change) {
  std::vector<T> elements = stream.read();
  for (T& element : elements) element = change(element);
  return elements;
}

TEST_P(Kernels, TakeAndGiveEveryScalarAndVectorThroughTwelveOutputs) {
  const Kernel flip(context(), R"(
    kernel void flip(in float f1, in vec2 f2, in vec3 f3, in vec4 f4,
                     in int i1, in ivec2 i2, in ivec3 i3, in ivec4 i4,
                     in uint u1, in uvec2 u2, in uvec3 u3, in uvec4 u4,
                     out float g1, out vec2 g2, out vec3 g3, out vec4 g4,
                     out int j1, out ivec2 j2, out ivec3 j3, out ivec4 j4,
                     out uint v1, out uvec2 v2, out uvec3 v3, out uvec4 v4) {
      g1 = -f1; g2 = -f2; g3 = -f3; g4 = -f4;
      j1 = ~i1; j2 = ~i2; j3 = ~i3; j4 = ~i4;
      v1 = ~u1; v2 = ~u2; v3 = ~u3; v4 = ~u4;
    })");
  const auto flipped = []<typename T>(const T& value) -> T {
    if constexpr (detail::word_kind<T> == 'f') {
      return -value;
    } else {
      return ~value;
    }
  };
  const auto check = [&]<typename... Types>(Types...) {
    const std::tuple inputs{random_stream<Types>({33'331})...};
    const std::tuple outputs{random_stream<Types>({33'331})...};
    flip(std::get<Stream<Types>>(inputs)..., std::get<Stream<Types>>(outputs)...);
    const auto compare = [&](const auto& input, const auto& output) {
      EXPECT_TRUE(holds(output, each_of(input, flipped))) << input.any().layout();
    };
    (compare(std::get<Stream<Types>>(inputs), std::get<Stream<Types>>(outputs)), ...);
  };
  check(0.0F, glm::vec2(), glm::vec3(), glm::vec4(), 0, glm::ivec2(), glm::ivec3(), glm::ivec4(),
        0U, glm::uvec2(), glm::uvec3(), glm::uvec4());
}

TEST_P(Kernels, ReachEveryMemberOfAWideNestedStruct) {
  const Kernel shuffle(context(), struct_declarations + R"(
    kernel void shuffle(in Frame frame, out Frame result) {
      result.pose = frame.motion;
      result.motion = frame.pose;
      result.motion[3][1] = frame.particle.mass;
      result.particle = Particle(frame.particle.position.zxy, ~frame.particle.charge,
                                 frame.particle.tags.yx, frame.pose[0][2]);
    })");
  const auto shuffled = [](const Frame& frame) {
    const auto& [position, charge, tags, mass] = frame.particle;
    Frame result{
        frame.motion,
        {{position.z, position.x, position.y}, ~charge, {tags.y, tags.x}, frame.pose[0][2]},
        frame.pose};
    result.motion[3][1] = mass;
    return result;
  };
  const auto frames = random_stream<Frame>({5003});
  const auto results = random_stream<Frame>({5003});
  const std::vector<Frame> expected = each_of(frames, shuffled);
  shuffle(frames, results);
  EXPECT_TRUE(holds(results, expected));

  shuffle(frames, frames);  // A later pass must not see what an earlier one wrote.
  EXPECT_TRUE(holds(frames, expected));
}

TEST_P(Kernels, TakeConstantsOfAnyTypeAndSeeThemChange) {
  const Kernel assemble(context(), struct_declarations + R"(
    kernel void assemble(uniform int charge, uniform uint tag, uniform mat4 matrix,
                         uniform Particle particle, in vec3 position, out Particle result,
                         out vec4 column) {
      result = Particle(position, charge, uvec2(tag, particle.tags.y), particle.mass);
      column = matrix[2];
    })");
  const auto results = random_stream<Particle>({3});
  const auto columns = random_stream<glm::vec4>({3});
  for (const auto& [charge, tag] : {std::pair(-2'147'483'647, 4'294'967'295U), std::pair(7, 0U)}) {
    const glm::mat4 matrix = random<glm::mat4>(1).front();
    const Particle particle = random<Particle>(1).front();
    assemble(charge, tag, matrix, particle, glm::vec3(1, 2, 3), results, columns);
    const Particle expected{{1, 2, 3}, charge, {tag, particle.tags.y}, particle.mass};
    EXPECT_TRUE(holds(results, std::vector(3, expected)));
    EXPECT_TRUE(holds(columns, std::vector(3, matrix[2])));
  }
}

TEST_P(Kernels, StartTheirOutputsAtZero) {
  const Kernel sometimes(context(), R"(
    kernel void sometimes(in int x, out ivec2 y) {
      if (x < 0) return;
      y.y += x;
    })");
  const auto y = random_stream<glm::ivec2>({3});
  sometimes(Stream<int>(context(), std::vector{5, -1, 7}), y);
  EXPECT_TRUE(holds(y, {{0, 5}, {0, 0}, {0, 7}}));
}

TEST_P(Kernels, ReadAndWriteViewsOfDifferentOrigins) {
  const Kernel split(context(), R"(
    kernel void split(in uvec4 whole, out uvec3 head, out uint tail) {
      head = whole.xyz;
      tail = whole.w;
    })");
  const auto wholes = random_stream<glm::uvec4>({211, 223});
  const auto heads = random_stream<glm::uvec3>({199, 227});
  const auto tails = random_stream<std::uint32_t>({229, 193});
  const std::vector<glm::uvec4> input = wholes.read();
  std::vector<glm::uvec3> expected_heads = heads.read();
  std::vector<std::uint32_t> expected_tails = tails.read();

  const Extents box{181, 191};
  split(wholes.view({30, 7}, box), heads.view({1, 36}, box), tails.view({47, 0}, box));
  const auto from = places_of({30, 7}, box, wholes.extents());
  const auto to_head = places_of({1, 36}, box, heads.extents());
  const auto to_tail = places_of({47, 0}, box, tails.extents());
  for (std::size_t i = 0; i < from.size(); ++i) {
    expected_heads[to_head[i]] = glm::uvec3(input[from[i]]);
    expected_tails[to_tail[i]] = input[from[i]].w;
  }
  EXPECT_TRUE(holds(heads, expected_heads));
  EXPECT_TRUE(holds(tails, expected_tails));
}

TEST_P(Kernels, WriteTwoPartsOfOneStreamThatTheyAlsoRead) {
  const Kernel swap(context(),
                    "kernel void swap(in int a, in int b, out int c, out int d) { c = b; d = a; }");
  const auto stream = random_stream<int>({80'003});
  std::vector<int> expected = stream.read();
  const auto left = stream.view({1}, {40'000});
  const auto right = stream.view({40'002}, {40'000});
  swap(left, right, left, right);
  std::swap_ranges(&expected[1], &expected[40'001], &expected[40'002]);
  EXPECT_TRUE(holds(stream, expected));
}

TEST_P(Kernels, ReadWhatAStreamHeldBeforeTheCall) {
  const Kernel invert(context(), "kernel void invert(in int x, out int y) { y = ~x; }");
  constexpr std::int64_t count = 70'001;
  const auto stream = random_stream<int>({count});
  std::vector<int> expected = each_of(stream, [](int x) { return ~x; });
  invert(stream, stream);
  EXPECT_TRUE(holds(stream, expected));

  invert(stream.view({0}, {count - 1}), stream.view({1}, {count - 1}));
  for (std::int64_t i = count - 1; i > 0; --i) expected[i] = ~expected[i - 1];
  EXPECT_TRUE(holds(stream, expected));
}

TEST_P(Kernels, GatherFromTheStreamThatTheyWrite) {
  const Kernel reverse(context(), R"(
    kernel void reverse(in ivec4 all[], out ivec4 result) {
      result = all[extent(all, 0) - 1 - index(0)];
    })");
  const auto stream = random_stream<glm::ivec4>({20'011});
  std::vector<glm::ivec4> expected = stream.read();
  std::ranges::reverse(expected);
  reverse(stream, stream);
  EXPECT_TRUE(holds(stream, expected));
}

TEST_P(Kernels, ClampGatherIndicesToTheView) {
  const Kernel look_up(context(), struct_declarations + R"(
    kernel void look_up(in ivec4 at, in Particle table[][][][], out Particle found, out ivec4 sides) {
      found = table[at.x][at.y][at.z][at.w];
      sides = ivec4(extent(table, 0), extent(table, 1), extent(table, 2), extent(table, 3));
    })");
  const Extents first{1, 2, 3, 4};
  const Extents box{5, 7, 3, 11};
  const auto table = random_stream<Particle>({7, 11, 9, 17});
  const std::vector<Particle> entries = table.read();

  // Half of them lie far outside, and the others inside or just past an edge.
  std::vector<glm::ivec4> indices = random<glm::ivec4>(2003);
  for (std::size_t i = 0; i < indices.size(); i += 2) indices[i] = (indices[i] & 15) - 2;
  std::vector<Particle> expected;
  for (const glm::ivec4& at : indices) {
    std::int64_t place = 0;
    for (int axis = 0; axis < 4; ++axis) {
      place = place * table.extents()[axis] + first[axis] +
              std::clamp<std::int64_t>(at[axis], 0, box[axis] - 1);
    }
    expected.push_back(entries[place]);
  }

  const auto found = random_stream<Particle>({2003});
  const auto sides = random_stream<glm::ivec4>({2003});
  look_up(Stream<glm::ivec4>(context(), indices), table.view(first, box), found, sides);
  EXPECT_TRUE(holds(found, expected));
  EXPECT_TRUE(holds(sides, std::vector(2003, glm::ivec4(5, 7, 3, 11))));
}

TEST_P(Kernels, FinishALongLoopOrRefuseIt) {
  const Kernel churn(context(), R"(
    kernel void churn(uniform int steps, out uint state) {
      for (int i = 0; i < steps; ++i) state = state * 1664525u + 1013904223u;
    })");
  const Stream<std::uint32_t> state(context(), Extents{1});
  for (const int steps : {70'000, 1000}) {
    std::uint32_t expected = 0;
    for (int i = 0; i < steps; ++i) expected = expected * 1664525U + 1013904223U;
    try {
      churn(steps, state);
      EXPECT_TRUE(holds(state, {expected})) << steps << " steps";
    } catch (const UnsupportedError& error) {
      EXPECT_TRUE(state.device().software && steps > 65'535) << error.what();
    }
  }
}

INSTANTIATE_TEST_SUITE_P(On, Kernels, every_setting(), testing::PrintToStringParamName());

}  // namespace
}  // namespace runnel::stream_tests
