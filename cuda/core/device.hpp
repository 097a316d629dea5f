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

}  // namespace runnel::detail::cuda
