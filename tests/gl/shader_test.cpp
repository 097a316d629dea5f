#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "gl/backend.hpp"

namespace runnel::detail::gl {
namespace {

/// Whether the reference compiler accepts the text. It prints its complaints.
bool glslang_accepts(Stage stage, const std::string& text) {
  const char* kind = stage == Stage::compute ? "comp" : stage == Stage::vertex ? "vert" : "frag";
  std::FILE* pipe = popen((std::string("glslangValidator --stdin -S ") + kind).c_str(), "w");
  if (pipe == nullptr) return false;
  std::fputs(text.c_str(), pipe);
  return pclose(pipe) == 0;
}

class Glslang : public testing::Test {
  void SetUp() override {
    if (std::system("command -v glslangValidator >/dev/null") != 0) {
      GTEST_SKIP() << "glslangValidator is not installed (package glslang-tools)";
    }
  }
};

TEST_F(Glslang, AcceptsEveryShader) {
  const std::vector<ShaderSource> shaders = all_shaders();
  ASSERT_GT(shaders.size(), 30U);
  for (const ShaderSource& shader : shaders) {
    EXPECT_TRUE(glslang_accepts(shader.stage, shader.text())) << shader.file;
  }
}

TEST_F(Glslang, AcceptsTheHeatMap) {
  const ShaderSource shader{Stage::fragment, "view/heat_map.glsl", {{"MAP_COLOURS", 255}}};
  EXPECT_TRUE(glslang_accepts(shader.stage, shader.text()));
}

TEST_F(Glslang, RefusesAStorageBufferInAFragmentPass) {
  const std::string text = ShaderSource{Stage::fragment, "core/fragment/copy.glsl"}.text();
  EXPECT_TRUE(text.starts_with("#version 330 core\n"));
  EXPECT_FALSE(glslang_accepts(Stage::fragment, text + "buffer B { int entries[]; };\n"));
}

}  // namespace
}  // namespace runnel::detail::gl
