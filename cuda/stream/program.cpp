// Stream kernels in CUDA. The pass becomes the members of one struct, which gives each thread the
// private globals that GLSL has.
//
// A block owns a run of the box, and a thread RN_ELEMENTS of it, 256 apart. It holds their stores
// back to the end, so the compiler is free to start all their loads at once: with one float a
// thread in flight, a GPU cannot keep its memory busy.
#include "cuda/stream/program.hpp"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <fmt/core.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <vector>

#include "core/pitched_buffer.hpp"
#include "cuda/core/api.hpp"
#include "cuda/core/device.hpp"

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

constexpr int block_threads = 256;

/// The twin of shaders/stream/compute/main.glsl.
constexpr const char* entry_point = R"(
extern "C" __global__ void __launch_bounds__(256)
    rn_main(const __grid_constant__ RnData data, const __grid_constant__ RnBuffers buffers) {
  const ivec4 box_extents = data.quads[0];
  const int first = blockIdx.x * (256 * RN_ELEMENTS) + threadIdx.x;
  const int last = data.quads[1].x - 1;
  if (first > last) return;

  RnThread thread{data.quads, buffers.panels};
  RnStores stores[RN_ELEMENTS];
#pragma unroll
  for (int i = 0; i < RN_ELEMENTS; ++i) {
    int place = first + 256 * i < last ? first + 256 * i : last;
    ivec4 offset = ivec4(0);
    for (int axis = RN_RANK - 1; axis > 0; --axis) {
      offset[axis] = place % box_extents[axis];
      place /= box_extents[axis];
    }
    offset.x = place;
    thread.rn_stores = &stores[i];
    thread.rn_element(offset);
  }
#pragma unroll
  for (int i = 0; i < RN_ELEMENTS; ++i) {
    if (first + 256 * i <= last) stores[i].write(buffers.panels);
  }
}
)";

/// Enough for 16 bytes of the widest stream: on an H200, saxpy over 2²⁶ floats takes 276, 197, 184
/// and 185 µs with 1, 2, 4 and 8, and a blur 349, 301, 294 and 302. A long kernel is not waiting
/// for memory, and would only take longer to compile.
int elements_per_thread(const stream::PassSource& pass) {
  constexpr int most_operations = 400;
  if (pass.has_loops || pass.operations > most_operations) return 1;
  int words = 1;
  for (const stream::Binding& binding : pass.bindings) {
    words = std::max(words, binding.piece_words * binding.pieces);
  }
  return std::max(4 / words, 1);
}

/// RnStores, and the start of RnThread.
std::string accessors_of(const stream::PassSource& pass) {
  // By the words in a piece: CUDA's aligned type, and the words to fill one with or to take from
  // it.
  struct Width {
    const char* type;
    const char* from_words;
    const char* to_words;
  };
  constexpr std::array<Width, 3> widths{
      {{"uint1", "words.x", "words.x, 0u, 0u, 0u"},
       {"uint2", "words.x, words.y", "words.x, words.y, 0u, 0u"},
       {"uint4", "words.x, words.y, words.z, words.w", "words.x, words.y, words.z, words.w"}}};

  std::string held;
  std::string writes;
  std::string accessors;
  for (std::size_t i = 0; i < pass.bindings.size(); ++i) {
    const stream::Binding& binding = pass.bindings[i];
    const Width& width = widths.at(binding.piece_words / 2);
    const auto fill = [&](std::string_view text) {
      return fmt::format(fmt::runtime(text), i, width.type, binding.pieces, width.from_words,
                         width.to_words);
    };
    if (!binding.written) {
      accessors += fill(
          "uvec4 rn_load_{0}(int address, int piece) {{\n"
          "  const {1} words = static_cast<{1}*>(rn_panels[{0}])[address * {2}LL + piece];\n"
          "  return uvec4({4});\n}}\n");
      continue;
    }
    held += fill("int address_{0};\n{1} pieces_{0}[{2}];\n");
    writes += fill(
        "#pragma unroll\n  for (int piece = 0; piece < {2}; ++piece)\n"
        "    static_cast<{1}*>(panels[{0}])[address_{0} * {2}LL + piece] = pieces_{0}[piece];\n");
    accessors += fill(
        "void rn_store_{0}(int address, int piece, uvec4 words) {{\n"
        "  rn_stores->address_{0} = address;\n"
        "  rn_stores->pieces_{0}[piece] = {1}{{{3}}};\n}}\n");
  }
  return fmt::format(
      "struct RnStores {{\n{}void write(void* const* panels) const {{\n{}}}\n}};\n"
      "struct RnThread {{\nconst ivec4* rn_data;\nvoid* const* rn_panels;\nRnStores* "
      "rn_stores;\n{}",
      held, writes, accessors);
}

