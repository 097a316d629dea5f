#pragma once

#include <memory>

#include "core/device.hpp"
#include "core/element_type.hpp"
#include "measure/problems/answer.hpp"
#include "runnel/matrix.hpp"

namespace runnel::detail::measure {

/// A matrix kept on a device twice over, so that a job which overwrites its input can be repeated
/// with no upload. In integer types, infinity is no_path_i32.
class DeviceMatrix {
 public:
  /// `stored` is i32, f32 or f64.
  DeviceMatrix(Device& device, const Matrix& values, ElementType stored, int threads);
  DeviceMatrix(const DeviceMatrix&) = delete;
  DeviceMatrix& operator=(const DeviceMatrix&) = delete;
  ~DeviceMatrix();

  /// Queues a copy of the original values into the working copy, and returns that.
  [[nodiscard]] Buffer& restore();
  /// Downloads rows of the working copy.
  [[nodiscard]] RowReader reader();

 private:
  Device& device_;
  ElementType stored_;
  std::unique_ptr<Buffer> original_;
  std::unique_ptr<Buffer> working_;
};

}  // namespace runnel::detail::measure
