#include "stream/marshaller.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "core/engine.hpp"
#include "core/host_memory.hpp"
#include "core/mapped_file.hpp"
#include "core/parallel.hpp"
#include "core/strides.hpp"
#include "runnel/host.hpp"
#include "stream/passes/arguments.glsl"

namespace runnel {
namespace detail::stream {
namespace {

std::span<std::uint32_t> host_words(const Array& array) {
  if (!is_row_major(array.extents(), array.strides())) {
    throw InputError("a kernel's arrays on the host must be in row-major order, without gaps");
  }
  return {static_cast<std::uint32_t*>(array.data()), static_cast<std::size_t>(array.size())};
}

FieldArguments field_arguments(const StreamType& type, const StreamField& field, const Array& array,
                               std::int64_t elements, Direction direction) {
  return {static_cast<int>(elements),
          static_cast<int>(type.layout.size()),
          field.first_word,
          field.words,
          array.size() == field.words ? 0 : 1,
          static_cast<int>(direction)};
}

/// The host's version of shaders/stream/passes/copy_field.glsl.
void copy_field_on_host(const FieldArguments& pass, std::span<std::uint32_t> elements,
                        std::span<std::uint32_t> array, int threads) {
  const auto copy = [&](std::int64_t first, std::int64_t last) {
    for (std::int64_t element = first; element < last; ++element) {
      for (int entry = 0; entry < pass.words; ++entry) {
        const int word = pass.first_word + (pass.words == 16 ? entry % 4 * 4 + entry / 4 : entry);
        std::uint32_t& in_stream = elements[element * pass.element_words + word];
        std::uint32_t& in_array = array[element * pass.step * pass.words + entry];
        pass.into_stream == 1 ? in_stream = in_array : in_array = in_stream;
      }
    }
  };
  parallel_for(threads, pass.elements, rows_per_task(pass.element_words), copy);
}

}  // namespace

Array new_host_array(ElementType type, const Extents& extents) {
  // Asking how much is free reads several files, which takes longer than a small job.
  const std::int64_t bytes = element_size(type) * count_of(extents);
  if (bytes > 16 << 20) {
    require_host_memory("an array", static_cast<double>(bytes));
  }
  const auto memory = std::make_shared<HostMemory>(bytes);
  return {memory->data(), type, extents, {}, {}, memory};
}

void fill_device_array(Context& context, const Array& array, const Array& values) {
  if (array.size() == 0) return;
  Device& owner = context.engine().device_of(array);
  const DeviceScope scope(owner);
  const std::shared_ptr<Buffer> buffer = buffer_of(owner, array);
  owner.queue().upload(buffer->view(), values.data(),
                       element_size(array.type()) * buffer->shape().columns);
  owner.queue().hand_over();
}

Argument Marshaller::argument(const KernelParameter& parameter, const KernelInput& input) const {
  const Extents extents = input_extents(parameter, input);
  if (input.stream) return input.stream->any();
  if (input.is_iterator) {
    const auto part = [&](std::size_t index) {
      return value(parameter, {{input.arrays.at(index)}});
    };
    return AnyIterator{part(0), part(1)};
  }
  if (extents.empty()) return value(parameter, input);
  AnyStream stream = stream_for(parameter, input.arrays, extents);
  copy(parameter.type, input.arrays, stream, Direction::to_stream);
  return stream;
}

AnyStream Marshaller::stream_for(const KernelParameter& parameter, std::span<const Array> arrays,
                                 const Extents& extents) const {
  const std::string& layout = parameter.type.layout;
  if (!arrays.empty() && parameter.can_borrow(arrays.front())) {
    return AnyStream(std::make_shared<Storage>(runtime_, layout, arrays.front()));
  }
  return {runtime_, layout, extents.empty() ? Extents{1} : extents};
}

void Marshaller::copy(const StreamType& type, std::span<const Array> arrays,
                      const AnyStream& stream, Direction direction) const {
  if (stream.storage().shared() || stream.size() == 0) return;
  const auto pass_can_copy = [&](const Array& array) { return pass_reaches(stream, array); };
  if (std::ranges::all_of(arrays, pass_can_copy)) {
    copy_on_device(type, arrays, stream, direction);
  } else if (direction == Direction::to_stream) {
    const Array elements = join_fields(type, arrays, stream.size());
    stream.write(std::as_bytes(host_words(elements)));
    for (const Array& array : arrays) check_unchanged(array.owner());
  } else {
    split_fields(type, stream, arrays);
  }
}

AnyValue Marshaller::value(const KernelParameter& parameter, const KernelInput& input) const {
  if (count_of(input_extents(parameter, input)) != 1) {
    throw InputError(fmt::format("'{}' counts from one value by one step", parameter.name));
  }
  const Array element = join_fields(parameter.type, input.arrays, 1);
  const std::span<std::uint32_t> words = host_words(element);
  AnyValue any{parameter.type.layout, {words.begin(), words.end()}};
  for (const Array& array : input.arrays) check_unchanged(array.owner());
  return any;
}

/// A pass binds one panel of each, and counts rows in 32 bits.
bool Marshaller::pass_reaches(const AnyStream& stream, const Array& array) const {
  if (!runtime_->holds(array) || !device().capabilities().runs_passes) return false;
  const std::int64_t columns = array.extents().empty() ? 1 : array.extents().back();
  const std::int64_t side = device().panel_side(4).value_or(std::numeric_limits<int>::max());
  return std::max(array.size() / columns, columns) <= side &&
         stream.size() <= stream.storage().panel_elements();
}

void Marshaller::copy_on_device(const StreamType& type, std::span<const Array> arrays,
                                const AnyStream& stream, Direction direction) const {
  const DeviceScope scope(device());
  stream.storage().prepare(direction == Direction::to_stream ? stream.size() : 0);
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const std::shared_ptr<Buffer> buffer = buffer_of(device(), arrays[i]);
    const FieldArguments arguments =
        field_arguments(type, type.fields[i], arrays[i], stream.size(), direction);
    device().queue().launch({.file = "stream/passes/copy_field.glsl",
                             .blocks = ceil_div(stream.size(), Pass::block_threads),
                             .operands = {{buffer->view()}, {stream.storage().panel(0, 0)}},
                             .arguments = std::as_bytes(std::span(&arguments, 1))});
  }
  if (direction == Direction::to_array) device().queue().hand_over();
}

/// The words of `count` elements, on the host.
Array Marshaller::join_fields(const StreamType& type, std::span<const Array> arrays,
                              std::int64_t count) const {
  const auto on_host = [&](const Array& array) {
    return array.place().is_host() ? array : array.to_host(context_);
  };
  if (is_plain(type)) return on_host(arrays.front());
  Array elements = new_host_array(ElementType::u32, {count, std::ssize(type.layout)});
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    copy_field_on_host(
        field_arguments(type, type.fields[i], arrays[i], count, Direction::to_stream),
        host_words(elements), host_words(on_host(arrays[i])), runtime_->threads());
  }
  return elements;
}

