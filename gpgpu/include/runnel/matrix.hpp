#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "runnel/array.hpp"

namespace runnel {

namespace detail {
class MatrixSource;
}

/// An immutable matrix of numbers, in which +infinity means "no edge" or "no path".
///
/// It reads as doubles however it is stored: a result stays in the type that computed it, as
/// little as two bytes an entry. Copies share their storage, and any thread may read.
class Matrix {
 public:
  Matrix() = default;
  /// Takes `values` in row-major order. Throws InputError unless there are rows × columns of them.
  Matrix(std::int64_t rows, std::int64_t columns, std::vector<double> values);
  Matrix(std::int64_t rows, std::int64_t columns, std::vector<float> values);
  Matrix(std::int64_t rows, std::int64_t columns, std::initializer_list<double> values)
      : Matrix(rows, columns, std::vector<double>(values)) {}
  /// Reads an array of two axes where it lies, which must not change meanwhile. Entries from `none`
  /// up read as +infinity. One on a device can be given to jobs, but not read here.
  explicit Matrix(Array values, double none = std::numeric_limits<double>::infinity());
  explicit Matrix(std::shared_ptr<const detail::MatrixSource> source);

  [[nodiscard]] std::int64_t rows() const noexcept;
  [[nodiscard]] std::int64_t columns() const noexcept;

  /// Whether a copy should be kept in float64. When false, float32 holds every entry exactly.
  [[nodiscard]] bool is_float64() const noexcept;

  /// Throws InputError for a position outside the matrix.
  [[nodiscard]] double at(std::int64_t row, std::int64_t column) const;
  /// Fills `values`, which must have columns() elements.
  void read_row(std::int64_t row, std::span<double> values) const;

  /// These rows, in this order. Nothing is copied.
  [[nodiscard]] Matrix select_rows(std::vector<std::int64_t> rows) const;

  /// Null for a default-constructed matrix.
  [[nodiscard]] const detail::MatrixSource* source() const noexcept { return source_.get(); }

 private:
  std::shared_ptr<const detail::MatrixSource> source_;
};

}  // namespace runnel
