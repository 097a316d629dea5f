// Users' kernels on the host: the text that CUDA gets, through the system's C++ compiler. It owes
// nothing to a GPU's driver, which makes it the reference that `verify` holds the others to.
#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/parallel.hpp"
#include "core/pitched_buffer.hpp"
#include "core/subprocess.hpp"
#include "cpu/backend.hpp"
#include "cpu/core/device.hpp"
#include "runnel/error.hpp"
#include "stream/stream_kernels.hpp"

namespace runnel::detail::cpu {
namespace {

/// Ints wrap and endless loops go on, as on a GPU, where C++ would let the compiler assume neither.
/// Nothing is fused, so a result does not depend on the processor.
constexpr const char* compile_command =
    "exec 2>&1; LC_ALL=C ${CXX:-c++} -std=c++20 -O2 -w -shared -fPIC -fwrapv -fno-finite-loops "
    "-fno-strict-aliasing -fno-math-errno -ffp-contract=off -o \"$1\" \"$2\"";
constexpr const char* find_command = "set -- ${CXX:-c++}; command -v \"$1\"";

class HostProgram final : public stream::StreamProgram {
 public:
  HostProgram(const stream::ProgramSource& source, int threads) : threads_(threads) {
    const ScratchFolder folder;
    if (!(std::ofstream(folder / "kernel.cpp") << source.text << std::flush)) {
      throw OutputError("the kernel's source could not be written to a temporary file");
    }
    if (run_program(
            {"/bin/sh", "-c", compile_command, "sh", folder / "kernel.so", folder / "kernel.cpp"},
            folder / "log") != 0) {
      std::ostringstream log;
      log << std::ifstream(folder / "log").rdbuf();
      if (log.str().empty()) throw DeviceError("the C++ compiler failed, and did not say why");
      throw stream::CompileFailure(log.str());
    }
    library_.reset(dlopen((folder / "kernel.so").c_str(), RTLD_NOW));
    if (library_) entry_ = reinterpret_cast<Entry*>(dlsym(library_.get(), source.entry.c_str()));
    if (entry_ == nullptr)
      throw DeviceError(fmt::format("cpu could not load the kernel: {}", dlerror()));
  }

  void run(const stream::Launch& launch) override {
    std::vector<void*> buffers(launch.arguments.size());
    std::vector<const void*> arguments;
    for (const stream::LaunchArgument& argument : launch.arguments) {
      void*& buffer = buffers[arguments.size()];
      if (argument.words.empty()) buffer = row_of(argument.buffer);
      arguments.push_back(argument.words.empty() ? static_cast<const void*>(&buffer)
                                                 : argument.words.data());
    }
    const std::int64_t groups = launch.groups[0] * launch.groups[1] * launch.groups[2];
    parallel_for(threads_, groups,
                 std::clamp<std::int64_t>(groups / (8 * thread_count(threads_)), 1, 256),
                 [&](std::int64_t first, std::int64_t end) {
                   entry_(arguments.data(), launch.groups.data(), first, end);
                 });
  }

 private:
  using Entry = void(const void* const* arguments, const std::int64_t* groups, std::int64_t first,
                     std::int64_t end);

  int threads_;
  std::unique_ptr<void, int (*)(void*)> library_{nullptr, dlclose};
  Entry* entry_ = nullptr;
};

class HostStreams final : public stream::StreamKernels {
 public:
  explicit HostStreams(const Device& device) : threads_(threads_of(device)) {
    if (run_program({"/bin/sh", "-c", find_command}, "/dev/null") == 0) return;
    const char* const named = std::getenv("CXX");
    throw DeviceError(
        fmt::format("cpu needs a C++ compiler to run kernels, and there is no '{}'; install g++, "
                    "or name one in CXX",
                    named != nullptr && *named != '\0' ? named : "c++"));
  }

  [[nodiscard]] stream::StreamLimits limits() const override {
    constexpr int any = 1 << 30;
    return {.dialect = stream::Dialect::host,
            .most_bindings = any,
            .waits_for_memory = false,
            .most_groups = {any, any, any},
            .shared_bytes = 48 << 10};
  }

  std::unique_ptr<stream::StreamProgram> compile(const stream::ProgramSource& source) override {
    return std::make_unique<HostProgram>(source, threads_);
  }

 private:
  int threads_;
};

}  // namespace

std::unique_ptr<Kernels> build_stream_kernels(Device& device) {
  return std::make_unique<HostStreams>(device);
}

}  // namespace runnel::detail::cpu
