// Users' kernels in CUDA: those that Runnel has wrapped, and their own.
#include "cuda/stream/program.hpp"

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <limits>
#include <memory>
#include <vector>

#include "core/pitched_buffer.hpp"
#include "cuda/core/api.hpp"
#include "cuda/core/device.hpp"
#include "cuda/stream/own_kernel.hpp"

namespace runnel::detail::cuda {
namespace {

/// What a kernel may declare. Only `extern __shared__` can have more.
constexpr int static_shared_bytes = 48 << 10;

/// The runtime API of CUDA 12.0 cannot load compiled code, so that is asked of the driver.
class CudaProgram final : public stream::StreamProgram {
 public:
  /// The first symbol is the kernel's. Any others are __constant__ variables, which take the last
  /// arguments of a launch.
  CudaProgram(cudaStream_t stream, const CompiledSource& compiled) : stream_(stream) {
    CUmodule module = nullptr;
    check_driver(RUNNEL_FIND(driver(), cuModuleLoadData)(&module, compiled.image.data()),
                 "load a kernel");
    module_.reset(module);
    check_driver(
        RUNNEL_FIND(driver(), cuModuleGetFunction)(&function_, module, compiled.symbols[0].c_str()),
        "load a kernel");
    for (const std::string& symbol : std::span(compiled.symbols).subspan(1)) {
      Constant& constant = constants_.emplace_back();
      check_driver(RUNNEL_FIND(driver(), cuModuleGetGlobal_v2)(&constant.address, &constant.bytes,
                                                               module, symbol.c_str()),
                   "find a constant");
    }
  }

  /// The module must not go while the kernel may still be running.
  ~CudaProgram() override { cudaStreamSynchronize(stream_); }

  [[nodiscard]] int attribute(CUfunction_attribute which) const {
    int value = 0;
    check_driver(RUNNEL_FIND(driver(), cuFuncGetAttribute)(&value, which, function_),
                 "describe a kernel");
    return value;
  }

  void run(const stream::Launch& launch) override {
    const std::size_t parameters = launch.arguments.size() - constants_.size();
    std::vector<void*> buffers(parameters);
    std::vector<void*> arguments(parameters);
    for (std::size_t i = 0; i < parameters; ++i) {
      const stream::LaunchArgument& argument = launch.arguments[i];
      if (argument.words.empty()) buffers[i] = row_of(argument.buffer);
      arguments[i] = argument.words.empty() ? static_cast<void*>(&buffers[i])
                                            : const_cast<std::uint32_t*>(argument.words.data());
    }
    for (std::size_t i = 0; i < constants_.size(); ++i)
      set(constants_[i], launch.arguments[parameters + i].words);
    if (launch.shared_bytes > 0) {
      check_driver(RUNNEL_FIND(driver(), cuFuncSetAttribute)(
                       function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                       static_cast<int>(launch.shared_bytes)),
                   "give a kernel shared memory");
    }
    const auto& [x, y, z] = launch.groups;
    check_driver(
        launch_kernel_(function_, x, y, z, launch.block[0], launch.block[1], launch.block[2],
                       launch.shared_bytes, stream_, arguments.data(), nullptr),
        "launch a kernel");
  }

 private:
  struct Constant {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    std::vector<std::uint32_t> words;  ///< That it holds.
  };

  void set(Constant& constant, const std::vector<std::uint32_t>& words) {
    if (constant.words == words) return;
    check_driver(RUNNEL_FIND(driver(), cuMemcpyHtoDAsync_v2)(constant.address, words.data(),
                                                             constant.bytes, stream_),
                 "set a constant");
    constant.words = words;
  }

  cudaStream_t stream_;
  std::unique_ptr<CUmod_st, decltype(cuModuleUnload)*> module_{
      nullptr, RUNNEL_FIND(driver(), cuModuleUnload)};
  CUfunction function_ = nullptr;
  std::vector<Constant> constants_;
  decltype(cuLaunchKernel)* launch_kernel_ = RUNNEL_FIND(driver(), cuLaunchKernel);
};

class CudaStreams final : public stream::StreamKernels {
 public:
  explicit CudaStreams(Device& device)
      : target_(launch_target(device)), index_(device.info().index) {
    require_nvrtc();
  }

  /// A kernel's arguments may take 4 KiB, and a stream takes up to about a hundred bytes of them.
  [[nodiscard]] stream::StreamLimits limits() const override {
    return {.dialect = stream::Dialect::cuda,
            .most_bindings = 32,
            .most_groups = {std::numeric_limits<int>::max(), 65535, 65535},
            .shared_bytes = static_shared_bytes};
  }

  std::unique_ptr<stream::StreamProgram> compile(const stream::ProgramSource& source) override {
    CompiledSource compiled = compile_source(source.text, target_.capability,
                                             {source.is_precise ? "-fmad=false" : "-fmad=true"});
    compiled.symbols = {source.entry};
    return std::make_unique<CudaProgram>(target_.stream, compiled);
  }

  stream::OwnProgram compile_own(const KernelSource& source, std::string_view name) override {
    auto [compiled, own] = compile_own_kernel(source, name, target_.capability);
    auto program = std::make_unique<CudaProgram>(target_.stream, compiled);
    int most_shared_bytes = 0;
    check(
        cudaDeviceGetAttribute(&most_shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, index_),
        "report its limits");
    own.most_block = {1024, 1024, 64};
    own.most_threads = program->attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    own.shared_bytes = program->attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    own.most_shared_bytes = most_shared_bytes;
    own.program = std::move(program);
    return std::move(own);
  }

 private:
  LaunchTarget target_;
  int index_;
};

}  // namespace

std::unique_ptr<Kernels> build_stream_kernels(Device& device) {
  return std::make_unique<CudaStreams>(device);
}

}  // namespace runnel::detail::cuda
