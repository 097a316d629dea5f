// The kernels in assets/kernels, against loops in double precision. Inputs lie between -1 and 1,
// and each tolerance is absolute.
#include <algorithm>
#include <cmath>

#include "on_streams.hpp"

namespace runnel::stream_tests {
namespace {

using Examples = OnStreams;

KernelSource example(const std::string& name) {
  return read_kernel(RUNNEL_SOURCE_DIR "/assets/kernels/" + name + ".kernel");
}

TEST_P(Examples, Saxpy) {
  const Kernel saxpy(context(), example("saxpy"));
  for (const std::int64_t count : {0, 1, 63, 64, 65, 4097, 70'001}) {
    const std::vector<float> x = random<float>(count);
    const std::vector<float> y = random<float>(count);
    std::vector<float> expected(count);
    for (std::int64_t i = 0; i < count; ++i) expected[i] = static_cast<float>(2.5 * x[i] + y[i]);

    const auto result = random_stream<float>({count});
    saxpy(2.5, Stream<float>(context(), x), Stream<float>(context(), y), result);
    EXPECT_TRUE(holds(result, expected, 1e-6)) << count << " elements";
  }
}

TEST_P(Examples, Blur) {
  constexpr int rows = 181;
  constexpr int columns = 211;
  const auto image = random_stream<float>({rows, columns});
  const std::vector<float> pixels = image.read();
  std::vector<float> expected;
  for (int i = 0; i < rows * columns; ++i) {
    double sum = 0;
    for (const int down : {-1, 0, 1}) {
      for (const int across : {-1, 0, 1}) {
        const int row = std::clamp(i / columns + down, 0, rows - 1);
        const int column = std::clamp(i % columns + across, 0, columns - 1);
        sum +=
            (2 - std::abs(down)) * (2 - std::abs(across)) / 16.0 * pixels[row * columns + column];
      }
    }
    expected.push_back(static_cast<float>(sum));
  }
  const auto result = random_stream<float>({rows, columns});
  Kernel(context(), example("blur"))(image, result);
  EXPECT_TRUE(holds(result, expected, 1e-6));
}

TEST_P(Examples, DotProduct) {
  constexpr std::int64_t count = 70'001;
  const std::vector<float> x = random<float>(count);
  const std::vector<float> y = random<float>(count);
  double expected = 0;
  for (std::int64_t i = 0; i < count; ++i) expected += double{x[i]} * y[i];

  const auto products = random_stream<float>({count});
  Kernel(context(), example("dot"))(Stream<float>(context(), x), Stream<float>(context(), y),
                                    products);
  EXPECT_NEAR(Reduction(context(), example("dot"))(products), expected, 1e-3);
}

TEST_P(Examples, Range) {
  struct Range {
    float least;
    float greatest;
  };
  const std::vector<float> x = random<float>(20'011);
  const auto ranges = random_stream<Range>({20'011});
  Kernel(context(), example("range"))(Stream<float>(context(), x), ranges);
  const Range range = Reduction(context(), example("range"))(ranges);
  EXPECT_EQ(range.least, std::ranges::min(x));
  EXPECT_EQ(range.greatest, std::ranges::max(x));
}

TEST_P(Examples, NBodyForces) {
  constexpr double softening = 0.25;
  const std::vector<glm::vec4> bodies = random<glm::vec4>(257);
  std::vector<glm::vec3> expected;
  for (const glm::vec4& body : bodies) {
    glm::dvec3 force(0);
    for (const glm::vec4& other : bodies) {
      const glm::dvec3 offset = glm::dvec3(other) - glm::dvec3(body);
      const double distance = std::hypot(std::hypot(offset.x, offset.y, offset.z), softening);
      force += offset * (double{body.w} * other.w / std::pow(distance, 3));
    }
    expected.emplace_back(force);
  }
  const auto forces = random_stream<glm::vec3>({257});
  Kernel(context(), example("nbody"))(softening, Stream<glm::vec4>(context(), bodies), forces);
  EXPECT_TRUE(holds(forces, expected, 2e-4));
}

TEST_P(Examples, MatrixProduct) {
  constexpr std::int64_t count = 5003;
  const std::vector<glm::mat4> a = random<glm::mat4>(count);
  const std::vector<glm::mat4> b = random<glm::mat4>(count);
  std::vector<glm::mat4> expected(count);
  for (std::int64_t i = 0; i < count; ++i) {
    for (int column = 0; column < 4; ++column) {
      for (int row = 0; row < 4; ++row) {
        double sum = 0;
        for (int k = 0; k < 4; ++k) sum += double{a[i][k][row]} * b[i][column][k];
        expected[i][column][row] = static_cast<float>(sum);
      }
    }
  }
  const auto c = random_stream<glm::mat4>({count});
  Kernel(context(), example("mat4"))(Stream<glm::mat4>(context(), a),
                                     Stream<glm::mat4>(context(), b), c);
  EXPECT_TRUE(holds(c, expected, 1e-6));
}

INSTANTIATE_TEST_SUITE_P(On, Examples, every_setting(), testing::PrintToStringParamName());

}  // namespace
}  // namespace runnel::stream_tests
