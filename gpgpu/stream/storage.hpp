#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/device.hpp"
#include "runnel/stream.hpp"
#include "stream/runtime.hpp"

namespace runnel::detail::stream {

/// The words of an element that one buffer holds.
struct Plane {
  int first_word = 0;
  int words = 0;
  Binding binding;

  /// With padding: no texture has three channels.
  [[nodiscard]] int bytes() const { return 4 * binding.piece_words * binding.pieces; }
};

/// For fragment passes, a plane for every four words, so a matrix is four RGBA textures. Elsewhere
/// one plane has the whole element.
[[nodiscard]] std::vector<Plane> planes_of(const std::string& layout, const StreamLimits& limits);

[[nodiscard]] std::int64_t count_of(const Extents& extents);
/// Such as "(3, 4)".
[[nodiscard]] std::string to_string(const Extents& extents);

/// The elements of a stream and of all its views. An element's address is its place in row-major
/// order. The buffers hold that sequence folded into rows, so each of their panels holds a run of
/// consecutive addresses.
class Storage {
 public:
  /// Throws InputError or MemoryError.
  Storage(std::shared_ptr<Runtime> runtime, std::string layout, const Extents& extents);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  [[nodiscard]] const std::shared_ptr<Runtime>& runtime() const { return runtime_; }
  [[nodiscard]] const std::string& layout() const { return layout_; }
  [[nodiscard]] std::int64_t element_bytes() const { return 4 * std::ssize(layout_); }
  [[nodiscard]] const Extents& extents() const { return extents_; }
  [[nodiscard]] std::int64_t size() const { return count_of(extents_); }
  /// Its size must be one, so that no address changes.
  void remove_axis(int axis) { extents_.erase(extents_.begin() + axis); }
  /// From an address to that of its neighbour along an axis.
  [[nodiscard]] std::int64_t stride(std::size_t axis) const;
  [[nodiscard]] std::int64_t address_of(const Extents& position) const;

  [[nodiscard]] std::int64_t panel_elements() const { return width_ * panel_rows_; }
  [[nodiscard]] View panel(std::size_t plane, std::int64_t index) const;

  /// Zeros cost a transfer, so a new stream gets them only if it is used before it is wholly
  /// written.
  void prepare(std::int64_t elements_to_be_written);

  /// Moves `count` consecutive elements, packed on the host.
  void write(std::int64_t address, std::int64_t count, const std::byte* elements);
  void read(std::int64_t address, std::int64_t count, std::byte* elements);

 private:
  template <typename Visit>
  void for_each_band(std::int64_t address, std::int64_t count, Visit visit) const;

  std::shared_ptr<Runtime> runtime_;
  std::string layout_;
  Extents extents_;
  std::vector<Plane> planes_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
  std::int64_t width_ = 0;
  std::int64_t panel_rows_ = 0;
  bool is_defined_ = false;
};

}  // namespace runnel::detail::stream
