#include "paths/bands/passes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/host_memory.hpp"
#include "core/matrix_source.hpp"
#include "core/transfer_queue.hpp"
#include "paths/bands/cap.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {
namespace {

std::int64_t row_bytes_of(std::int64_t columns, ElementType type) {
  return host_pitch(columns * element_size(type));
}

bool lie_together(const StoredMatrix& a, const StoredMatrix& b) {
  return a.device == b.device || (a.is_on_host() && b.is_on_host());
}

}  // namespace

void transfer(Queue& queue, const StoredMatrix& to, const StoredMatrix& from,
              const Monitor& monitor) {
  constexpr std::int64_t bytes_between_stops = 256 << 20;
  const std::int64_t step = ceil_div(bytes_between_stops, row_bytes_of(to.view.columns, to.type));
  for (std::int64_t first = 0; first < to.view.rows && !to.view.empty(); first += step) {
    throw_if_stopped(monitor);
    const View there = to.slice(first, std::min(step, to.view.rows - first)).view;
    const View here = from.slice(first, there.rows).view;
    if (from.is_on_host()) {
      queue.upload(there, row_of(here), pitch_of(here));
    } else {
      queue.download(row_of(there), pitch_of(there), here);
    }
  }
}

Passes::Passes(Engine& engine, Monitor monitor) : engine_(engine), monitor_(std::move(monitor)) {}

Passes::~Passes() {
  try {
    finish();
  } catch (...) {  // NOLINT(bugprone-empty-catch): another failure is already on its way.
  }
}

void Passes::finish() {
  if (Device* device = std::exchange(lender_, nullptr)) {
    const DeviceScope scope(*device);
    device->queue().record()->wait();
  }
}

Device& Passes::home_for(Device& device) const {
  return device.capabilities().runs_passes ? device : engine_.host();
}

std::int64_t Passes::slice_rows(std::int64_t row_bytes) const {
  constexpr std::int64_t slice_bytes = 64 << 20;
  // Under a limit, slices have only the room that the solve's pivot panels have left.
  const std::int64_t most = engine_.options().memory_bytes > 0 ? 64 : slice_bytes;
  return std::clamp<std::int64_t>(slice_bytes / std::max<std::int64_t>(row_bytes, 128), 1, most);
}

StoredMatrix Passes::allocate(Device& device, ElementType type, std::int64_t rows,
                              std::int64_t columns, bool in_one_piece) const {
  const Shape shape{rows, columns, element_size(type), false, in_one_piece};
  // A result on the host needs neither its device nor the engine.
  const std::shared_ptr<Buffer> buffer = device.capabilities().is_host
                                             ? device.allocate(shape)
                                             : engine_.allocate_shared(device, shape);
  const bool has_cap = type != ElementType::u8 && type != ElementType::i64;
  return {&device, buffer, buffer->view(), type, has_cap ? cap_of(type) : infinity};
}

std::unique_ptr<TaskThread> Passes::prepare_fetch(const StoredMatrix& matrix) {
  constexpr std::int64_t entries_worth_a_thread = 1 << 23;
  const std::int64_t rows = matrix.view.rows;
  if (matrix.is_on_host() || rows * matrix.view.columns < entries_worth_a_thread) return nullptr;
  spare_ = host_room(matrix, rows, matrix.view.columns);
  auto thread = std::make_unique<TaskThread>();
  thread->run([room = spare_] { build_host_passes(*room.device)->fill(room, {}, {}); });
  return thread;
}

StoredMatrix Passes::host_room(const StoredMatrix& like, std::int64_t rows,
                               std::int64_t columns) const {
  StoredMatrix room = allocate(engine_.host(), like.type, rows, columns);
  room.none = like.none;
  return room;
}

StoredMatrix Passes::borrow(const Array& array) {
  using enum ElementType;
  Device& device = engine_.device_of(array);
  if (!array.place().is_host()) {
    if (!device.capabilities().runs_passes) {
      throw UnsupportedError(fmt::format("{} takes only arrays that lie on the host",
                                         to_string(array.place().backend)));
    }
    if (std::ranges::count(std::array{u8, i32, i64, f32, f64}, array.type()) == 0) {
      throw InputError(
          fmt::format("an array on a device cannot be of {}", to_string(array.type())));
    }
    lender_ = &device;
  }
  const DeviceScope scope(device);
  const std::shared_ptr<Buffer> buffer = buffer_of(device, array);
  // An array of no columns has no rows as a buffer.
  return {
      &device, buffer, {buffer.get(), 0, 0, array.extents()[0], array.extents()[1]}, array.type()};
}

Band Passes::band_of(const Matrix& matrix) {
  const auto* source = dynamic_cast<const ArraySource*>(matrix.source());
  if (source == nullptr || source->array.place().is_host()) return Band(matrix);
  StoredMatrix stored = borrow(source->array);
  stored.none = source->none;
  return Band(stored);
}

std::unique_ptr<PassKernels> Passes::kernels_on(Device& device) const {
  if (device.capabilities().is_host) return build_host_passes(device);
  const Variant* variant = engine_.registry().find(bands_job, device.info().backend, tuned_variant);
  return std::unique_ptr<PassKernels>(
      static_cast<PassKernels*>(variant->build(device, ElementType::f64).release()));
}

void Passes::fill(const StoredMatrix& to, std::span<const Edge> edges) const {
  if (!to.view.empty()) kernels_on(*to.device)->fill(to, edges, monitor_);
}

