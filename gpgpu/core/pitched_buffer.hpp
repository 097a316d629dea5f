#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "core/device.hpp"

namespace runnel::detail {

/// A buffer that is one allocation with rows a fixed distance apart, as on cuda and cpu.
class PitchedBuffer final : public Buffer {
 public:
  /// `owner` keeps the memory alive, and is null for borrowed memory.
  PitchedBuffer(Shape shape, void* data, std::int64_t pitch, std::shared_ptr<void> owner = nullptr)
      : Buffer(shape),
        data_(static_cast<std::byte*>(data)),
        pitch_(pitch),
        owner_(std::move(owner)) {}

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::int64_t pitch() const { return pitch_; }

 private:
  std::byte* data_;
  std::int64_t pitch_;
  std::shared_ptr<void> owner_;
};

/// Bytes from one row of a view of a PitchedBuffer to the next.
[[nodiscard]] inline std::int64_t pitch_of(const View& view) {
  return static_cast<const PitchedBuffer&>(*view.buffer).pitch();
}

/// The first entry of a row of a view of a PitchedBuffer.
template <typename T = std::byte>
[[nodiscard]] T* row_of(const View& view, std::int64_t row = 0) {
  const auto& buffer = static_cast<const PitchedBuffer&>(*view.buffer);
  return reinterpret_cast<T*>(buffer.data() + (view.row + row) * buffer.pitch() +
                              view.column * buffer.shape().element_bytes);
}

}  // namespace runnel::detail
