#include "measure/problems/device_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/parallel.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::measure {
namespace {

template <typename T>
T to_stored(double value) {
  if (std::is_integral_v<T> && std::isinf(value)) value = no_path_i32;
  return static_cast<T>(value);
}

template <typename T>
double from_stored(T stored) {
  const auto value = static_cast<double>(stored);
  if (std::is_integral_v<T> && value == no_path_i32) return std::numeric_limits<double>::infinity();
  return value;
}

/// Converts and sends a band of rows at a time, so that the host never holds the whole matrix.
template <typename T>
void upload(Queue& queue, View to, const Matrix& from, int threads) {
  constexpr std::int64_t band_entries = 1 << 24;
  const std::int64_t columns = to.columns;
  const std::int64_t band_rows = std::min(to.rows, ceil_div(band_entries, columns));
  std::vector<T> band(band_rows * columns);
  for (std::int64_t top = 0; top < to.rows; top += band_rows) {
    const std::int64_t rows = std::min(band_rows, to.rows - top);
    parallel_for(threads, rows, rows_per_task(columns), [&](std::int64_t first, std::int64_t last) {
      std::vector<double> values(columns);
      for (std::int64_t row = first; row < last; ++row) {
        from.read_row(top + row, values);
        std::ranges::transform(values, band.begin() + row * columns, to_stored<T>);
      }
    });
    queue.upload(to.part(top, 0, rows, columns), band.data(), columns * sizeof(T));
  }
}

template <typename T>
void download(Queue& queue, std::span<double> to, View row) {
  std::vector<T> stored(row.columns);
  queue.download(stored.data(), row.columns * sizeof(T), row);
  std::ranges::transform(stored, to.begin(), from_stored<T>);
}

}  // namespace

DeviceMatrix::DeviceMatrix(Device& device, const Matrix& values, ElementType stored, int threads)
    : device_(device), stored_(stored) {
  const DeviceScope scope(device_);
  const Shape shape{values.rows(), values.columns(), element_size(stored)};
  // Locals until nothing can throw, since a buffer must be destroyed inside the scope.
  auto original = device_.allocate(shape);
  auto working = device_.allocate(shape);
  visit_type(stored,
             [&]<typename T>(T) { upload<T>(device_.queue(), original->view(), values, threads); });
  original_ = std::move(original);
  working_ = std::move(working);
}

DeviceMatrix::~DeviceMatrix() {
  const DeviceScope scope(device_);
  original_.reset();
  working_.reset();
}

Buffer& DeviceMatrix::restore() {
  const DeviceScope scope(device_);
  device_.queue().copy(working_->view(), original_->view(), Transpose::no);
  return *working_;
}

RowReader DeviceMatrix::reader() {
  return [this](std::int64_t row, std::span<double> values) {
    const DeviceScope scope(device_);
    const View from = working_->view().part(row, 0, 1, working_->shape().columns);
    visit_type(stored_, [&]<typename T>(T) { download<T>(device_.queue(), values, from); });
  };
}

}  // namespace runnel::detail::measure
