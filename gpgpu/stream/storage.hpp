// Where streams live: the device that is ready for them, and their elements on it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/device.hpp"
#include "runnel/kernel.hpp"
#include "stream/stream_kernels.hpp"

namespace runnel::detail::stream {

class CompiledKernel;

/// A device made ready for streams. Streams and kernels share it, and it keeps the device alive.
class Runtime {
 public:
  /// One of its own on that back end. Throws DeviceError.
  [[nodiscard]] static std::shared_ptr<Runtime> on(Context& context, Backend backend);
  /// The context's own, chosen when first needed. Throws DeviceError.
  [[nodiscard]] static std::shared_ptr<Runtime> of(Context& context);

  /// `owner` keeps the device alive, and may be null if the caller does.
  Runtime(Device& device, std::unique_ptr<Kernels> stream_kernels, int threads,
          std::shared_ptr<void> owner = nullptr);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] StreamKernels& kernels() const { return dynamic_cast<StreamKernels&>(*kernels_); }
  [[nodiscard]] const StreamLimits& limits() const { return limits_; }
  [[nodiscard]] int threads() const { return threads_; }

  /// Whether the array lies on the device.
  [[nodiscard]] bool holds(const Array& array) const {
    const Place& place = array.place();
    return place.backend == device_.info().backend && place.device == device_.info().index;
  }

  /// Queues some work on these streams. If any is shared with an Array, the work follows that of
  /// its owner, and is complete on return.
  void run_beside_owners(std::span<const Argument> streams, const std::function<void()>& work);

  /// From a stream or view of the same layout and shape, or from one value.
  void copy(const AnyStream& to, const Argument& from);
  [[nodiscard]] AnyStream packed_copy(const AnyStream& stream);
  void clear(const AnyStream& stream);

 private:
  std::shared_ptr<void> owner_;
  Device& device_;
  std::unique_ptr<Kernels> kernels_;
  StreamLimits limits_;
  int threads_;
  bool follows_owners_ = false;
  std::map<std::string, std::unique_ptr<CompiledKernel>> copiers_;
};

/// The words of an element that one buffer holds. They move a piece at a time: one, two or four.
struct Plane {
  int first_word = 0;
  int words = 0;
  int piece_words = 1;
  int pieces = 1;
  char scalar = 'u';  ///< What the buffer is declared to hold, as in a layout.

  /// With padding: no texture has three channels.
  [[nodiscard]] int bytes() const { return 4 * piece_words * pieces; }
};

/// For fragment passes, a plane for every four words, so a matrix is four RGBA textures. Elsewhere
/// one plane has the whole element.
[[nodiscard]] std::vector<Plane> planes_of(const std::string& layout, const StreamLimits& limits);

/// Whether the elements and their one array are the same words in the same order.
[[nodiscard]] inline bool is_plain(const StreamType& type) {
  return type.fields.size() == 1 && type.fields.front().words <= 4;
}

/// Whether an array on a device is laid out as Stream::borrow says.
[[nodiscard]] bool can_borrow(const std::string& layout, const Array& array);
/// Throws InputError unless a stream can have them.
void check_extents(const Extents& extents);
/// Throws InputError unless each of `to` divides its own axis of `from` into blocks that are not
/// empty.
void check_reduces_to(const std::string& function, const Extents& from, const Extents& to);
/// Such as "(3, 4)".
[[nodiscard]] std::string shape_text(const Extents& extents);

/// The elements of a stream and of all its views. An element's address is its place in row-major
/// order, or in a borrowed array its distance from the first. The buffers hold that sequence folded
/// into rows, so each of their panels holds a run of consecutive addresses.
class Storage {
 public:
  /// Throws InputError or MemoryError.
  Storage(std::shared_ptr<Runtime> runtime, std::string layout, const Extents& extents);
  /// Borrows the array. Throws InputError.
  Storage(std::shared_ptr<Runtime> runtime, std::string layout, const Array& array);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  [[nodiscard]] const std::shared_ptr<Runtime>& runtime() const { return runtime_; }
  [[nodiscard]] const std::string& layout() const { return layout_; }
  [[nodiscard]] std::int64_t element_bytes() const { return 4 * std::ssize(layout_); }
  [[nodiscard]] const Extents& extents() const { return extents_; }
  [[nodiscard]] std::int64_t size() const { return count_of(extents_); }
  /// From an address to that of its neighbour along each axis.
  [[nodiscard]] const Extents& strides() const { return strides_; }
  [[nodiscard]] std::int64_t address_of(const Extents& position) const;

  [[nodiscard]] std::int64_t panel_elements() const { return width_ * panel_rows_; }
  [[nodiscard]] View panel(std::size_t plane, std::int64_t index) const;

  /// Of the Array that refers to the elements too, if one does. Work on them then follows that of
  /// its owner, and is complete when its call returns.
  [[nodiscard]] const std::optional<Place>& shared() const { return shared_; }
  /// Makes it so, once the work so far is done. Throws UnsupportedError on a device without
  /// pointers.
  const Place& share();
  /// Whether some memory might belong to both.
  [[nodiscard]] bool overlaps(const Storage& other) const;

  /// Zeros cost a transfer, so a new stream gets them only if it is used
  /// before it is wholly written.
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
  Extents strides_;
  std::vector<Plane> planes_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
  std::int64_t width_ = 0;
  std::int64_t panel_rows_ = 0;
  bool is_defined_ = false;
  std::optional<Place> shared_;
  Array borrowed_;
};

}  // namespace runnel::detail::stream