/// By way of the host.
void Marshaller::split_fields(const StreamType& type, const AnyStream& stream,
                              std::span<const Array> arrays) const {
  const bool is_direct = is_plain(type) && arrays.front().place().is_host();
  const Array elements =
      is_direct ? arrays.front()
                : new_host_array(ElementType::u32, {stream.size(), std::ssize(type.layout)});
  stream.read(std::as_writable_bytes(host_words(elements)));
  for (std::size_t i = 0; i < arrays.size() && !is_direct; ++i) {
    const Array& array = arrays[i];
    const bool is_host = array.place().is_host();
    const Array field = is_host ? array : new_host_array(array.type(), array.extents());
    copy_field_on_host(
        field_arguments(type, type.fields[i], field, stream.size(), Direction::to_array),
        host_words(elements), host_words(field), runtime_->threads());
    if (!is_host) fill_device_array(context_, array, field);
  }
}

}  // namespace detail::stream

KernelStream::KernelStream(Context& context, StreamType type, const std::vector<Array>& arrays)
    : type_(std::move(type)) {
  const KernelParameter parameter{.name = "the stream", .type = type_};
  extents_ = input_extents(parameter, {arrays});
  const detail::stream::Marshaller marshaller(context);
  stream_ = std::make_shared<detail::AnyStream>(marshaller.stream_for(parameter, {}, extents_));
  marshaller.copy(type_, arrays, *stream_, detail::stream::Direction::to_stream);
  // The arrays are the caller's again on return.
  detail::Device& device = stream_->storage().runtime()->device();
  const detail::DeviceScope scope(device);
  device.queue().hand_over();
}

KernelStream::KernelStream(StreamType type, Extents extents, const detail::AnyStream& stream)
    : type_(std::move(type)),
      extents_(std::move(extents)),
      stream_(std::make_shared<detail::AnyStream>(stream)) {}

const DeviceInfo& KernelStream::device() const noexcept {
  return stream_->device();
}

void KernelStream::read(Context& context, std::span<const Array> arrays) const {
  if (input_extents({.name = "the stream", .type = type_}, {{arrays.begin(), arrays.end()}}) !=
          extents_ ||
      !std::ranges::equal(arrays, type_.fields, {}, &Array::size, [&](const StreamField& field) {
        return field.words * stream_->size();
      })) {
    throw InputError("the arrays do not have the stream's shape");
  }
  detail::stream::Marshaller(context).copy(type_, arrays, *stream_,
                                           detail::stream::Direction::to_array);
}

}  // namespace runnel
