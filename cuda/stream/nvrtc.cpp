#include "cuda/stream/nvrtc.hpp"

#include <fmt/core.h>
#include <nvrtc.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "cuda/core/api.hpp"
#include "stream/stream_kernels.hpp"

namespace runnel::detail::cuda {
namespace {

/// CUDA's run-time compiler is large and often not installed, so it is loaded only when needed. It
/// is of the toolkit's own major version, which the driver is known to support, and is sought on
/// the loader's path, and then where toolkits are usually put.
SharedLibrary open_nvrtc() {
  const std::string file = fmt::format("libnvrtc.so.{}", CUDART_VERSION / 1000);
  SharedLibrary nvrtc({file, RUNNEL_CUDA_LIBRARY_DIR "/" + file, "/usr/local/cuda/lib64/" + file});

  // NVRTC asks the loader for its builtins by their bare name. They lie beside it, which may be off
  // the loader's path, but the loader also answers with a library of that name that is open
  // already.
  int major = 0;
  int minor = 0;
  auto* const get_version = RUNNEL_FIND(nvrtc, nvrtcVersion);
  get_version(&major, &minor);
  Dl_info found{};
  dladdr(reinterpret_cast<void*>(get_version), &found);
  const std::string builtins = fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
  const SharedLibrary stays_open(
      {builtins, std::filesystem::path(found.dli_fname).replace_filename(builtins)});
  return nvrtc;
}

const SharedLibrary& nvrtc() {
  static const SharedLibrary library = open_nvrtc();
  return library;
}

void check_nvrtc(nvrtcResult result) {
  if (result == NVRTC_SUCCESS) return;
  throw DeviceError(
      fmt::format("NVRTC failed: {}", RUNNEL_FIND(nvrtc(), nvrtcGetErrorString)(result)));
}

/// Fetches one of a program's products, for which NVRTC has a pair of calls.
std::string fetch(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, std::size_t*),
                  nvrtcResult (*get)(nvrtcProgram, char*)) {
  std::size_t size = 0;
  check_nvrtc(get_size(program, &size));
  std::string bytes(size, '\0');
  check_nvrtc(get(program, bytes.data()));
  return bytes;
}

/// The newest capability that NVRTC knows, up to this one.
int nearest_known(int capability) {
  int count = 0;
  check_nvrtc(RUNNEL_FIND(nvrtc(), nvrtcGetNumSupportedArchs)(&count));
  std::vector<int> known(count);
  check_nvrtc(RUNNEL_FIND(nvrtc(), nvrtcGetSupportedArchs)(known.data()));
  std::erase_if(known, [&](int other) { return other > capability; });
  if (known.empty()) throw DeviceError("this GPU is too old for the installed NVRTC");
  return std::ranges::max(known);
}

}  // namespace

void require_nvrtc() {
  nvrtc();
}

std::string toolkit_headers() {
  constexpr const char* as_built = RUNNEL_CUDA_LIBRARY_DIR "/../include";
  std::error_code ignored;
  return std::filesystem::exists(as_built, ignored) ? as_built : "/usr/local/cuda/include";
}

CompiledSource compile_source(const std::string& text, int capability,
                              std::vector<std::string> options,
                              const std::vector<std::string>& expressions) {
  nvrtcProgram program = nullptr;
  check_nvrtc(RUNNEL_FIND(nvrtc(), nvrtcCreateProgram)(&program, text.c_str(), "source.cu", 0,
                                                       nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(nvrtcDestroyProgram)*> owner(
      &program, RUNNEL_FIND(nvrtc(), nvrtcDestroyProgram));
  for (const std::string& expression : expressions) {
    check_nvrtc(RUNNEL_FIND(nvrtc(), nvrtcAddNameExpression)(program, expression.c_str()));
  }

  // For a GPU newer than NVRTC, the driver finishes the job from PTX.
  const int target = nearest_known(capability);
  const bool native = target == capability;
  options.insert(options.end(), {fmt::format("-arch={}_{}", native ? "sm" : "compute", target),
                                 "-std=c++20", "-default-device", "-w"});
  std::vector<const char*> words(options.size());
  std::ranges::transform(options, words.begin(), &std::string::c_str);
  const nvrtcResult result = RUNNEL_FIND(nvrtc(), nvrtcCompileProgram)(
      program, static_cast<int>(words.size()), words.data());
  if (result == NVRTC_ERROR_COMPILATION) {
    throw stream::CompileFailure(fetch(program, RUNNEL_FIND(nvrtc(), nvrtcGetProgramLogSize),
                                       RUNNEL_FIND(nvrtc(), nvrtcGetProgramLog)));
  }
  check_nvrtc(result);
  CompiledSource compiled{native ? fetch(program, RUNNEL_FIND(nvrtc(), nvrtcGetCUBINSize),
                                         RUNNEL_FIND(nvrtc(), nvrtcGetCUBIN))
                                 : fetch(program, RUNNEL_FIND(nvrtc(), nvrtcGetPTXSize),
                                         RUNNEL_FIND(nvrtc(), nvrtcGetPTX))};
  for (const std::string& expression : expressions) {
    const char* symbol = nullptr;
    check_nvrtc(RUNNEL_FIND(nvrtc(), nvrtcGetLoweredName)(program, expression.c_str(), &symbol));
    compiled.symbols.emplace_back(symbol);
  }
  return compiled;
}

}  // namespace runnel::detail::cuda
