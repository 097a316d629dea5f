// Passes over every entry of a matrix. Memory bounds them all, so each reads and writes doubles and
// chooses the stored type at run time: one kernel serves every type.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <vector>

#include "core/pitched_buffer.hpp"
#include "cuda/arrays/arrays.hpp"
#include "cuda/core/check.hpp"
#include "cuda/core/device.hpp"
#include "graph/value_range.hpp"
#include "paths/tiles/tile_kernels.hpp"

namespace runnel::detail::cuda {

inline constexpr double endless = apsp::infinity;

/// A matrix of any type, as a kernel sees it.
struct Numbers {
  Numbers(const View& view, ElementType stored)
      : data(row_of(view)),
        pitch(pitch_of(view)),
        rows(view.rows),
        columns(view.columns),
        type(stored) {}

  explicit Numbers(const Array& array)
      : data(static_cast<std::byte*>(array.data)),
        pitch(array.columns * element_size(array.type)),
        rows(array.rows),
        columns(array.columns),
        type(array.type) {}

  template <typename Visitor>
  __device__ auto visit(std::int64_t row, std::int64_t column, Visitor visitor) const {
    std::byte* start = data + row * pitch;
    switch (type) {
      case ElementType::u8: return visitor(reinterpret_cast<std::uint8_t*>(start)[column]);
      case ElementType::u16: return visitor(reinterpret_cast<std::uint16_t*>(start)[column]);
      case ElementType::i32: return visitor(reinterpret_cast<std::int32_t*>(start)[column]);
      case ElementType::f32: return visitor(reinterpret_cast<float*>(start)[column]);
      default: break;
    }
    return visitor(reinterpret_cast<double*>(start)[column]);
  }

  __device__ double operator()(std::int64_t row, std::int64_t column) const {
    return visit(row, column, [](auto entry) { return static_cast<double>(entry); });
  }

  __device__ void set(std::int64_t row, std::int64_t column, double value) const {
    visit(row, column, [=]<typename T>(T& entry) { entry = static_cast<T>(value); });
  }

  std::byte* data;
  std::int64_t pitch;
  std::int64_t rows;
  std::int64_t columns;
  ElementType type;
};

/// A matrix of the tile kernels', in which the cap stands for infinity.
struct CappedNumbers {
  CappedNumbers(const View& view, ElementType lane) : lanes(view, lane), cap(apsp::cap_of(lane)) {}

  __device__ double operator()(std::int64_t row, std::int64_t column) const {
    const double value = lanes(row, column);
    return value < cap ? value : endless;
  }

  /// Adding zero turns -0.0 into 0.0.
  __device__ void set(std::int64_t row, std::int64_t column, double value) const {
    lanes.set(row, column, fmin(value, cap) + 0.0);
  }

  Numbers lanes;
  double cap;
};

/// What a pass learns of a matrix. `range` passes over +infinity.
struct Survey {
  static constexpr std::int64_t nowhere = std::numeric_limits<std::int64_t>::max();

  apsp::ValueRange range;
  bool fits_float32 = true;
  std::int64_t first_not_finite = nowhere;  ///< In row-major order.

