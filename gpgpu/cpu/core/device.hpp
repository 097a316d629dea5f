#pragma once

#include <memory>
#include <vector>

#include "core/device.hpp"

namespace runnel::detail::cpu {

[[nodiscard]] std::vector<DeviceInfo> list_devices();
[[nodiscard]] std::unique_ptr<Device> open_device(const DeviceRequest& request);

/// For a device from open_device().
[[nodiscard]] int threads_of(const Device& device);

}  // namespace runnel::detail::cpu
