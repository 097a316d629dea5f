// Moves the values of a job's parameters between their arrays and a context's device. An array that
// lies on the device, and is laid out as a stream, is used where it lies. Any other is copied to or
// from a stream of the job's own.
#pragma once

#include <memory>
#include <span>

#include "runnel/kernel.hpp"
#include "stream/storage.hpp"

namespace runnel::detail::stream {

enum class Direction : bool { to_array, to_stream };

/// Its elements are undefined. Throws MemoryError.
[[nodiscard]] Array new_host_array(ElementType type, const Extents& extents);
/// Onto whichever device the array lies on, from one on the host.
void fill_device_array(Context& context, const Array& array, const Array& values);

class Marshaller {
 public:
  explicit Marshaller(Context& context) : context_(context), runtime_(Runtime::of(context)) {}

  /// A single value and an iterator need no stream.
  [[nodiscard]] Argument argument(const KernelParameter& parameter, const KernelInput& input) const;
  /// The one array itself if that will do, and otherwise a new stream.
  [[nodiscard]] AnyStream stream_for(const KernelParameter& parameter,
                                     std::span<const Array> arrays, const Extents& extents) const;
  /// Between a whole stream and an array for each of its fields.
  void copy(const StreamType& type, std::span<const Array> arrays, const AnyStream& stream,
            Direction direction) const;

 private:
  [[nodiscard]] Device& device() const { return runtime_->device(); }
  [[nodiscard]] AnyValue value(const KernelParameter& parameter, const KernelInput& input) const;
  [[nodiscard]] bool pass_reaches(const AnyStream& stream, const Array& array) const;
  void copy_on_device(const StreamType& type, std::span<const Array> arrays,
                      const AnyStream& stream, Direction direction) const;
  [[nodiscard]] Array join_fields(const StreamType& type, std::span<const Array> arrays,
                                  std::int64_t count) const;
  void split_fields(const StreamType& type, const AnyStream& stream,
                    std::span<const Array> arrays) const;

  Context& context_;
  std::shared_ptr<Runtime> runtime_;
};

}  // namespace runnel::detail::stream
