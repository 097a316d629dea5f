// What launching a pass of shaders/paths/passes takes.
#pragma once

#include <span>
#include <vector>

#include "paths/bands/band.hpp"

namespace runnel::detail::apsp {

#include "paths/passes/arguments.glsl"
#define CONSTANT inline constexpr
#include "paths/passes/lane_arguments.glsl"
#undef CONSTANT

/// A short list on a current device, as one row. Without values, it stands for an operand that is
/// left out.
class DeviceList {
 public:
  DeviceList() = default;
  /// Undefined values.
  DeviceList(Device& device, ElementType type, std::int64_t count, std::int64_t rows = 1)
      : buffer_(device.allocate({rows, count, element_size(type), false, true})), type_(type) {}

  template <typename T>
  DeviceList(Device& device, std::span<const T> values, std::int64_t rows = 1) {
    if (values.empty()) return;
    *this = DeviceList(device, element_type_of<T>, std::ssize(values) / rows, rows);
    device.queue().upload(buffer_->view(), values.data(), values.size_bytes() / rows);
  }

  template <typename T>
  [[nodiscard]] std::vector<T> download(Device& device) const {
    std::vector<T> values(buffer_->shape().columns);
    device.queue().download(values.data(), values.size() * sizeof(T), buffer_->view());
    return values;
  }

  [[nodiscard]] View view() const { return buffer_ ? buffer_->view() : View(); }
  // NOLINTNEXTLINE(google-explicit-constructor)
  operator Pass::Operand() const { return {view(), type_}; }

 private:
  std::unique_ptr<Buffer> buffer_;
  ElementType type_ = ElementType::i32;
};

template <typename Arguments = BandArguments>
void launch(Device& device, std::string_view file, std::int64_t blocks,
            std::vector<Pass::Operand> operands, const Arguments& arguments) {
  device.queue().launch(
      {file, blocks, std::move(operands), std::as_bytes(std::span(&arguments, 1))});
}

}  // namespace runnel::detail::apsp
