#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "core/device.hpp"
#include "cuda/core/api.hpp"

namespace runnel::detail::cuda {

/// Moves views between the device and host memory, or a caller's array on the device.
///
/// The GPU can reach only pinned memory, and the driver fills its own with a single thread. So a
/// large transfer goes in chunks through two pinned buffers of ours: all threads work on one while
/// the GPU works on the other.
class Transfers {
 public:
  Transfers(cudaStream_t stream, int threads) : stream_(stream), threads_(threads) {}

  void upload(View to, const std::byte* from, std::int64_t pitch);
  void download(std::byte* to, std::int64_t pitch, View from);

 private:
  [[nodiscard]] std::byte* staging(std::int64_t chunk);
  void start(void* to, std::int64_t to_pitch, const void* from, std::int64_t from_pitch,
             const View& size) const;
  void finish() const;

  cudaStream_t stream_;
  int threads_;
  Owned<void*, cudaFreeHost> pinned_;
};

}  // namespace runnel::detail::cuda
