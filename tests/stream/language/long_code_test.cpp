// Long chains and deep nests, which overflow llvmpipe's stack of masks and compilers' own stacks.
#include <fmt/core.h>
#include <pthread.h>

#include <functional>
#include <numeric>

#include "on_backend.hpp"
#include "runnel/kernel.hpp"

namespace runnel {
namespace {

/// The pattern for each number below `count`, which is its {0}. {1} is the next number.
std::string numbered(const char* pattern, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i, i + 1);
  return text;
}

class LongKernel : public OnBackend {
 protected:
  static constexpr int links = 100;

  /// Checks `int f(int x)` from x = -2 to past the last link.
  void check(const std::string& text, const std::function<int(int)>& expected) {
    std::vector<int> x(links + 5);
    std::iota(x.begin(), x.end(), -2);
    const Stream<int> results(context(), Extents{std::ssize(x)});
    Kernel(context(), text + "kernel void k(in int x, out int r) { r = f(x); }")(
        Stream<int>(context(), x), results);
    std::ranges::transform(x, x.begin(), expected);
    EXPECT_EQ(results.read(), x) << text.substr(0, 200);
  }

  void check_body(const std::string& body, const std::function<int(int)>& expected) {
    check("int f(int x) { int r = -1; " + body + " return r; }", expected);
  }

  static int looked_up(int x) { return x >= 0 && x < links ? x * x : -1; }
  static int counted(int x) { return std::clamp(x, 0, links) - 1; }
};

TEST_P(LongKernel, ChainsOfEveryKind) {
  check_body(numbered("if (x == {0}) r = x * {0}; else ", links) + ";", looked_up);
  check_body(numbered("if (x == {0}) return x * {0}; ", links), looked_up);
  check_body("r = " + numbered("x == {0} ? (r += x * {0} + 1) : ", links) + "r;", looked_up);
  check_body("switch (x) {" + numbered("case {0}: return x * {0}; ", links) + "}", looked_up);
  check_body("switch (x) {" + numbered("case {0}: r = x * {0}; break; ", links) + "}", looked_up);
  check_body(numbered("x > {0} && ++r < 999 && ", links) + "true;", counted);
  check_body("do {" + numbered("if (x <= {0}) break; ++r; ", links) + "} while (false);", counted);
  check_body(
      "for (int i = 0; i < x; i += 999) {" + numbered("if (x <= {0}) continue; ++r; ", links) + "}",
      counted);
}

TEST_P(LongKernel, ASwitchTooLongForNvidiasDriver) {
  check_body("x *= 4; switch (x) {" + numbered("case {0}: return x * {0}; ", 4 * links) + "}",
             [](int x) { return x >= 0 && x < links ? 16 * x * x : -1; });
}

TEST_P(LongKernel, CasesFallThroughAndJumpOutOfLoops) {
  const std::string cases = numbered("case {0}: if (x == {1} + i) continue; r += i; ", links);
  check_body(
      "for (int i = 0; i < 9; ++i) { switch (x - 2 * i) { case -2: return r; default: r += 1000;" +
          cases + "break; case -1: r *= 2; } if (r > 2000) break; }",
      [](int x) {
        int r = -1;
        for (int i = 0; i < 9; ++i) {
          const int key = x - 2 * i;
          if (key == -2) return r;
          const bool is_default = key < -2 || key >= links;
          if (key == -1) r *= 2;
          if (is_default) r += 1000;
          int label = key == -1 ? links : is_default ? 0 : key;
          for (; label < links && x != label + 1 + i; ++label) r += i;
          if (label == links && r > 2000) break;
        }
        return r;
      });
}

TEST_P(LongKernel, NestsInOneFunctionAndThroughHelpers) {
  check_body(numbered("if (x > {0}) {{ ++r; ", links) + std::string(links, '}'), counted);
  // Each helper is shallow by itself.
  check(numbered("int f{0}(int x) {{ if (x < 1) return 0; if (x < 2) return 1; if (x < 3) return 2;"
                 "if (x < 4) return 3; return 4 + f{1}(x - 4); }}",
                 links / 4) +
            "int f25(int x) { return 0; } int f(int x) { return f0(x) - 1; }",
        counted);
}

TEST_P(LongKernel, ALoopThatUnrollsIntoANest) {
  check_body(numbered("if (x > {0} - 60) {{ ", 60) +
                 "r = 0; for (int i = 0; i < 32; ++i) { if (x == i) break; r += x; }" +
                 std::string(60, '}'),
             [](int x) { return x < 0 ? -1 : x * std::min(x, 32); });
}

TEST_P(LongKernel, ManyLoopsCompileInGoodTimeOrAreRefused) {
  const auto loops = [](int count) {
    return numbered("for (int i = {0}; i < x; ++i) r = r * 3 & 1023; ", count);
  };
  check_body(loops(30), [](int x) {
    int r = -1;
    for (int first = 0; first < 30; ++first) {
      for (int i = first; i < x; ++i) r = r * 3 & 1023;
    }
    return r;
  });
  if (device().info().software) {
    EXPECT_THROW(check_body(loops(65), counted), UnsupportedError);
    EXPECT_THROW(check_body(numbered("r = r * x + r; ", 10'000), counted), UnsupportedError);
  }
}

TEST_P(LongKernel, WhatCannotBeFlattenedIsRightOrRefused) {
  const std::string text =
      numbered("int f{0}(int x) {{ return x > {0} ? 1 + f{1}(x) : 0; }}", links) +
      "int f100(int x) { return 0; } int f(int x) { return f0(x) - 1; }";
  if (!device().info().software) {
    check(text, counted);
  } else {
    EXPECT_THROW(check(text, counted), UnsupportedError);
  }
}

TEST_P(LongKernel, TheLongestSumOnASmallStack) {
  std::function<void()> work = [&] {
    EXPECT_NO_THROW(check_body(
        "r = " + std::string(190, '(') + "x" + std::string(190, ')') + numbered(" + x", 1000) + ";",
        [](int x) { return 1001 * x; }));
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{128} << 10);
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

INSTANTIATE_TEST_SUITE_P(Gpu, LongKernel,
                         testing::Values(Backend::cuda, Backend::gl_compute, Backend::gl_fragment),
                         OnBackend::name);

}  // namespace
}  // namespace runnel
