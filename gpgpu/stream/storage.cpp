#include "stream/storage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <numeric>
#include <set>
#include <utility>

#include "core/engine.hpp"
#include "core/host_memory.hpp"
#include "core/parallel.hpp"
#include "core/pitched_buffer.hpp"
#include "core/strides.hpp"
#include "runnel/error.hpp"
#include "stream/compiled_kernel.hpp"

namespace runnel::detail::stream {
namespace {

/// The first GPU that can run kernels, or failing that the first software renderer, or the host.
std::shared_ptr<Runtime> open_best(Context& context) {
  std::shared_ptr<Runtime> software;
  std::string reason;
  for (const BackendEntry& entry : context.engine().registry().backends) {
    if (software && entry.role == BackendRole::host) break;
    try {
      std::shared_ptr<Runtime> runtime = Runtime::on(context, entry.backend);
      if (!runtime->device().info().software) return runtime;
      if (!software) software = std::move(runtime);
    } catch (const DeviceError& error) {
      reason = error.what();
    }
  }
  if (software) return software;
  throw DeviceError("kernels need a GPU, a software renderer such as Mesa's, or a compiler; " +
                    reason);
}

std::string copy_kernel_text(const std::string& layout) {
  std::string members;
  for (std::size_t word = 0; word < layout.size(); ++word) {
    const char* type = layout[word] == 'f' ? "float" : layout[word] == 'i' ? "int" : "uint";
    members += fmt::format(" {} word{};", type, word);
  }
  return fmt::format(
      "struct Element {{{} }};\nkernel void copy(in Element from, out Element to) {{ to = from; "
      "}}\n",
      members);
}

/// Kernels count in 32-bit integers.
constexpr std::int64_t most_stream_elements = 2'000'000'000;
/// Rows of a multiple of this many elements have no padding between them on any back end.
constexpr std::int64_t width_step = 32;
/// For a device without panels.
constexpr std::int64_t usual_width = 4096;
/// The most that goes through a temporary copy on the host at once.
constexpr std::int64_t band_bytes = 64 << 20;

/// Copies the same few bytes out of each of `count` elements and into as many others.
void copy_strided(HostRows<std::byte> to, HostRows<const std::byte> from, std::int64_t count,
                  int bytes, int threads) {
  parallel_for(threads, count, rows_per_task(bytes), [&](std::int64_t first, std::int64_t last) {
    for (std::int64_t i = first; i < last; ++i) {
      if (bytes == 16) {
        std::memcpy(to.data + i * to.pitch, from.data + i * from.pitch, 16);  // One instruction.
      } else {
        std::memcpy(to.data + i * to.pitch, from.data + i * from.pitch, bytes);
      }
    }
  });
}

}  // namespace

std::shared_ptr<Runtime> Runtime::on(Context& context, Backend backend) {
  Engine& engine = context.engine();
  Device& device = engine.device(backend);
  const DeviceScope scope(device);
  return std::make_shared<Runtime>(device, engine.entry(backend).build_stream_kernels(device),
                                   engine.threads(), engine.shared_from_this());
}

std::shared_ptr<Runtime> Runtime::of(Context& context) {
  const std::shared_ptr<Engine> engine = context.engine().shared_from_this();
  auto runtime = std::static_pointer_cast<Runtime>(engine->stream_runtime().lock());
  if (!runtime) {
    const Backend named = engine->options().backend;
    runtime = named == Backend::automatic ? open_best(context) : on(context, named);
    engine->stream_runtime() = runtime;
  }
  return runtime;
}

Runtime::Runtime(Device& device, std::unique_ptr<Kernels> stream_kernels, int threads,
                 std::shared_ptr<void> owner)
    : owner_(std::move(owner)),
      device_(device),
      kernels_(std::move(stream_kernels)),
      limits_(kernels().limits()),
      threads_(threads) {}

Runtime::~Runtime() {
  copiers_.clear();
  destroy_on(device_, kernels_);
}

void Runtime::run_beside_owners(std::span<const Argument> streams,
                                const std::function<void()>& work) {
  std::set<std::optional<void*>> owners;
  for (const Argument& argument : streams) {
    const auto* const stream = std::get_if<AnyStream>(&argument);
    if (stream != nullptr && stream->storage().shared())
      owners.insert(stream->storage().shared()->stream);
  }
  // Work inside other work, such as a copy that a kernel needs, waits only at the end of that.
  if (owners.empty() || follows_owners_) return work();
  const DeviceScope scope(device_);
  for (const std::optional<void*>& owner : owners) device_.follow(owner);
  follows_owners_ = true;
  const std::unique_ptr<bool, void (*)(bool*)> reset(&follows_owners_,
                                                     [](bool* flag) { *flag = false; });
  work();
  device_.queue().hand_over();
}

void Runtime::copy(const AnyStream& to, const Argument& from) {
  std::unique_ptr<CompiledKernel>& copier = copiers_[to.layout()];
  if (!copier) {
    copier = std::make_unique<CompiledKernel>(
        *this, KernelFile(copy_kernel_text(to.layout()), "<copy>"), "copy");
  }
  const std::array<Argument, 2> arguments{from, to};
  run_beside_owners(arguments, [&] { copier->run(arguments); });
}

AnyStream Runtime::packed_copy(const AnyStream& stream) {
  AnyStream packed(stream.storage().runtime(), stream.layout(), stream.extents());
  copy(packed, stream);
  return packed;
}

void Runtime::clear(const AnyStream& stream) {
  copy(stream, AnyValue{stream.layout(), std::vector<std::uint32_t>(stream.layout().size())});
}

std::vector<Plane> planes_of(const std::string& layout, const StreamLimits& limits) {
  const auto words = static_cast<int>(layout.size());
  if (!limits.draws()) {
    const int piece_words = std::gcd(words, 4);
    const bool is_mixed = layout.find_first_not_of(layout.front()) != std::string::npos;
    return {{0, words, piece_words, words / piece_words, is_mixed ? 'u' : layout.front()}};
  }
  std::vector<Plane> planes;
  for (int first = 0; first < words; first += 4) {
    const int count = std::min(4, words - first);
    const bool floating = layout.substr(first, count) == std::string(count, 'f');
    planes.push_back({first, count, count == 3 ? 4 : count, 1, floating ? 'f' : 'u'});
  }
  return planes;
}

bool can_borrow(const std::string& layout, const Array& array) {
  const std::int64_t words = std::ssize(layout);
  const std::size_t rank = array.extents().size() - (words > 1 ? 1 : 0);
  if (array.place().is_host() || array.type() != word_type(layout.front()) || rank < 1 ||
      rank > most_stream_axes || (words > 1 && array.extents().back() != words)) {
    return false;
  }
  if (array.size() == 0) return true;
  double last_address = 0;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::int64_t stride = array.extents()[axis] > 1 ? array.strides()[axis] : 0;
    if (stride < 0 || stride % words != 0) return false;
    const std::int64_t step = stride / words;
    last_address += static_cast<double>(step) * static_cast<double>(array.extents()[axis] - 1);
  }
  const auto first = reinterpret_cast<std::uintptr_t>(array.data());
  return first != 0 && first % (4 * std::gcd(words, 4)) == 0 &&
         (words == 1 || array.strides().back() == 1) && last_address < most_stream_elements;
}

