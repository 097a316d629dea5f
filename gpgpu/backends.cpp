// The one file that lists the back ends.
#include "core/engine.hpp"
#include "cpu/backend.hpp"
#include "cpu/ceilings.hpp"
#include "gl/backend.hpp"
#include "runnel/error.hpp"

#ifdef RUNNEL_HAS_CUDA
#include "cuda/backend.hpp"
#include "cuda/ceilings.hpp"
#endif

namespace runnel::detail {

Registry builtin_registry() {
  Registry registry;
#ifdef RUNNEL_HAS_CUDA
  cuda::add_backend(registry);
#else
  constexpr const char* reason =
      "this build was made without the CUDA toolkit, or on a machine with a GPU older than Turing";
  registry.backends.push_back(
      {Backend::cuda, []() -> std::vector<DeviceInfo> { throw DeviceError(reason); },
       [](const DeviceRequest&) -> std::unique_ptr<Device> { throw DeviceError(reason); }});
#endif
  gl::add_compute_backend(registry);
  gl::add_fragment_backend(registry);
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
