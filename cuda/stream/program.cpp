// Stream kernels in CUDA: a thread an element. The pass becomes the members of one struct, which
// gives each thread the private globals that GLSL has.
#include "cuda/stream/program.hpp"

#include <cuda.h>
#include <fmt/core.h>

#include <array>
#include <vector>

#include "core/pitched_buffer.hpp"
#include "cuda/core/device.hpp"
#include "cuda/core/driver.hpp"
#include "cuda/stream/nvrtc.hpp"

namespace runnel::detail::cuda {
namespace {

constexpr int block_threads = 256;

/// The twin of shaders/stream/compute/main.glsl.
constexpr const char* entry_point = R"(
extern "C" __global__ void __launch_bounds__(256)
    rn_main(const __grid_constant__ RnData data, const __grid_constant__ RnBuffers buffers) {
  const ivec4 box_extents = data.quads[0];
  int place = blockIdx.x * 256 + threadIdx.x;
  if (place >= data.quads[1].x) return;

  ivec4 offset = ivec4(0);
  for (int axis = RN_RANK - 1; axis > 0; --axis) {
    offset[axis] = place % box_extents[axis];
    place /= box_extents[axis];
  }
  offset.x = place;
  RnThread{data.quads, buffers.panels}.rn_element(offset);
}
)";

std::string accessors_of(const stream::Pass& pass) {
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

  std::string text;
  for (std::size_t i = 0; i < pass.bindings.size(); ++i) {
    const stream::Binding& binding = pass.bindings[i];
    const Width& width = widths.at(binding.piece_words / 2);
    const std::string piece = fmt::format("static_cast<{}*>(rn_panels[{}])[address * {}LL + piece]",
                                          width.type, i, binding.pieces);
    text +=
        binding.written
            ? fmt::format(
                  "void rn_store_{}(int address, int piece, uvec4 words) {{ {} = {}{{{}}}; }}\n", i,
                  piece, width.type, width.from_words)
            : fmt::format(
                  "uvec4 rn_load_{}(int address, int piece) {{ const {} words = {}; return "
                  "uvec4({}); }}\n",
                  i, width.type, piece, width.to_words);
  }
  return text;
}

/// The runtime API of CUDA 12.0 cannot load compiled code, so that is asked of the driver.
class CudaProgram final : public stream::StreamProgram {
 public:
  CudaProgram(const LaunchTarget& target, const stream::Pass& pass) : stream_(target.stream) {
    const std::string image = compile_with_nvrtc(program_text(pass), target.capability);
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
    const auto blocks = static_cast<unsigned>(ceil_div(launch.elements, block_threads));
    check_driver(launch_kernel_(function_, blocks, 1, 1, block_threads, 1, 1, 0, stream_,
                                arguments.data(), nullptr),
                 "launch a kernel");
  }

 private:
  cudaStream_t stream_;
  std::unique_ptr<CUmod_st, decltype(cuModuleUnload)*> module_{
      nullptr, RUNNEL_FIND(driver(), cuModuleUnload)};
  CUfunction function_ = nullptr;
  decltype(cuLaunchKernel)* launch_kernel_ = RUNNEL_FIND(driver(), cuLaunchKernel);
};

class CudaStreams final : public stream::StreamKernels {
 public:
  explicit CudaStreams(Device& device) : target_(launch_target(device)) { load_nvrtc(); }

  [[nodiscard]] stream::StreamLimits limits() const override { return stream_limits(); }

  std::unique_ptr<stream::StreamProgram> compile(const stream::Pass& pass) override {
    return std::make_unique<CudaProgram>(target_, pass);
  }

 private:
  LaunchTarget target_;
};

}  // namespace

/// A kernel's arguments may take 4 KiB, and each stream takes about a hundred bytes of them.
stream::StreamLimits stream_limits() {
  return {.dialect = stream::Dialect::cuda, .most_bindings = 32, .most_targets = 32};
}

std::string program_text(const stream::Pass& pass) {
  return fmt::format(
      "{}\n#define RN_RANK {}\n"
      "struct RnData {{ ivec4 quads[{}]; }};\n"
      "struct RnBuffers {{ void* panels[{}]; }};\n"
      "struct RnThread {{\nconst ivec4* rn_data;\nvoid* const* rn_panels;\n{}{}}};\n{}",
      stream::cuda_prelude(), pass.rank, pass.data_quads, pass.bindings.size(), accessors_of(pass),
      pass.text, entry_point);
}

std::unique_ptr<Kernels> build_stream_kernels(Device& device) {
  return std::make_unique<CudaStreams>(device);
}

}  // namespace runnel::detail::cuda