void check_extents(const Extents& extents) {
  if (extents.empty() || extents.size() > most_stream_axes) {
    throw InputError(fmt::format("a stream has one to four dimensions, not {}", extents.size()));
  }
  double count = 1;
  for (const std::int64_t extent : extents)
    count *= static_cast<double>(std::max<std::int64_t>(extent, 1));
  if (std::ranges::min(extents) < 0 || count > most_stream_elements) {
    throw InputError(fmt::format("a stream has 0 to {} elements, so it cannot be {}",
                                 most_stream_elements, shape_text(extents)));
  }
}

void check_reduces_to(const std::string& function, const Extents& from, const Extents& to) {
  const auto fail = [&](const std::string& cause) {
    throw InputError(fmt::format("{}: a stream of shape {} {}", function, shape_text(from), cause));
  };
  if (from.size() != to.size()) fail("reduces to a shape of as many axes, not " + shape_text(to));
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] == to[axis]) continue;
    if (from[axis] == 0) fail(fmt::format("has nothing to reduce along axis {}", axis));
    if (to[axis] <= 0 || from[axis] % to[axis] != 0) {
      fail(fmt::format("does not reduce to {}: {} does not divide {}", shape_text(to), to[axis],
                       from[axis]));
    }
  }
}

std::string shape_text(const Extents& extents) {
  return fmt::format("({})", fmt::join(extents, ", "));
}

