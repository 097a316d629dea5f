#include "paths/numbers/lane_matrix.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "core/matrix_source.hpp"
#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "graph/value_range.hpp"
#include "paths/numbers/lane_rows.hpp"

namespace runnel::detail::apsp {
namespace {

template <typename T>
class LaneSource final : public MatrixSource {
 public:
  LaneSource(LaneMatrix lanes, Shift shift, bool is_float64)
      : MatrixSource(lanes.shape().rows, lanes.shape().columns, is_float64),
        lanes_(std::move(lanes)),
        shift_(std::move(shift)) {}

  void read(std::int64_t row, std::int64_t first_column, std::span<double> values) const override {
    from_lanes(lanes_.row<T>(row) + first_column, values.data(), std::ssize(values));
    if (shift_.rows.empty()) return;
    for (std::size_t j = 0; j < values.size(); ++j) {
      const double value = values[j] + (shift_.rows[row] + shift_.columns[first_column + j]);
      values[j] = is_float64() ? value : static_cast<float>(value);
    }
  }

 private:
  LaneMatrix lanes_;
  Shift shift_;
};

/// Calls body(first_row, band) for bands small enough that a stop is noticed between transfers.
template <typename Body>
void for_each_band(View view, const Monitor& monitor, Body body) {
  constexpr std::int64_t band_bytes = 256 << 20;
  const std::int64_t row_bytes = host_pitch(view.columns * view.buffer->shape().element_bytes);
  const std::int64_t band_rows = std::max<std::int64_t>(1, band_bytes / row_bytes);
  for (std::int64_t first = 0; first < view.rows; first += band_rows) {
    throw_if_stopped(monitor);
    body(first, view.part(first, 0, std::min(band_rows, view.rows - first), view.columns));
  }
}

}  // namespace

LaneMatrix::LaneMatrix(std::int64_t rows, std::int64_t columns, ElementType lane, int threads)
    : shape_{rows, columns, element_size(lane)},
      type_(lane),
      threads_(threads),
      pitch_(host_pitch(columns * shape_.element_bytes)),
      memory_(rows * pitch_) {}

void LaneMatrix::for_rows(const Monitor& monitor,
                          const std::function<void(std::int64_t, std::int64_t)>& body) const {
  parallel_for(threads_, shape_.rows, rows_per_task(shape_.columns),
               [&](std::int64_t first, std::int64_t last) {
                 throw_if_stopped(monitor);
                 body(first, last);
               });
}

void LaneMatrix::clear(const Monitor& monitor) {
  visit_type(type_, [&]<typename T>(T) {
    for_rows(monitor, [&](std::int64_t first, std::int64_t last) {
      for (std::int64_t i = first; i < last; ++i) std::fill_n(row<T>(i), shape_.columns, cap<T>);
    });
  });
}

void LaneMatrix::assign(const std::function<void(std::int64_t, std::span<double>)>& read_row,
                        const Monitor& monitor) {
  visit_type(type_, [&]<typename T>(T) {
    for_rows(monitor, [&](std::int64_t first, std::int64_t last) {
      std::vector<double> values(shape_.columns);
      for (std::int64_t i = first; i < last; ++i) {
        read_row(i, values);
        to_lanes(values.data(), row<T>(i), shape_.columns);
      }
    });
  });
}

LaneRange LaneMatrix::range(const Monitor& monitor) const {
  LaneRange whole;
  std::mutex mutex;
  visit_type(type_, [&]<typename T>(T) {
    for_rows(monitor, [&](std::int64_t first, std::int64_t last) {
      LaneRange part;
      for (std::int64_t i = first; i < last; ++i) part.merge(range_of(row<T>(i), shape_.columns));
      const std::scoped_lock lock(mutex);
      whole.merge(part);
    });
  });
  return whole;
}

double LaneMatrix::magnitude(const Shift& shift) const {
  std::vector<double> by_row(shape_.rows + 1, 0.0);
  visit_type(type_, [&]<typename T>(T) {
    for_rows({}, [&](std::int64_t first, std::int64_t last) {
      for (std::int64_t i = first; i < last; ++i) {
        const T* lanes = row<T>(i);
        double most = 0;
        for (std::int64_t j = 0; j < shape_.columns; ++j) {
          const double offset = shift.rows.empty() ? 0 : shift.rows[i] + shift.columns[j];
          if (lanes[j] < cap<T>) most = std::max(most, std::abs(lanes[j] + offset));
        }
        by_row[i] = most;
      }
    });
  });
  return std::ranges::max(by_row);
}

bool LaneMatrix::is_symmetric() const {
  return visit_type(type_, [&]<typename T>(T) {
    return all_mirrored_pairs(row<T>(0), pitch_, shape_.rows, threads_, std::equal_to());
  });
}

void LaneMatrix::make_symmetric(const Monitor& monitor) {
  visit_type(type_, [&]<typename T>(T) {
    all_mirrored_pairs(row<T>(0), pitch_, shape_.rows, threads_, [](T& upper, T& lower) {
      upper = lower = std::min(upper, lower);
      return true;
    });
  });
  throw_if_stopped(monitor);
}

std::unique_ptr<Buffer> LaneMatrix::send(Device& device, const Monitor& monitor) const {
  if (device.capabilities().is_host) return device.borrow(memory_.data(), shape_, pitch_);
  std::unique_ptr<Buffer> buffer = device.allocate(shape_);
  upload(device.queue(), buffer->view(), 0, 0, monitor);
  return buffer;
}

void LaneMatrix::receive(Device& device, Buffer& buffer, const Monitor& monitor) {
  if (!device.capabilities().is_host) download(device.queue(), 0, 0, buffer.view(), monitor);
}

void LaneMatrix::upload(Queue& queue, View to, std::int64_t row, std::int64_t column,
                        const Monitor& monitor) const {
  for_each_band(to, monitor, [&](std::int64_t first, View band) {
    queue.upload(band, entry(row + first, column), pitch_);
  });
}

void LaneMatrix::download(Queue& queue, std::int64_t row, std::int64_t column, View from,
                          const Monitor& monitor) {
  for_each_band(from, monitor, [&](std::int64_t first, View band) {
    queue.download(entry(row + first, column), pitch_, band);
  });
}

Matrix LaneMatrix::publish(Shift shift, bool is_float64) && {
  return visit_type(type_, [&]<typename T>(T) {
    return Matrix(std::make_shared<LaneSource<T>>(std::move(*this), std::move(shift), is_float64));
  });
}

}  // namespace runnel::detail::apsp
