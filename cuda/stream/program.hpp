#pragma once

#include <memory>
#include <string>

#include "stream/stream_kernels.hpp"

namespace runnel::detail::cuda {

/// Throws DeviceError if NVRTC is missing.
[[nodiscard]] std::unique_ptr<Kernels> build_stream_kernels(Device& device);

/// These two need no device, so tests can compile passes on a machine without one.
[[nodiscard]] stream::StreamLimits stream_limits();
/// An image for a GPU of this compute capability, such as 90. Throws stream::CompileFailure.
[[nodiscard]] std::string compile_pass(const stream::PassSource& pass, int capability);

}  // namespace runnel::detail::cuda