Storage::Storage(std::shared_ptr<Runtime> runtime, std::string layout, const Extents& extents)
    : runtime_(std::move(runtime)),
      layout_(std::move(layout)),
      extents_(extents),
      planes_(planes_of(layout_, runtime_->limits())) {
  check_extents(extents);
  strides_ = strides_of_rows(extents, extents.empty() ? 1 : extents.back());
  Device& device = runtime_->device();
  const DeviceScope scope(device);
  const std::optional<std::int64_t> side = device.panel_side(planes_.front().bytes());
  width_ =
      std::min(side.value_or(usual_width), round_up(std::max<std::int64_t>(size(), 1), width_step));
  const std::int64_t rows = std::max<std::int64_t>(ceil_div(size(), width_), 1);
  panel_rows_ = std::min(side.value_or(rows), rows);

  // Asking a driver for its free memory takes longer than a small kernel.
  if (const std::int64_t bytes = size() * element_bytes(); bytes > band_bytes) {
    const auto room = device.info().software ? available_host_bytes() : device.free_bytes();
    require_memory("a stream", "on " + device.info().name, static_cast<double>(bytes),
                   room.value_or(bytes));
  }
  std::vector<std::unique_ptr<Buffer>> buffers;
  buffers.reserve(planes_.size());
  for (const Plane& plane : planes_) {
    buffers.push_back(device.allocate({rows, width_, plane.bytes(), plane.scalar == 'f', !side}));
  }
  buffers_ = std::move(buffers);
}

Storage::Storage(std::shared_ptr<Runtime> runtime, std::string layout, const Array& array)
    : runtime_(std::move(runtime)),
      layout_(std::move(layout)),
      planes_(planes_of(layout_, runtime_->limits())),
      panel_rows_(1),
      is_defined_(true),
      shared_(array.place()),
      borrowed_(array) {
  if (!runtime_->holds(array)) throw InputError("the array does not lie on the stream's device");
  if (!can_borrow(layout_, array)) throw InputError("the array is not laid out as this stream");
  const std::int64_t words = std::ssize(layout_);
  extents_.assign(array.extents().begin(), array.extents().end() - (words > 1 ? 1 : 0));
  check_extents(extents_);
  width_ = 1;
  for (std::size_t axis = 0; axis < extents_.size(); ++axis) {
    strides_.push_back(extents_[axis] > 1 ? array.strides()[axis] / words : 0);
    width_ += strides_.back() * (extents_[axis] - 1);
  }
  if (size() == 0) return;
  const DeviceScope scope(runtime_->device());
  buffers_.push_back(runtime_->device().borrow(array.data(), {1, width_, planes_.front().bytes()},
                                               width_ * element_bytes()));
}

Storage::~Storage() {
  for (std::unique_ptr<Buffer>& buffer : buffers_) destroy_on(runtime_->device(), buffer);
}

std::int64_t Storage::address_of(const Extents& position) const {
  return std::inner_product(position.begin(), position.end(), strides_.begin(), std::int64_t{0});
}

View Storage::panel(std::size_t plane, std::int64_t index) const {
  const View whole = buffers_[plane]->view();
  const std::int64_t first = index * panel_rows_;
  return whole.part(first, 0, std::min(panel_rows_, whole.rows - first), width_);
}

