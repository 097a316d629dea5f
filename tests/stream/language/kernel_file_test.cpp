#include "stream/language/kernel_file.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "stream/language/compiler_log.hpp"

namespace runnel::detail::stream {
namespace {

constexpr const char* two_kernels = R"(
struct Inner { uint id; mat4 frame; };
struct Body { vec3 position; Inner inner; ivec2 x; };
kernel void move(uniform float step,
                 in Body before, in uvec4 grid[][][],
                 out Body after) { after = before; }
kernel void clear(out int result) {}
reduce vec2 add(vec2 a, const in vec2 b) { return a + b; }
)";

std::string failure_to_find(const char* text, std::string_view name, bool is_reduction) {
  try {
    return "found " + KernelFile(text, "f").find(name, is_reduction).name;
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(KernelFile, DescribesParameters) {
  const KernelFile file(two_kernels, "f");
  ASSERT_EQ(file.entry_points().size(), 3U);
  const EntryPoint& kernel = file.find("move", false);
  EXPECT_EQ(kernel.line, 4);
  ASSERT_EQ(kernel.parameters.size(), 4U);
  EXPECT_EQ(kernel.parameters[0].role, Role::constant);
  EXPECT_EQ(kernel.parameters[1].role, Role::input);
  EXPECT_EQ(kernel.parameters[2].role, Role::gather);
  EXPECT_EQ(kernel.parameters[2].rank, 3);
  EXPECT_EQ(kernel.parameters[2].type.layout, "uuuu");
  EXPECT_EQ(kernel.parameters[3].role, Role::output);
  EXPECT_EQ(kernel.parameters[3].name, "after");
  EXPECT_EQ(kernel.parameters[3].line, 6);
}

TEST(KernelFile, FlattensNestedStructs) {
  const KernelFile file(two_kernels, "f");
  const StreamType& body = file.find("move", false).parameters[1].type;
  EXPECT_EQ(body.name, "Body");
  EXPECT_EQ(body.layout, "fffu" + std::string(16, 'f') + "ii");
  std::string fields;
  for (const StreamField& field : body.fields) {
    fields += fmt::format("{} {} {}+{}; ", field.type, field.name, field.first_word, field.words);
  }
  EXPECT_EQ(fields, "vec3 position 0+3; uint inner.id 3+1; mat4 inner.frame 4+16; ivec2 x 20+2; ");
}

TEST(KernelFile, FindsEntryPointsOrSaysWhichThereAre) {
  EXPECT_EQ(failure_to_find(two_kernels, "", true), "found add");
  EXPECT_EQ(failure_to_find(two_kernels, "", false),
            "f: name the kernel to run; the file has move, clear");
  EXPECT_EQ(failure_to_find(two_kernels, "add", false),
            "f: there is no kernel 'add'; the file has move, clear");
  EXPECT_EQ(failure_to_find("// Nothing.", "", true), "f: there is no reduce function");
}

TEST(KernelFile, SeesLoopsButNotInCommentsOrOtherKernels) {
  const auto has_loops = [](const std::string& rest) {
    const KernelFile file("kernel void k(out float r) { " + rest, "f");
    return file.find("k", false).needs.loops;
  };
  EXPECT_FALSE(has_loops("/* for */ }"));
  EXPECT_FALSE(has_loops("} kernel void other(out float r) { for (;;) {} }"));
  EXPECT_TRUE(has_loops("for (;;) {} }"));
  EXPECT_TRUE(has_loops("f(); } void f() { do {} while (false); }"));
}

TEST(KernelFile, CountsLinesWhateverEndsThem) {
  const KernelFile file("\xEF\xBB\xBF// é \\\r/* # \r\n π */\n\rkernel void k(out int r) {}", "f");
  EXPECT_EQ(file.find("", false).line, 5);
}

std::string message_from(const std::string& log) {
  return compile_error("f", Backend::cuda, log, Compiled::translated).what();
}

TEST(KernelFile, ReadsEachCompilersLog) {
  // Some drivers give the line after a #line the next number.
  for (const int label : {line_label(12), line_label(12) + 1}) {
    for (const char* log :
         {"0:{0}(5): warning: unused\n0:{0}(5): error: no usrx\n0:{0}(9): error: more",
          "0({}) : error C1008: no usrx\r\n", "ERROR: 0:{}: no usrx\n",
          "kernel.cpp:{}:5: error: no usrx\n",
          "pass.cu({}): error: no rn_thread::usrx\n  usrx;\n  ^\n"}) {
      EXPECT_EQ(message_from(fmt::format(fmt::runtime(log), label)),
                "f:12: cuda refused this: no x");
    }
  }
}

TEST(KernelFile, NamesTypesAsGlslDoes) {
  const std::string log = fmt::format(
      "p({}): error: no operator\n   operand types are: glsl::Vector<float, 2> + glsl::Matrix<3>\n",
      line_label(1));
  EXPECT_EQ(message_from(log),
            "f:1: cuda refused this: no operator; operand types are: vec2 + mat3");
}

TEST(KernelFile, BlamesNoLineForAnErrorOutsideTheUsersCode) {
  EXPECT_EQ(message_from("0:12(5): error: too many uniforms\n"),
            "f: cuda refused this: 0:12(5): error: too many uniforms");
}

}  // namespace
}  // namespace runnel::detail::stream
