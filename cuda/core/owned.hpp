#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <type_traits>

namespace runnel::detail::cuda {

/// A failure to destroy a handle means that the device is lost, which the call that found it has
/// reported already.
template <typename Handle, cudaError_t (*Destroy)(Handle)>
struct Destroyer {
  void operator()(Handle handle) const { Destroy(handle); }
};

/// Owns a CUDA handle.
template <typename Handle, cudaError_t (*Destroy)(Handle)>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Handle, Destroy>>;

}  // namespace runnel::detail::cuda
