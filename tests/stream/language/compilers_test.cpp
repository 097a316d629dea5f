// Translations go through two compilers that need no GPU: glslang, which is stricter than Mesa,
// and NVRTC.
#include <dlfcn.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdio>
#include <optional>

#include "stream/language/compiler_log.hpp"
#include "stream/language/conformance.hpp"
#include "stream/pass.hpp"

namespace runnel::detail::stream {
namespace {

/// The whole source, for streams of one axis.
std::string complete(const KernelFile& file, std::string_view name, StreamLimits limits,
                     Audience audience) {
  const EntryPoint& kernel = file.find(name, false);
  if (limits.dialect == Dialect::glsl && name == "deep") limits.flow = {80, true};
  PassPlan plan{1, plan_threads(kernel, 1, {}, limits)};
  for (const KernelParameter& parameter : kernel.parameters) {
    plan.parameters.push_back(
        {.feed = parameter.role == Role::constant ? Feed::value : Feed::stream});
  }
  return write_pass(file, kernel, plan, limits, audience).source.text;
}

/// Each of the functions that follow returns the compiler's log if it fails.
std::optional<std::string> glslang_complaint(const std::string& text, const char* stage) {
  const std::string command =
      fmt::format("glslangValidator --stdin -S {} <<'END'\n{}\nEND\n", stage, text);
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

std::optional<std::string> nvrtc_complaint(const std::string& text) {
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

  static std::optional<std::string> complaint(const KernelFile& file, std::string_view kernel,
                                              Audience audience = Audience::compiler) {
    if (GetParam() == "nvrtc")
      return nvrtc_complaint(complete(file, kernel, {.dialect = Dialect::cuda}, audience));
    const bool draws = GetParam() == "glsl330";
    return glslang_complaint(complete(file, kernel, {.texture_width = draws ? 64 : 0}, audience),
                             draws ? "frag" : "comp");
  }
};

TEST_P(OfflineCompiler, AcceptsTheWholeLanguage) {
  const KernelFile file(conformance::text(), "all.kernel");
  for (const char* kernel : {"builtins", "constructs", "deep"}) {
    for (const Audience audience : {Audience::compiler, Audience::reader}) {
      const std::optional<std::string> log = complaint(file, kernel, audience);
      EXPECT_FALSE(log) << *log;
    }
  }
}

TEST_P(OfflineCompiler, AcceptsAReadersTextWhateverTheUsersNames) {
  const KernelFile file(R"(
    struct Thread { float input, xy; };  // A comment that ends in \
    const float x = 2.0, position = 3.0;
    float main(float class) { return class; }
    float barrier(in float rows[], int i) { float min = rows[i]; return min(min, x); }
    kernel void x_at(uniform Thread new, in float x[], in float i, in float gl_thing, in float rn_t0, out float place, out float x_count) {
      float length = length(vec2(i, gl_thing)), threadIdx = rn_t0, locate = position;
      place = main(new.input) + barrier(x, index(0) % 3) + length + threadIdx + locate + new.xy;
    })",
                        "names.kernel");
  const std::optional<std::string> log = complaint(file, "x_at", Audience::reader);
  EXPECT_FALSE(log) << *log;
}

TEST_P(OfflineCompiler, ErrorsNameTheUsersLine) {
  for (const conformance::Mistake& mistake : conformance::mistakes()) {
    const KernelFile file(mistake.text, "mine.kernel");
    const std::optional<std::string> log = complaint(file, "k");
    ASSERT_TRUE(log) << mistake.text;
    conformance::expect_message(
        mistake, compile_error(file.file(), Backend::cuda, *log, Compiled::translated).what());
  }
}

INSTANTIATE_TEST_SUITE_P(Each, OfflineCompiler, testing::Values("glsl330", "glsl430", "nvrtc"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace runnel::detail::stream
