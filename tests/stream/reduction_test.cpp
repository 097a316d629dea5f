// Reductions, to one value and along an axis.
#include "on_streams.hpp"

namespace runnel::stream_tests {
namespace {

using Reductions = OnStreams;

// Maps x -> scale * x + shift, modulo 2^32. Composing them is exact and associative, but not
// commutative, so an element that is lost, repeated or out of order changes the result.
constexpr std::string_view compose_text = R"(
  reduce uvec2 compose(uvec2 first, uvec2 second) {
    return uvec2(second.x * first.x, second.x * first.y + second.y);
  })";

using Maps = std::vector<glm::uvec2>;

glm::uvec2 compose(glm::uvec2 first, glm::uvec2 second) {
  return {second.x * first.x, second.x * first.y + second.y};
}

/// With an odd scale, a map forgets nothing of what came before it.
Maps invertible(Maps maps) {
  for (glm::uvec2& map : maps) map.x |= 1;
  return maps;
}

Maps composed_along(const Maps& maps, const Extents& extents, int axis) {
  const std::int64_t inner = count_of(Extents(extents.begin() + axis + 1, extents.end()));
  Maps results(maps.size() / extents[axis], glm::uvec2(1, 0));
  for (std::int64_t i = 0; i < std::ssize(maps); ++i) {
    glm::uvec2& result = results[i / (inner * extents[axis]) * inner + i % inner];
    result = compose(result, maps[i]);
  }
  return results;
}

glm::uvec2 composed(const Maps& maps) {
  return composed_along(maps, {std::ssize(maps)}, 0).front();
}

TEST_P(Reductions, KeepOrderToOneValueAndAlongEveryAxis) {
  const Reduction reduction(context(), compose_text);
  for (const Extents& extents : std::vector<Extents>{{1},
                                                     {2},
                                                     {3},
                                                     {4},
                                                     {5},
                                                     {17},
                                                     {1024},
                                                     {50'021},
                                                     {1, 1},
                                                     {211, 181},
                                                     {3, 9001},
                                                     {3, 9004},
                                                     {29, 1, 37},
                                                     {7, 11, 13, 19}}) {
    SCOPED_TRACE(testing::PrintToString(extents));
    const Maps maps = invertible(random<glm::uvec2>(count_of(extents)));
    const Stream<glm::uvec2> stream(context(), extents, maps);
    EXPECT_TRUE(reduction(stream) == composed(maps));

    for (int axis = 0; axis < std::ssize(extents); ++axis) {
      Extents rest = extents;
      rest.erase(rest.begin() + axis);
      const Stream<glm::uvec2> result = reduction.along(stream, axis);
      EXPECT_EQ(result.extents(), rest.empty() ? Extents{1} : rest);
      EXPECT_TRUE(holds(result, composed_along(maps, extents, axis))) << "axis " << axis;
    }
    EXPECT_TRUE(holds(stream, maps)) << "the input has changed";
  }
}

TEST_P(Reductions, GoToAnyShapeThatDivides) {
  const Reduction reduction(context(), compose_text);
  const Extents whole{6, 10, 1030};
  const Maps all = invertible(random<glm::uvec2>(count_of(whole)));
  const Stream<glm::uvec2> stream(context(), whole, all);
  for (const Extents& shape :
       std::vector<Extents>{{3, 5, 103}, {6, 1, 1}, {2, 10, 1}, {1, 2, 515}, {2, 1, 1}, whole}) {
    const Extents block{whole[0] / shape[0], whole[1] / shape[1], whole[2] / shape[2]};
    Maps expected;
    for (std::int64_t i = 0; i < count_of(shape); ++i) {
      Extents corner = position_of(i, shape);
      for (int axis = 0; axis < 3; ++axis) corner[axis] *= block[axis];
      Maps maps;
      for (const std::int64_t place : places_of(corner, block, whole)) maps.push_back(all[place]);
      expected.push_back(composed(maps));
    }
    EXPECT_TRUE(holds(reduction.to(stream, shape), expected)) << testing::PrintToString(shape);
  }
  EXPECT_TRUE(
      refuses([&] { std::ignore = reduction.to(stream, {4, 5, 1}); }, {"4 does not divide 6"}));
  EXPECT_TRUE(refuses([&] { std::ignore = reduction.to(stream, {6}); }, {"as many axes"}));
}

// So a float sum has the same bits on every back end, whichever kernel takes each level.
TEST_P(Reductions, CombineInPairs) {
  const Reduction add(
      context(), "reduce float add(float a, float b) { precise float sum = a + b; return sum; }");
  for (const std::int64_t count : {3, 4097, 8191, 8194, 70'001}) {
    std::vector<float> level = random<float>(count);
    const Stream<float> stream(context(), level);
    for (; level.size() > 1; level.resize((level.size() + 1) / 2)) {
      for (std::size_t i = 0; i < level.size(); i += 2)
        level[i / 2] = i + 1 < level.size() ? level[i] + level[i + 1] : level[i];
    }
    EXPECT_EQ(add(stream), level.front()) << count << " terms";
  }
}

TEST_P(Reductions, SeeOnlyTheirView) {
  const Reduction reduction(context(), compose_text);
  const Extents whole{211, 181};
  const Maps all = invertible(random<glm::uvec2>(count_of(whole)));
  const Extents box{197, 163};
  const auto view = Stream<glm::uvec2>(context(), whole, all).view({5, 9}, box);
  Maps maps;
  for (const std::int64_t place : places_of({5, 9}, box, whole)) maps.push_back(all[place]);

  EXPECT_TRUE(reduction(view) == composed(maps));
  EXPECT_TRUE(holds(reduction.along(view, 0), composed_along(maps, box, 0)));
  EXPECT_EQ(reduction.along(view.view({0, 0}, {0, 5}), 1).extents(), Extents{0});
}

TEST_P(Reductions, MultiplyAChainOfAsymmetricMatrices) {
  const Reduction chain(context(), "reduce mat4 chain(mat4 a, mat4 b) { return a * b; }");
  const std::vector<glm::mat4> matrices = random<glm::mat4>(7);
  glm::dmat4 product(1);
  for (const glm::mat4& matrix : matrices) product *= glm::dmat4(matrix);
  EXPECT_TRUE(
      holds(chain.along(Stream<glm::mat4>(context(), matrices), 0), {glm::mat4(product)}, 1e-5));
}

TEST_P(Reductions, TakeStructsAndHelpers) {
  const Reduction heaviest(context(), struct_declarations + R"(
    bool outweighs(Particle a, Particle b) { return a.mass > b.mass; }
    reduce Particle heaviest(Particle a, Particle b) {
      if (outweighs(b, a)) return b;
      return a;
    })");
  std::vector<Particle> particles = random<Particle>(10'007);
  particles[4999].mass = particles[9001].mass = 2;  // A tie, which the first wins.
  EXPECT_TRUE(holds(heaviest.along(Stream<Particle>(context(), particles), 0), {particles[4999]}));
}

TEST_P(Reductions, AddAsATreeAndSoDoNotDrift) {
  const Reduction add(context(), "reduce float add(float a, float b) { return a + b; }");
  // One running float32 sum of these is out by more than 100.
  const Stream<float> tenths(context(), std::vector(500'009, 0.1F));
  const float sum = add(tenths);
  EXPECT_NEAR(sum, 50'000.9, 0.05);
  EXPECT_EQ(add(tenths), sum);
}

INSTANTIATE_TEST_SUITE_P(On, Reductions, every_setting(), testing::PrintToStringParamName());

}  // namespace
}  // namespace runnel::stream_tests
