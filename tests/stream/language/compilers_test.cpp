// Translations go through two compilers that need no GPU: glslang, which is stricter than Mesa,
// and NVRTC.
#include <dlfcn.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdio>
#include <optional>

#include "stream/language/conformance.hpp"
#include "stream/language/kernel_file.hpp"

namespace runnel::detail::stream {
namespace {

/// The translation, with stand-ins for what the runtime would supply.
std::string complete(const KernelFile& file, std::string_view kernel, Dialect dialect) {
  const Translation translation = file.translate(file.find(kernel, false), dialect,
                                                 dialect == Dialect::glsl && kernel == "deep"
                                                     ? std::optional(FlowLimits{80, true})
                                                     : std::nullopt);
  return "ivec4 rn_data[2];\n" + translation.declarations +
         "int rn_index(int axis) { return axis; }\n"
         "float rn_gather_0(int place) { return float(place); }\n" +
         translation.kernel;
}

/// Each of the functions that follow returns the compiler's log if it fails.
std::optional<std::string> glslang_complaint(const KernelFile& file, std::string_view kernel,
                                             int version) {
  const std::string command = fmt::format(
      "glslangValidator --stdin -S frag <<'END'\n#version {} core\n{}void main() {{}}\nEND\n",
      version, complete(file, kernel, Dialect::glsl));
  std::FILE* pipe = popen(command.c_str(), "r");
  if (pipe == nullptr) return "glslangValidator did not start";
  std::string log;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) log += static_cast<char>(letter);
  return pclose(pipe) == 0 ? std::nullopt : std::optional(log);
}

void* nvrtc_library() {
  for (const char* name :
       {"libnvrtc.so.13", "libnvrtc.so.12", "/usr/local/cuda/lib64/libnvrtc.so"}) {
    if (void* library = dlopen(name, RTLD_LAZY)) return library;
  }
  return nullptr;
}

template <typename... Arguments>
int call_nvrtc(const char* function, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(nvrtc_library(), function))(arguments...);
}

std::optional<std::string> nvrtc_complaint(const KernelFile& file, std::string_view kernel) {
  const std::string text = fmt::format("{}struct rn_thread {{\n{}}};\n", cuda_prelude(),
                                       complete(file, kernel, Dialect::cuda));
  const std::array options{"-std=c++20", "-default-device"};
  void* program = nullptr;
  if (call_nvrtc("nvrtcCreateProgram", &program, text.c_str(), "pass.cu", 0, nullptr, nullptr) !=
      0) {
    return "NVRTC did not start";
  }
  const int status =
      call_nvrtc("nvrtcCompileProgram", program, int{options.size()}, options.data());
  std::size_t size = 0;
  call_nvrtc("nvrtcGetProgramLogSize", program, &size);
  std::string log(size, '\0');
  call_nvrtc("nvrtcGetProgramLog", program, log.data());
  call_nvrtc("nvrtcDestroyProgram", &program);
  return status == 0 ? std::nullopt : std::optional(log);
}

class OfflineCompiler : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "nvrtc") {
      if (nvrtc_library() == nullptr) GTEST_SKIP() << "NVRTC is not installed";
    } else if (std::system("command -v glslangValidator >/dev/null") != 0) {
      GTEST_SKIP() << "glslangValidator is not installed (package glslang-tools)";
    }
  }

  static std::optional<std::string> complaint(const KernelFile& file, std::string_view kernel) {
    if (GetParam() == "nvrtc") return nvrtc_complaint(file, kernel);
    return glslang_complaint(file, kernel, GetParam() == "glsl330" ? 330 : 430);
  }
};

TEST_P(OfflineCompiler, AcceptsTheWholeLanguage) {
  const KernelFile file(conformance::text(), "all.kernel");
  for (const char* kernel : {"builtins", "constructs", "deep"}) {
    const std::optional<std::string> log = complaint(file, kernel);
    EXPECT_FALSE(log) << *log;
  }
}

TEST_P(OfflineCompiler, ErrorsNameTheUsersLine) {
  for (const conformance::Mistake& mistake : conformance::mistakes()) {
    const KernelFile file(mistake.text, "mine.kernel");
    const std::optional<std::string> log = complaint(file, "k");
    ASSERT_TRUE(log) << mistake.text;
    conformance::expect_message(mistake, file.compile_error(*log).what());
  }
}

INSTANTIATE_TEST_SUITE_P(Each, OfflineCompiler, testing::Values("glsl330", "glsl430", "nvrtc"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace runnel::detail::stream
