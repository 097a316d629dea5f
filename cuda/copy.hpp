#pragma once

#include <cuda_runtime_api.h>

#include "core/device.hpp"

namespace runnel::detail::cuda {

/// Queue::copy, for views that are not empty.
void launch_copy(View to, View from, Transpose transpose, cudaStream_t stream);

}  // namespace runnel::detail::cuda
