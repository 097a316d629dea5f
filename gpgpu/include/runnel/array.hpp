// Numbers in memory, wherever that memory is.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "runnel/context.hpp"

namespace runnel {

namespace detail {
class Buffer;
}

/// From the narrowest to the widest.
enum class ElementType { u8, i8, u16, i16, u32, i32, u64, i64, f32, f64 };

/// Such as "i32".
[[nodiscard]] std::string_view to_string(ElementType type);

/// In bytes.
[[nodiscard]] constexpr int element_size(ElementType type) {
  if (type >= ElementType::f32) return type == ElementType::f32 ? 4 : 8;
  return 1 << static_cast<int>(type) / 2;
}

template <typename T>
  requires std::is_arithmetic_v<T> && (sizeof(T) <= 8)
inline constexpr ElementType element_type_of =
    std::is_floating_point_v<T>
        ? (sizeof(T) == 4 ? ElementType::f32 : ElementType::f64)
        : static_cast<ElementType>(2 * (sizeof(T) / 2 - sizeof(T) / 8) + std::is_signed_v<T>);

/// A size for each axis, the outermost first, as NumPy orders them.
using Extents = std::vector<std::int64_t>;

/// Whose memory an array lies in. By default, the host's.
struct Place {
  Backend backend = Backend::cpu;
  int device = 0;
  /// The cudaStream_t on which the array's owner works. A job starts once that stream has done what
  /// it was given; with none named, once the whole GPU has.
  std::optional<void*> stream;

  [[nodiscard]] bool is_host() const noexcept { return backend == Backend::cpu; }
};

/// A type, a shape, strides and a place: what DLPack describes. It is a handle, whose copies share
/// their elements. Jobs read and write an array where it lies, and are complete when they return.
/// On a device, its elements are u8, i32, u32, i64, f32 or f64, and its last axis has no gaps.
class Array {
 public:
  Array() = default;

  /// Borrows the caller's memory, on the host or a CUDA device, and keeps `owner` for as long.
  /// `strides` count elements, and are those of row-major order if empty.
  Array(void* data, ElementType type, Extents extents, Extents strides = {}, Place place = {},
        std::shared_ptr<const void> owner = nullptr);

  /// Takes `values` in row-major order. Throws InputError unless they fill the extents.
  template <typename T>
  Array(const Extents& extents, std::vector<T> values) {
    const auto owner = std::make_shared<std::vector<T>>(std::move(values));
    *this =
        Array(owner->data(), element_type_of<T>, checked(extents, owner->size()), {}, {}, owner);
  }

  /// Undefined elements, on the device of the back end that the context names, or else on the host.
  Array(Context& context, ElementType type, Extents extents);

  [[nodiscard]] ElementType type() const noexcept { return type_; }
  [[nodiscard]] const Extents& extents() const noexcept { return extents_; }
  [[nodiscard]] const Extents& strides() const noexcept { return strides_; }
  [[nodiscard]] const Place& place() const noexcept { return place_; }
  [[nodiscard]] std::int64_t size() const noexcept;
  /// Null in OpenGL, which has no pointers.
  [[nodiscard]] void* data() const noexcept { return data_; }
  [[nodiscard]] const std::shared_ptr<const void>& owner() const noexcept { return owner_; }

  /// A copy of a host array on the context's device, and of an array there on the host.
  [[nodiscard]] Array to_device(Context& context) const;
  [[nodiscard]] Array to_host(Context& context) const;

  /// Null unless the array was made on a context's device.
  [[nodiscard]] const std::shared_ptr<detail::Buffer>& buffer() const noexcept { return buffer_; }

 private:
  [[nodiscard]] static Extents checked(const Extents& extents, std::size_t count);

  void* data_ = nullptr;
  ElementType type_ = ElementType::f64;
  Extents extents_{0};
  Extents strides_{1};
  Place place_;
  std::shared_ptr<const void> owner_;
  std::shared_ptr<detail::Buffer> buffer_;
};

}  // namespace runnel
