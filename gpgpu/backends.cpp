// The one file that lists the back ends.
#include <unistd.h>

#include <atomic>

#include "core/engine.hpp"
#include "cpu/backend.hpp"
#include "gl/backend.hpp"
#include "runnel/error.hpp"

#ifdef RUNNEL_HAS_CUDA
#include "cuda/backend.hpp"
#endif

namespace runnel::detail {
namespace {

/// No driver survives a fork, so the back end that was added last is made to refuse where it would
/// hang. `starter` is the process that first started its driver, or 0.
void refuse_after_fork(Registry& registry, std::atomic<pid_t>& starter) {
  const auto claim = [&starter] {
    if (pid_t first = 0; starter.compare_exchange_strong(first, getpid()) || first == getpid())
      return;
    throw DeviceError(
        "its driver was started before this process was forked; start processes afresh, as "
        "multiprocessing's \"spawn\" and \"forkserver\" do");
  };
  BackendEntry& entry = registry.backends.back();
  entry.list_devices = [claim, list = entry.list_devices] {
    claim();
    return list();
  };
  entry.open = [claim, open = entry.open](const DeviceRequest& request) {
    claim();
    return open(request);
  };
}

}  // namespace

Registry builtin_registry() {
  Registry registry;
#ifdef RUNNEL_HAS_CUDA
  static std::atomic<pid_t> cuda_starter = 0;
  cuda::add_backend(registry);
  refuse_after_fork(registry, cuda_starter);
#else
  constexpr const char* reason =
      "this build was made without the CUDA toolkit, or on a machine with a GPU older than Turing";
  registry.backends.push_back(
      {Backend::cuda, []() -> std::vector<DeviceInfo> { throw DeviceError(reason); },
       [](const DeviceRequest&) -> std::unique_ptr<Device> { throw DeviceError(reason); }});
#endif
  static std::atomic<pid_t> gl_starter = 0;
  gl::add_compute_backend(registry);
  refuse_after_fork(registry, gl_starter);
  gl::add_fragment_backend(registry);
  refuse_after_fork(registry, gl_starter);
  cpu::add_backend(registry);
  return registry;
}

std::unique_ptr<measure::CeilingKernels> measure::build_ceiling_kernels(Context& context) {
  const Backend backend = context.engine().options().backend;
  Device& device = context.engine().device(backend);
#ifdef RUNNEL_HAS_CUDA
  if (backend == Backend::cuda) return cuda::build_ceilings(device);
#endif
  return backend == Backend::cpu ? cpu::build_ceilings(device) : build_stream_ceilings(context);
}

}  // namespace runnel::detail