  constexpr void merge(const Survey& other) {
    range.merge(other.range);
    fits_float32 = fits_float32 && other.fits_float32;
    first_not_finite = std::min(first_not_finite, other.first_not_finite);
  }
};

inline constexpr int pass_threads = 256;

/// Calls step(row, column) for this thread's share. A warp takes neighbouring columns.
template <typename Step>
__device__ void walk_entries(std::int64_t rows, std::int64_t columns, Step step) {
  const std::int64_t stride = std::int64_t{gridDim.x} * pass_threads;
  const std::int64_t first = std::int64_t{blockIdx.x} * pass_threads + threadIdx.x;
  const std::int64_t rows_a_stride = stride / columns;
  const std::int64_t columns_a_stride = stride % columns;
  for (std::int64_t row = first / columns, column = first % columns; row < rows;) {
    step(row, column);
    column += columns_a_stride;
    row += rows_a_stride + (column >= columns ? 1 : 0);
    if (column >= columns) column -= columns;
  }
}

template <typename Step>
__global__ void pass_over_entries(std::int64_t rows, std::int64_t columns, Step step) {
  walk_entries(rows, columns, step);
}

/// A block writes one survey, of the entries that its threads met.
template <typename Read>
__global__ void survey_entries(std::int64_t rows, std::int64_t columns, Read read,
                               Survey* surveys) {
  alignas(Survey) __shared__ std::byte memory[pass_threads * sizeof(Survey)];
  auto* of_threads = reinterpret_cast<Survey*>(memory);
  Survey mine;
  walk_entries(rows, columns, [&](std::int64_t row, std::int64_t column) {
    const double value = read(row, column);
    Survey one{.fits_float32 = value == static_cast<float>(value)};
    one.range.add(value, value == trunc(value));
    if (!isfinite(value)) one.first_not_finite = row * columns + column;
    mine.merge(one);
  });
  for (unsigned half = pass_threads / 2; half > 0; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) of_threads[threadIdx.x] = mine;
    __syncthreads();  // The upper half has handed in its surveys.
    if (threadIdx.x < half) mine.merge(of_threads[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) surveys[blockIdx.x] = mine;
}

/// Device memory for some values of one type.
template <typename T>
class Scratch {
 public:
  Scratch(Device& device, std::int64_t count)
      : queue_(device.queue()), buffer_(device.allocate({1, count, sizeof(T)})) {}

  [[nodiscard]] T* data() const { return row_of<T>(buffer_->view()); }

  void upload(const std::vector<T>& values) const {
    queue_.upload(buffer_->view(), values.data(), 0);
  }

  [[nodiscard]] std::vector<T> download() const {
    std::vector<T> values(buffer_->shape().columns);
    queue_.download(values.data(), 0, buffer_->view());
    return values;
  }

 private:
  Queue& queue_;
  std::unique_ptr<Buffer> buffer_;
};

/// The GPU that a job's arrays lie on, current for as long as this lives.
class Workbench {
 public:
  explicit Workbench(Engine& engine)
      : device_(engine.device(Backend::cuda)), scope_(device_), target_(launch_target(device_)) {}
  Workbench(const Workbench&) = delete;
  Workbench& operator=(const Workbench&) = delete;
  /// Even after a failure, the caller is about to have its memory back.
  ~Workbench() { cudaStreamSynchronize(target_.stream); }

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] const LaunchTarget& target() const { return target_; }

  /// See borrow_array().
  [[nodiscard]] Numbers numbers(const Array& array) const {
    std::ignore = borrow_array(device_, array);
    return Numbers(array);
  }

  /// Queues step(row, column) for each entry of such a matrix.
  template <typename Step>
  void for_each(std::int64_t rows, std::int64_t columns, Step step) const {
    if (rows == 0 || columns == 0) return;
    pass_over_entries<<<blocks_for(rows * columns), pass_threads, 0, target_.stream>>>(
        rows, columns, step);
    check_launch();
  }

  /// Of the numbers read(row, column).
  template <typename Read>
  [[nodiscard]] Survey survey(std::int64_t rows, std::int64_t columns, Read read) const {
    Survey whole;
    if (rows == 0 || columns == 0) return whole;
    const unsigned blocks = blocks_for(rows * columns);
    const Scratch<Survey> parts(device_, blocks);
    survey_entries<<<blocks, pass_threads, 0, target_.stream>>>(rows, columns, read, parts.data());
    check_launch();
    for (const Survey& part : parts.download()) whole.merge(part);
    return whole;
  }

  /// Waits for all that is queued, and throws if it failed.
  void finish() const { device_.queue().record()->wait(); }

 private:
  [[nodiscard]] unsigned blocks_for(std::int64_t entries) const {
    return static_cast<unsigned>(
        std::min(ceil_div(entries, pass_threads), 4 * target_.resident_blocks));
  }

  Device& device_;
  DeviceScope scope_;
  LaunchTarget target_;
};

}  // namespace runnel::detail::cuda
