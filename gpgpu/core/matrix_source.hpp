#pragma once

#include <cstdint>
#include <span>

#include "runnel/matrix.hpp"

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

/// A matrix that stores nothing: `read` does the work of MatrixSource::read.
template <typename Read>
[[nodiscard]] Matrix computed_matrix(std::int64_t rows, std::int64_t columns, bool is_float64,
                                     Read read) {
  struct Source final : MatrixSource {
    Source(std::int64_t rows, std::int64_t columns, bool is_float64, Read read)
        : MatrixSource(rows, columns, is_float64), formula(std::move(read)) {}
    void read(std::int64_t row, std::int64_t first, std::span<double> values) const override {
      formula(row, first, values);
    }
    Read formula;
  };
  return Matrix(std::make_shared<Source>(rows, columns, is_float64, std::move(read)));
}

/// The same for a matrix in which `change` alters each run of entries as it is read.
[[nodiscard]] Matrix changed_matrix(const Matrix& matrix, bool is_float64, auto change) {
  return computed_matrix(matrix.rows(), matrix.columns(), is_float64,
                         [=](std::int64_t row, std::int64_t first, std::span<double> values) {
                           matrix.source()->read(row, first, values);
                           change(values);
                         });
}

class ArraySource final : public MatrixSource {
 public:
  ArraySource(Array values, double none_from);

  void read(std::int64_t row, std::int64_t first_column, std::span<double> values) const override;

  const Array array;
  const double none;  ///< Entries from here up read as infinity.
};

}  // namespace runnel::detail
