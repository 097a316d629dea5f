#pragma once

#include <memory>

#include "stream/stream_kernels.hpp"

namespace runnel::detail::cuda {

/// Throws DeviceError if NVRTC is missing.
[[nodiscard]] std::unique_ptr<Kernels> build_stream_kernels(Device& device);

}  // namespace runnel::detail::cuda
