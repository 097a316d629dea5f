// The same text must mean the same on every back end.
#include "stream/language/conformance.hpp"

#include "on_backend.hpp"
#include "runnel/kernel.hpp"

namespace runnel::conformance {
namespace {

class KernelLanguage : public OnBackend {
 protected:
  void check_cases(std::string_view kernel, const std::vector<Case>& cases) {
    const Stream<glm::vec4> results(context(), Extents{std::ssize(cases)});
    Kernel(context(), text(), kernel)(1.0F, results);
    expect_results(cases, results.read());
  }
};

TEST_P(KernelLanguage, BuiltInFunctionsAgreeWithGlm) {
  check_cases("builtins", builtin_cases());
}

TEST_P(KernelLanguage, ConstructsMeanWhatTheyDoInGlsl) {
  check_cases("constructs", construct_cases());
}

TEST_P(KernelLanguage, ConstructsMeanTheSameDeepInAKernel) {
  check_cases("deep", construct_cases());
}

TEST_P(KernelLanguage, GathersNestAndPositionsAreKnown) {
  const Kernel kernel(context(), R"(
    kernel void k(in int order[], uniform int offset, in ivec2 table[][], out ivec4 result) {
      int index = index(0);
      if (index == 2) return;
      offset += extent(0);
      result = ivec4(table[order[index]][1u].yx, table[0][order[order[0]]][1], offset + 10 * extent(table, 1));
    })");
  const std::vector<int> order{1, 0};
  const std::vector<glm::ivec2> table{{1, 2}, {3, 4}, {5, 6}, {7, 8}, {9, 10}, {11, 12}};
  const Stream<glm::ivec4> results(context(), Extents{3}, std::vector(3, glm::ivec4(-1)));
  kernel(Stream<int>(context(), order), 100, Stream<glm::ivec2>(context(), {2, 3}, table), results);
  EXPECT_EQ(results.read(),
            (std::vector<glm::ivec4>{{10, 9, 2, 133}, {4, 3, 2, 133}, {0, 0, 0, 0}}));
}

TEST_P(KernelLanguage, CompileErrorsNameTheUsersLine) {
  const Stream<float> table(context(), Extents{1});
  const Stream<float> result(context(), Extents{1});
  for (const Mistake& mistake : mistakes()) {
    const Kernel kernel(context(), KernelSource{mistake.text, "mine.kernel"});
    try {
      kernel(table, result);
      ADD_FAILURE() << "compiled: " << mistake.text;
    } catch (const InputError& error) {
      expect_message(mistake, error.what());
      EXPECT_NE(std::string(error.what()).find(to_string(GetParam())), std::string::npos)
          << error.what();
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Gpu, KernelLanguage,
                         testing::Values(Backend::cuda, Backend::gl_compute, Backend::gl_fragment,
                                         Backend::cpu),
                         OnBackend::name);

}  // namespace
}  // namespace runnel::conformance
