#include "runnel/stream.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/pitched_buffer.hpp"
#include "core/strides.hpp"
#include "runnel/error.hpp"
#include "stream/storage.hpp"

namespace runnel::detail {
namespace {

std::string checked_layout(const std::string& layout, std::size_t element_bytes) {
  if (layout.empty() || 4 * layout.size() != element_bytes) {
    throw InputError(
        "a stream's struct may hold only float, int32, uint32, their GLM vectors, glm::mat4, and "
        "structs of these");
  }
  return layout;
}

void check_host_size(const AnyStream& view, std::size_t bytes) {
  const std::int64_t count = static_cast<std::int64_t>(bytes) / view.storage().element_bytes();
  if (count != view.size()) {
    throw InputError(fmt::format("a stream of shape {} has {} elements, not {}",
                                 stream::shape_text(view.extents()), view.size(), count));
  }
}

bool is_contiguous(const AnyStream& view) {
  return is_row_major(view.extents(), view.storage().strides());
}

}  // namespace

AnyStream::AnyStream(Context& context, const std::string& layout, std::size_t element_bytes,
                     const Extents& extents)
    : AnyStream(stream::Runtime::of(context), checked_layout(layout, element_bytes), extents) {}

AnyStream::AnyStream(std::shared_ptr<stream::Runtime> runtime, const std::string& layout,
                     const Extents& extents)
    : AnyStream(std::make_shared<stream::Storage>(std::move(runtime), layout, extents)) {}

AnyStream::AnyStream(Context& context, const std::string& layout, std::size_t element_bytes,
                     const Array& array)
    : AnyStream(std::make_shared<stream::Storage>(stream::Runtime::of(context),
                                                  checked_layout(layout, element_bytes), array)) {}

AnyStream::AnyStream(std::shared_ptr<stream::Storage> storage)
    : storage_(std::move(storage)),
      first_(storage_->extents().size(), 0),
      extents_(storage_->extents()) {}

std::int64_t AnyStream::size() const noexcept {
  return count_of(extents_);
}

const std::string& AnyStream::layout() const noexcept {
  return storage_->layout();
}

const DeviceInfo& AnyStream::device() const noexcept {
  return storage_->runtime()->device().info();
}

AnyStream AnyStream::view(const Extents& first, const Extents& extents) const {
  AnyStream view = *this;
  bool inside = first.size() == extents_.size() && extents.size() == extents_.size();
  for (std::size_t axis = 0; inside && axis < first.size(); ++axis) {
    inside =
        first[axis] >= 0 && extents[axis] >= 0 && extents[axis] <= extents_[axis] - first[axis];
    if (inside) view.first_[axis] += first[axis];
  }
  if (!inside) {
    throw InputError(fmt::format("a view of shape {} at {} does not lie in a stream of shape {}",
                                 stream::shape_text(extents), stream::shape_text(first),
                                 stream::shape_text(extents_)));
  }
  view.extents_ = extents;
  return view;
}

Array AnyStream::array() const {
  const Place& place = storage_->share();
  const std::int64_t words = std::ssize(layout());
  Extents extents = extents_;
  Extents strides = storage_->strides();
  for (std::int64_t& stride : strides) stride *= words;
  if (words > 1) {
    extents.push_back(words);
    strides.push_back(1);
  }
  void* const data = size() == 0 ? nullptr
                                 : row_of<std::uint32_t>(storage_->panel(0, 0)) +
                                       storage_->address_of(first_) * words;
  return {data, stream::word_type(layout().front()), extents, strides, place, storage_};
}

void AnyStream::write(std::span<const std::byte> elements) const {
  check_host_size(*this, elements.size());
  if (size() == 0) return;
  if (is_contiguous(*this)) {
    storage_->prepare(size());
    storage_->write(storage_->address_of(first_), size(), elements.data());
    return;
  }
  // A view with gaps travels through a stream without them, and a kernel does the scattering.
  const AnyStream packed(storage_->runtime(), layout(), extents_);
  packed.write(elements);
  storage_->runtime()->copy(*this, packed);
}

void AnyStream::read(std::span<std::byte> elements) const {
  check_host_size(*this, elements.size());
  if (size() == 0) return;
  if (is_contiguous(*this)) {
    storage_->prepare(0);
    storage_->read(storage_->address_of(first_), size(), elements.data());
    return;
  }
  storage_->runtime()->packed_copy(*this).read(elements);
}

}  // namespace runnel::detail
