// The CUDA prelude is plain C++, so its values can be checked without a GPU.
#include <gtest/gtest.h>

#include <cmath>

#include "stream/language/builtin_cases.hpp"
#include "stream/language/conformance.hpp"

// In the order in which they are embedded.
// clang-format off
#include "stream/language/prelude/vector.cuh"
#include "stream/language/prelude/matrix.cuh"
#include "stream/language/prelude/array.cuh"
#include "stream/language/prelude/operators.cuh"
#include "stream/language/prelude/componentwise.cuh"
#include "stream/language/prelude/geometry.cuh"
// clang-format on

namespace glsl {
namespace {

glm::vec4 to_glm(vec4 vector) {
  return {vector.x, vector.y, vector.z, vector.w};
}

TEST(CudaPrelude, AgreesWithGlm) {
  const float one = 1;
  RUNNEL_BUILTIN_INPUTS
#define RUNNEL_CASE(...) to_glm(__VA_ARGS__),
  const std::vector<glm::vec4> results{RUNNEL_BUILTIN_CASES(RUNNEL_CASE)};
#undef RUNNEL_CASE
  runnel::conformance::expect_results(runnel::conformance::builtin_cases(), results);
}

TEST(CudaPrelude, KeepsIndicesInRange) {
  Array<int, 3> array(1, 2, 3);
  array[1000] = 7;
  EXPECT_EQ(array[-1], 7);
  EXPECT_EQ(ivec2(4, 5)[2], 5);
}

TEST(CudaPrelude, ConstructorsTakeWhatGlslDoes) {
  EXPECT_TRUE((std::is_constructible_v<vec3, vec2, vec2>));
  EXPECT_FALSE((std::is_constructible_v<vec3, vec2>));
  EXPECT_FALSE((std::is_constructible_v<vec2, vec2, float>));
  EXPECT_TRUE((std::is_convertible_v<ivec2, vec2>));
  EXPECT_FALSE((std::is_convertible_v<vec2, ivec2>));
  EXPECT_FALSE((std::is_convertible_v<float, vec2>));
  EXPECT_FALSE((std::is_convertible_v<vec2, float>));
}

}  // namespace
}  // namespace glsl