const Place& Storage::share() {
  Device& device = runtime_->device();
  if (!device.capabilities().has_pointers) {
    throw UnsupportedError(fmt::format("a stream on {} has no memory that an array could point to",
                                       to_string(device.info().backend)));
  }
  const DeviceScope scope(device);
  prepare(0);
  device.queue().hand_over();
  if (!shared_) shared_ = Place{device.info().backend, device.info().index};
  return *shared_;
}

bool Storage::overlaps(const Storage& other) const {
  if (this == &other) return true;
  if (!shared_ || !other.shared_ || size() == 0 || other.size() == 0) return false;
  const auto begins_before_end = [](const Storage& a, const Storage& b) {
    return std::less()(row_of(a.panel(0, 0)),
                       row_of(b.panel(0, 0)) + b.panel_elements() * b.element_bytes());
  };
  return begins_before_end(*this, other) && begins_before_end(other, *this);
}

void Storage::prepare(std::int64_t elements_to_be_written) {
  if (std::exchange(is_defined_, true) || elements_to_be_written == size()) return;
  const std::int64_t step =
      std::min(size(), std::max<std::int64_t>(band_bytes / element_bytes(), 1));
  const std::vector<std::byte> zeros(step * element_bytes());
  for (std::int64_t address = 0; address < size(); address += step) {
    write(address, std::min(step, size() - address), zeros.data());
  }
}

/// A run of addresses is the end of one row, some whole rows, and the start of another. Calls
/// visit(plane, its view of a band, the band's offset among the host's elements) for each.
template <typename Visit>
void Storage::for_each_band(std::int64_t address, std::int64_t count, Visit visit) const {
  const DeviceScope scope(runtime_->device());
  if (shared_) runtime_->device().follow(shared_->stream);
  const std::int64_t most_rows = std::max<std::int64_t>(band_bytes / (width_ * element_bytes()), 1);
  for (std::int64_t done = 0; done < count;) {
    const std::int64_t column = (address + done) % width_;
    const std::int64_t columns = std::min(width_ - column, count - done);
    const std::int64_t rows = columns == width_ ? std::min((count - done) / width_, most_rows) : 1;
    for (std::size_t plane = 0; plane < planes_.size(); ++plane) {
      visit(planes_[plane],
            buffers_[plane]->view().part((address + done) / width_, column, rows, columns),
            done * element_bytes());
    }
    done += rows * columns;
  }
}

void Storage::write(std::int64_t address, std::int64_t count, const std::byte* elements) {
  Queue& queue = runtime_->device().queue();
  std::vector<std::byte> texels;
  for_each_band(address, count, [&](const Plane& plane, View band, std::int64_t offset) {
    const std::byte* from = elements + offset + 4 * plane.first_word;
    if (plane.bytes() != element_bytes()) {
      texels.resize(band.rows * band.columns * plane.bytes());
      copy_strided({texels.data(), plane.bytes()}, {from, element_bytes()},
                   band.rows * band.columns, 4 * plane.words, runtime_->threads());
      from = texels.data();
    }
    queue.upload(band, from, band.columns * plane.bytes());
  });
}

void Storage::read(std::int64_t address, std::int64_t count, std::byte* elements) {
  Queue& queue = runtime_->device().queue();
  std::vector<std::byte> texels;
  for_each_band(address, count, [&](const Plane& plane, View band, std::int64_t offset) {
    std::byte* to = elements + offset + 4 * plane.first_word;
    if (plane.bytes() == element_bytes()) {
      queue.download(to, band.columns * plane.bytes(), band);
      return;
    }
    texels.resize(band.rows * band.columns * plane.bytes());
    queue.download(texels.data(), band.columns * plane.bytes(), band);
    copy_strided({to, element_bytes()}, {texels.data(), plane.bytes()}, band.rows * band.columns,
                 4 * plane.words, runtime_->threads());
  });
}

}  // namespace runnel::detail::stream
