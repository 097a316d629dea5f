// CUDA's run-time compiler. It is large and often not installed, so it is loaded only when needed.
#pragma once

#include <string>

namespace runnel::detail::cuda {

/// Throws DeviceError if NVRTC is missing.
void load_nvrtc();

/// Compiles for a GPU of this compute capability, such as 90, to an image that its driver can
/// load. Needs no GPU. Throws stream::CompileFailure.
[[nodiscard]] std::string compile_with_nvrtc(const std::string& text, int capability);

}  // namespace runnel::detail::cuda
