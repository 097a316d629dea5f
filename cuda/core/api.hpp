// Calling CUDA: every call is checked, and every handle owned.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <memory>
#include <string>
#include <type_traits>

#include "core/shared_library.hpp"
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

/// A failure to destroy a handle means that the device is lost, which the call that found it has
/// reported already.
template <typename Handle, cudaError_t (*Destroy)(Handle)>
struct Destroyer {
  void operator()(Handle handle) const { Destroy(handle); }
};

/// Owns a CUDA handle.
template <typename Handle, cudaError_t (*Destroy)(Handle)>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Handle, Destroy>>;

/// The function of that name in a SharedLibrary, with the type that its header declares.
#define RUNNEL_FIND(library, function) (library).find<decltype(function)>(#function)

// The few calls that the runtime API lacks are asked of the driver, which is opened at run time.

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
