#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "runnel/error.hpp"

namespace runnel::detail::cuda {

/// Throws if a CUDA call failed. `action` completes the words "CUDA could not".
inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears the error, so that it is not blamed on a later launch.
  const std::string message =
      std::string("CUDA could not ") + action + ": " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw MemoryError(message);
  throw DeviceError(message);
}

inline void check_launch() {
  check(cudaGetLastError(), "launch a kernel");
}

}  // namespace runnel::detail::cuda
