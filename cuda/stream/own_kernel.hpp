#pragma once

#include <string>
#include <vector>

#include "cuda/stream/nvrtc.hpp"
#include "stream/stream_kernels.hpp"

namespace runnel::detail::cuda {

/// A user's own CUDA kernel, compiled. Its arguments are its parameters, and then the file's
/// __constant__ variables, whose symbols follow the kernel's.
struct OwnKernel {
  CompiledSource compiled;
  stream::OwnProgram description;  ///< Less what only a device can tell.
};

/// It needs no GPU. Throws stream::CompileFailure, and InputError for what cannot be bound.
[[nodiscard]] OwnKernel compile_own_kernel(const KernelSource& source, std::string_view name,
                                           int capability);

}  // namespace runnel::detail::cuda
