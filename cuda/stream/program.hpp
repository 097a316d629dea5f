#pragma once

#include <memory>
#include <string>

#include "stream/stream_kernels.hpp"

namespace runnel::detail::cuda {

/// Throws DeviceError if NVRTC is missing.
[[nodiscard]] std::unique_ptr<Kernels> build_stream_kernels(Device& device);

/// These two need no device, so tests can compile passes on a machine without one.
[[nodiscard]] stream::StreamLimits stream_limits();
[[nodiscard]] std::string program_text(const stream::Pass& pass);

}  // namespace runnel::detail::cuda
