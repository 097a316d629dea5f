// Arrays that live on a device between kernel calls.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runnel/array.hpp"
#include "runnel/context.hpp"
#include "runnel/element.hpp"

namespace runnel {

namespace detail {
namespace stream {
class Runtime;
class Storage;
}  // namespace stream

/// A Stream whose element type is known only at run time, by its layout (see layout_of).
class AnyStream {
 public:
  AnyStream(Context& context, const std::string& layout, std::size_t element_bytes,
            const Extents& extents);
  AnyStream(std::shared_ptr<stream::Runtime> runtime, const std::string& layout,
            const Extents& extents);
  AnyStream(Context& context, const std::string& layout, std::size_t element_bytes,
            const Array& array);
  explicit AnyStream(std::shared_ptr<stream::Storage> storage);

  [[nodiscard]] const Extents& extents() const noexcept { return extents_; }
  [[nodiscard]] std::int64_t size() const noexcept;
  [[nodiscard]] const std::string& layout() const noexcept;
  [[nodiscard]] const DeviceInfo& device() const noexcept;

  [[nodiscard]] AnyStream view(const Extents& first, const Extents& extents) const;
  [[nodiscard]] Array array() const;
  void write(std::span<const std::byte> elements) const;
  void read(std::span<std::byte> elements) const;

  [[nodiscard]] stream::Storage& storage() const noexcept { return *storage_; }
  /// Where this view begins in its storage.
  [[nodiscard]] const Extents& first() const noexcept { return first_; }

 private:
  std::shared_ptr<stream::Storage> storage_;
  Extents first_;
  Extents extents_;
};

}  // namespace detail

/// A handle to an array of one to four axes on the context's device. Copies and views share its
/// elements, which live as long as any of them does, even past the context. A stream may have up to
/// two billion elements, whatever the size of the device's textures and buffers.
///
/// With Backend::automatic the device is a GPU if there is one, otherwise a software renderer, and
/// failing that the cpu, which compiles kernels with the system's C++ compiler.
template <StreamElement T>
class Stream {
 public:
  /// All elements start as zero.
  Stream(Context& context, const Extents& extents)
      : any_(context, detail::layout_of<T>(), sizeof(T), extents) {}
  Stream(Context& context, const Extents& extents, std::span<const T> elements)
      : Stream(context, extents) {
    write(elements);
  }
  /// One-dimensional.
  Stream(Context& context, std::span<const T> elements)
      : Stream(context, Extents{std::ssize(elements)}, elements) {}
  explicit Stream(detail::AnyStream any) : any_(std::move(any)) {}

  /// The elements of an array on the context's CUDA device, where they lie. The array has the type
  /// of T's first number. If T has several, they are its last axis, without gaps, and a mat4's go
  /// column by column. Its other strides may be any that do not go backwards. A kernel on such a
  /// stream follows the work of the array's Place, and is complete when its call returns.
  [[nodiscard]] static Stream borrow(Context& context, const Array& array) {
    return Stream(detail::AnyStream(context, detail::layout_of<T>(), sizeof(T), array));
  }
  /// The other way round. Throws UnsupportedError in OpenGL.
  [[nodiscard]] Array array() const { return any_.array(); }

  [[nodiscard]] const Extents& extents() const noexcept { return any_.extents(); }
  [[nodiscard]] std::int64_t size() const noexcept { return any_.size(); }
  [[nodiscard]] const DeviceInfo& device() const noexcept { return any_.device(); }

  /// The box of these `extents` whose corner is at `first`. It goes wherever a stream goes.
  [[nodiscard]] Stream view(const Extents& first, const Extents& extents) const {
    return Stream(any_.view(first, extents));
  }

  /// Host elements are in row-major order, and there must be size() of them.
  void write(std::span<const T> elements) { any_.write(std::as_bytes(elements)); }
  /// Waits for the kernels that write the stream.
  void read(std::span<T> elements) const { any_.read(std::as_writable_bytes(elements)); }
  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> elements(static_cast<std::size_t>(size()));
    read(elements);
    return elements;
  }

  [[nodiscard]] const detail::AnyStream& any() const noexcept { return any_; }

 private:
  detail::AnyStream any_;
};

}  // namespace runnel
