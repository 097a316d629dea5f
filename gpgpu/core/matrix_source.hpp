#pragma once

#include <cstdint>
#include <span>

#include "runnel/array.hpp"

namespace runnel::detail {

/// What stands behind a Matrix: an array, a mapped file, a band of a result, or a formula.
class MatrixSource {
 public:
  MatrixSource(std::int64_t rows, std::int64_t columns, bool is_float64)
      : rows_(rows), columns_(columns), is_float64_(is_float64) {}
  MatrixSource(const MatrixSource&) = delete;
  MatrixSource& operator=(const MatrixSource&) = delete;
  virtual ~MatrixSource() = default;

  [[nodiscard]] std::int64_t rows() const noexcept { return rows_; }
  [[nodiscard]] std::int64_t columns() const noexcept { return columns_; }
  [[nodiscard]] bool is_float64() const noexcept { return is_float64_; }

  /// Reads a run of one row, which the caller has checked to be inside. Any thread may call it.
  virtual void read(std::int64_t row, std::int64_t first_column,
                    std::span<double> values) const = 0;

 private:
  std::int64_t rows_;
  std::int64_t columns_;
  bool is_float64_;
};

class ArraySource final : public MatrixSource {
 public:
  ArraySource(Array values, double none_from);

  void read(std::int64_t row, std::int64_t first_column, std::span<double> values) const override;

  const Array array;
  const double none;  ///< Entries from here up read as infinity.
};

}  // namespace runnel::detail
