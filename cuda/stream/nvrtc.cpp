#include "cuda/stream/nvrtc.hpp"

#include <cuda_runtime_api.h>
#include <fmt/core.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <vector>

#include "cuda/core/shared_library.hpp"
#include "stream/stream_kernels.hpp"

namespace runnel::detail::cuda {
namespace {

/// Of the toolkit's own major version, which the driver is known to support. It is sought on the
/// loader's path, and then where toolkits are usually put.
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

const SharedLibrary& library() {
  static const SharedLibrary nvrtc = open_nvrtc();
  return nvrtc;
}

void check_nvrtc(nvrtcResult result) {
  if (result == NVRTC_SUCCESS) return;
  throw DeviceError(
      fmt::format("NVRTC failed: {}", RUNNEL_FIND(library(), nvrtcGetErrorString)(result)));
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
  check_nvrtc(RUNNEL_FIND(library(), nvrtcGetNumSupportedArchs)(&count));
  std::vector<int> known(count);
  check_nvrtc(RUNNEL_FIND(library(), nvrtcGetSupportedArchs)(known.data()));
  std::erase_if(known, [&](int other) { return other > capability; });
  if (known.empty()) throw DeviceError("this GPU is too old for the installed NVRTC");
  return std::ranges::max(known);
}

}  // namespace

void load_nvrtc() {
  library();
}

std::string compile_with_nvrtc(const std::string& text, int capability) {
  nvrtcProgram program = nullptr;
  check_nvrtc(RUNNEL_FIND(library(), nvrtcCreateProgram)(&program, text.c_str(), "pass.cu", 0,
                                                         nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(nvrtcDestroyProgram)*> owner(
      &program, RUNNEL_FIND(library(), nvrtcDestroyProgram));

  // For a GPU newer than NVRTC, the driver finishes the job from PTX.
  const int target = nearest_known(capability);
  const bool native = target == capability;
  const std::string architecture = fmt::format("-arch={}_{}", native ? "sm" : "compute", target);
  const std::array options{architecture.c_str(), "-std=c++20", "-default-device", "-w"};
  const nvrtcResult result =
      RUNNEL_FIND(library(), nvrtcCompileProgram)(program, options.size(), options.data());
  if (result == NVRTC_ERROR_COMPILATION) {
    throw stream::CompileFailure(fetch(program, RUNNEL_FIND(library(), nvrtcGetProgramLogSize),
                                       RUNNEL_FIND(library(), nvrtcGetProgramLog)));
  }
  check_nvrtc(result);
  return native ? fetch(program, RUNNEL_FIND(library(), nvrtcGetCUBINSize),
                        RUNNEL_FIND(library(), nvrtcGetCUBIN))
                : fetch(program, RUNNEL_FIND(library(), nvrtcGetPTXSize),
                        RUNNEL_FIND(library(), nvrtcGetPTX));
}

}  // namespace runnel::detail::cuda