std::string program_text(const stream::PassSource& pass) {
  return fmt::format(
      "{}\n#define RN_RANK {}\n#define RN_ELEMENTS {}\n"
      "struct RnData {{ ivec4 quads[{}]; }};\n"
      "struct RnBuffers {{ void* panels[{}]; }};\n"
      "{}{}}};\n{}",
      stream::cuda_prelude(), pass.rank, elements_per_thread(pass), pass.data_quads,
      pass.bindings.size(), accessors_of(pass), pass.text, entry_point);
}

/// The runtime API of CUDA 12.0 cannot load compiled code, so that is asked of the driver.
class CudaProgram final : public stream::StreamProgram {
 public:
  CudaProgram(const LaunchTarget& target, const stream::PassSource& pass)
      : stream_(target.stream), block_elements_(block_threads * elements_per_thread(pass)) {
    const std::string image = compile_pass(pass, target.capability);
    CUmodule module = nullptr;
    check_driver(RUNNEL_FIND(driver(), cuModuleLoadData)(&module, image.data()), "load a kernel");
    module_.reset(module);
    check_driver(RUNNEL_FIND(driver(), cuModuleGetFunction)(&function_, module, "rn_main"),
                 "load a kernel");
  }

  /// The module must not go while the kernel may still be running.
  ~CudaProgram() override { cudaStreamSynchronize(stream_); }

  void run(const stream::Launch& launch) override {
    std::vector<stream::Quad> data = launch.data;
    std::vector<void*> panels;
    panels.reserve(launch.panels.size());
    for (const View& panel : launch.panels) panels.push_back(row_of(panel));
    std::array<void*, 2> arguments{data.data(), static_cast<void*>(panels.data())};
    const auto blocks = static_cast<unsigned>(ceil_div(launch.elements, block_elements_));
    check_driver(launch_kernel_(function_, blocks, 1, 1, block_threads, 1, 1, 0, stream_,
                                arguments.data(), nullptr),
                 "launch a kernel");
  }

 private:
  cudaStream_t stream_;
  int block_elements_;
  std::unique_ptr<CUmod_st, decltype(cuModuleUnload)*> module_{
      nullptr, RUNNEL_FIND(driver(), cuModuleUnload)};
  CUfunction function_ = nullptr;
  decltype(cuLaunchKernel)* launch_kernel_ = RUNNEL_FIND(driver(), cuLaunchKernel);
};

class CudaStreams final : public stream::StreamKernels {
 public:
  explicit CudaStreams(Device& device) : target_(launch_target(device)) { nvrtc(); }

  [[nodiscard]] stream::StreamLimits limits() const override { return stream_limits(); }

  std::unique_ptr<stream::StreamProgram> compile(const stream::PassSource& pass) override {
    return std::make_unique<CudaProgram>(target_, pass);
  }

 private:
  LaunchTarget target_;
};

}  // namespace

std::string compile_pass(const stream::PassSource& pass, int capability) {
  const std::string text = program_text(pass);
  nvrtcProgram program = nullptr;
  check_nvrtc(RUNNEL_FIND(nvrtc(), nvrtcCreateProgram)(&program, text.c_str(), "pass.cu", 0,
                                                       nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(nvrtcDestroyProgram)*> owner(
      &program, RUNNEL_FIND(nvrtc(), nvrtcDestroyProgram));

  // For a GPU newer than NVRTC, the driver finishes the job from PTX.
  const int target = nearest_known(capability);
  const bool native = target == capability;
  const std::string architecture = fmt::format("-arch={}_{}", native ? "sm" : "compute", target);
  const std::array options{architecture.c_str(), "-std=c++20", "-default-device", "-w"};
  const nvrtcResult result =
      RUNNEL_FIND(nvrtc(), nvrtcCompileProgram)(program, options.size(), options.data());
  if (result == NVRTC_ERROR_COMPILATION) {
    throw stream::CompileFailure(fetch(program, RUNNEL_FIND(nvrtc(), nvrtcGetProgramLogSize),
                                       RUNNEL_FIND(nvrtc(), nvrtcGetProgramLog)));
  }
  check_nvrtc(result);
  return native ? fetch(program, RUNNEL_FIND(nvrtc(), nvrtcGetCUBINSize),
                        RUNNEL_FIND(nvrtc(), nvrtcGetCUBIN))
                : fetch(program, RUNNEL_FIND(nvrtc(), nvrtcGetPTXSize),
                        RUNNEL_FIND(nvrtc(), nvrtcGetPTX));
}

/// A kernel's arguments may take 4 KiB, and each stream takes about a hundred bytes of them.
stream::StreamLimits stream_limits() {
  return {.dialect = stream::Dialect::cuda, .most_bindings = 32, .most_targets = 32};
}

std::unique_ptr<Kernels> build_stream_kernels(Device& device) {
  return std::make_unique<CudaStreams>(device);
}

}  // namespace runnel::detail::cuda