void Passes::convert(const StoredMatrix& to, const Band& from) const {
  if (to.view.empty()) return;
  if (from.is_on_host() ? to.is_on_host() : from.stored.device == to.device) {
    kernels_on(*to.device)->convert(to, from, monitor_);
  } else if (!from.is_on_host()) {
    fetch_slices(from, [&](const Band& slice) {
      convert(to.slice(slice.first_row - from.first_row, slice.rows.count), slice);
    });
  } else {
    const std::int64_t step = slice_rows(row_bytes_of(to.view.columns, to.type));
    const StoredMatrix staging = host_room(to, std::min(step, to.view.rows), to.view.columns);
    for (std::int64_t first = 0; first < to.view.rows; first += step) {
      const std::int64_t count = std::min(step, to.view.rows - first);
      convert(staging.slice(0, count), from.slice(first, count));
      copy(to.slice(first, count), staging.slice(0, count));
    }
  }
}

bool Passes::mirror(const StoredMatrix& matrix, const StoredMatrix& image, Mirror how) const {
  throw_if_stopped(monitor_);
  return matrix.view.empty() || kernels_on(*matrix.device)->mirror(matrix, image, how);
}

std::vector<Totals> Passes::reduce(const Band& band, const Reduce& what) const {
  if (band.rows.count == 0 || band.columns.count == 0) {
    return std::vector<Totals>(what.by_row ? band.rows.count : 1);
  }
  return kernels_on(band.is_on_host() ? engine_.host() : *band.stored.device)
      ->reduce(band.in_stored_order(), what, monitor_);
}

Totals Passes::total(const Band& band, Detail detail) const {
  return reduce(band, {detail}).front();
}

StoredMatrix Passes::moved(const StoredMatrix& matrix, Device& device) const {
  if (lie_together(matrix, {&device})) return matrix;
  StoredMatrix there = allocate(device, matrix.type, matrix.view.rows, matrix.view.columns);
  there.none = matrix.none;
  copy(there, matrix);
  return there;
}

void Passes::copy(const StoredMatrix& to, const StoredMatrix& from) const {
  Device& device = *(from.is_on_host() ? to : from).device;
  const DeviceScope scope(device);
  if (!lie_together(to, from)) return transfer(device.queue(), to, from, monitor_);
  if (to.buffer != from.buffer) device.queue().copy(to.view, from.view, Transpose::no);
}

/// A band's entries in order, on their device.
StoredMatrix Passes::gathered(const Band& band) const {
  const auto& [rows, columns] = std::tie(band.rows, band.columns);
  if (band.is_in_order()) {
    return band.stored.part(rows.first, columns.first, rows.count, columns.count);
  }
  Band entries(band.stored);
  entries.rows = {rows.count, rows.first, rows.places};
  entries.columns = {columns.count, columns.first, columns.places};
  entries.column_shifts = band.column_shifts;
  StoredMatrix copy = allocate(*band.stored.device, band.stored.type, rows.count, columns.count);
  convert(copy, entries);
  return copy;
}

Band Passes::fetch(const Band& band) const {
  if (band.is_on_host()) return band;
  const std::int64_t rows = band.rows.count;
  const std::int64_t row_bytes = row_bytes_of(band.columns.count, band.stored.type);
  const bool is_prepared = spare_.type == band.stored.type && spare_.view.rows == rows &&
                           spare_.view.columns == band.columns.count && spare_.buffer;
  if (!is_prepared) require_room_for_result(rows, band.columns.count, band.stored.type);
  const StoredMatrix whole =
      is_prepared ? std::exchange(spare_, {}) : host_room(band.stored, rows, band.columns.count);
  const std::int64_t step = band.is_in_order() ? rows : slice_rows(row_bytes);
  for (std::int64_t first = 0; first < rows; first += step) {
    const std::int64_t count = std::min(step, rows - first);
    copy(whole.slice(first, count), gathered(band.slice(first, count)));
  }
  return band.read_from(Band(whole));
}

void Passes::fetch_slices(const Band& band, const BandTaker& take) const {
  const std::int64_t step = slice_rows(row_bytes_of(band.columns.count, band.stored.type));
  if (band.is_on_host() || band.rows.count <= step) return take(fetch(band));

  // Slice s is gathered and crosses the bus while slice s - 1 is taken.
  std::array<StoredMatrix, 2> rooms;
  StoredMatrix crossing;
  TransferQueue transfers(*band.stored.device);
  std::optional<Band> arrived;
  for (std::int64_t first = 0; first < band.rows.count; first += step) {
    report_progress(monitor_, "fetching", 1.0 * first / band.rows.count);
    const Band slice = band.slice(first, std::min(step, band.rows.count - first));
    crossing = gathered(slice);
    // Whoever took the slice that was there may have kept it.
    StoredMatrix& room = rooms.at(first / step % 2);
    if (room.buffer.use_count() != 1) room = host_room(crossing, step, band.columns.count);
    const StoredMatrix on_host = room.slice(0, slice.rows.count);
    transfers.run_beside([&](Queue& queue) { transfer(queue, on_host, crossing, {}); },
                         [&] { return arrived ? take(*arrived) : void(); });
    arrived = slice.read_from(Band(on_host));
  }
  take(*arrived);
  report_progress(monitor_, "fetching", 1);
}

void require_room_for_result(std::int64_t rows, std::int64_t columns, ElementType type) {
  constexpr double surely_there = 1 << 20;
  const double bytes = static_cast<double>(rows) * static_cast<double>(row_bytes_of(columns, type));
  if (bytes < surely_there) return;
  require_memory(
      fmt::format("a result of {} x {} distances", rows, columns), "on the host", bytes,
      available_host_bytes(),
      {"ask for fewer sources or targets, for the summary alone, or for the rows as they come"});
}

}  // namespace runnel::detail::apsp
