// The few calls that the runtime API lacks are asked of the driver, which is opened at run time.
#pragma once

#include <cuda.h>

#include <string>

#include "cuda/core/shared_library.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::cuda {

inline const SharedLibrary& driver() {
  static const SharedLibrary library({"libcuda.so.1"});
  return library;
}

/// Throws if a call of the driver failed. `action` completes the words "CUDA could not".
inline void check_driver(CUresult result, const char* action) {
  if (result == CUDA_SUCCESS) return;
  const char* cause = nullptr;
  RUNNEL_FIND(driver(), cuGetErrorString)(result, &cause);
  const std::string message =
      std::string("CUDA could not ") + action + ": " + (cause != nullptr ? cause : "unknown error");
  if (result == CUDA_ERROR_OUT_OF_MEMORY) throw MemoryError(message);
  throw DeviceError(message);
}

}  // namespace runnel::detail::cuda
