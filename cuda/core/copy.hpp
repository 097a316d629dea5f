#pragma once

#include <cuda_runtime_api.h>

#include "core/device.hpp"

namespace runnel::detail::cuda {

/// Throws DeviceError if the current GPU cannot run this build's kernels: it is too old for them,
/// or its driver is.
void check_kernels_load();

/// Queue::copy, for views that are not empty.
void launch_copy(View to, View from, Transpose transpose, cudaStream_t stream);

}  // namespace runnel::detail::cuda
