#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <vector>

#include "core/device.hpp"

namespace runnel::detail::cuda {

[[nodiscard]] std::vector<DeviceInfo> list_devices();
[[nodiscard]] std::unique_ptr<Device> open_device(const DeviceRequest& request);

/// What kernels need to know of the device that they are launched on.
struct LaunchTarget {
  cudaStream_t stream = nullptr;
  std::int64_t resident_blocks = 0;  ///< Of the tuned kernels, two to a multiprocessor.
  int capability = 0;                ///< Such as 90.
};

/// Queue::launch.
void launch_pass(const Pass& pass, cudaStream_t stream);

/// For a device from open_device().
[[nodiscard]] LaunchTarget launch_target(Device& device);

/// Throws DeviceError if the current GPU cannot run this build's kernels: it is too old for them,
/// or its driver is.
void check_kernels_load();

/// Queue::copy, for views that are not empty.
void launch_copy(View to, View from, Transpose transpose, cudaStream_t stream);

}  // namespace runnel::detail::cuda
