#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/device.hpp"
#include "core/element_type.hpp"
#include "core/host_memory.hpp"
#include "paths/numbers/lane_range.hpp"
#include "runnel/matrix.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {

/// Offsets that turn lanes back into the caller's numbers: entry (i, j) is its lane plus
/// `rows[i] + columns[j]`. Both are empty when nothing was shifted.
struct Shift {
  std::vector<double> rows;
  std::vector<double> columns;
};

/// A matrix on the host in the kernels' own lanes. It carries a job's input to the device and
/// brings the result back, so the host never holds more than this one copy.
class LaneMatrix {
 public:
  /// The entries start undefined.
  LaneMatrix(std::int64_t rows, std::int64_t columns, ElementType lane, int threads);

  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }

  template <typename T>
  [[nodiscard]] T* row(std::int64_t index) const {
    return reinterpret_cast<T*>(memory_.data() + index * pitch_);
  }

  /// Calls body(first, last) over ranges of rows in parallel, and stops when the monitor asks.
  void for_rows(const Monitor& monitor,
                const std::function<void(std::int64_t first, std::int64_t last)>& body) const;

  /// Sets every entry to the cap.
  void clear(const Monitor& monitor);
  /// Sets each row from the numbers that `read_row` gives, cutting them off at the cap.
  void assign(const std::function<void(std::int64_t, std::span<double>)>& read_row,
              const Monitor& monitor);

  [[nodiscard]] LaneRange range(const Monitor& monitor) const;
  /// The largest magnitude of an entry under the cap, once shifted.
  [[nodiscard]] double magnitude(const Shift& shift) const;

  /// For a square matrix.
  [[nodiscard]] bool is_symmetric() const;
  /// Sets (i, j) and (j, i) to the lesser of the two.
  void make_symmetric(const Monitor& monitor);

  /// A buffer with these entries: this very memory, if the device can work in it.
  [[nodiscard]] std::unique_ptr<Buffer> send(Device& device, const Monitor& monitor) const;
  /// Brings back the entries of a buffer that send() gave.
  void receive(Device& device, Buffer& buffer, const Monitor& monitor);

  /// Both move the rectangle of the view's size whose corner is at this row and column.
  void upload(Queue& queue, View to, std::int64_t row, std::int64_t column,
              const Monitor& monitor) const;
  void download(Queue& queue, std::int64_t row, std::int64_t column, View from,
                const Monitor& monitor);

  /// The finished result, in which the cap reads as infinity.
  [[nodiscard]] Matrix publish(Shift shift, bool is_float64) &&;

 private:
  [[nodiscard]] std::byte* entry(std::int64_t row, std::int64_t column) const {
    return memory_.data() + row * pitch_ + column * shape_.element_bytes;
  }

  Shape shape_;
  ElementType type_;
  int threads_;
  std::int64_t pitch_;
  HostMemory memory_;
};

}  // namespace runnel::detail::apsp
