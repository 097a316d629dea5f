#include "runnel/matrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <type_traits>
#include <utility>

#include "core/matrix_source.hpp"
#include "runnel/error.hpp"

namespace runnel {
namespace {

template <typename T>
class VectorSource final : public detail::MatrixSource {
 public:
  VectorSource(std::int64_t rows, std::int64_t columns, std::vector<T> values)
      : MatrixSource(rows, columns, std::is_same_v<T, double>), values_(std::move(values)) {
    std::int64_t count = 0;
    if (rows < 0 || columns < 0 || __builtin_mul_overflow(rows, columns, &count) ||
        count != std::ssize(values_)) {
      throw InputError(fmt::format("a {} x {} matrix cannot be made from {} values", rows, columns,
                                   values_.size()));
    }
  }

  void read(std::int64_t row, std::int64_t first_column, std::span<double> values) const override {
    std::copy_n(values_.begin() + row * columns() + first_column, values.size(), values.begin());
  }

 private:
  std::vector<T> values_;
};

}  // namespace

Matrix::Matrix(std::int64_t rows, std::int64_t columns, std::vector<double> values)
    : source_(std::make_shared<VectorSource<double>>(rows, columns, std::move(values))) {}

Matrix::Matrix(std::int64_t rows, std::int64_t columns, std::vector<float> values)
    : source_(std::make_shared<VectorSource<float>>(rows, columns, std::move(values))) {}

Matrix::Matrix(std::shared_ptr<const detail::MatrixSource> source) : source_(std::move(source)) {}

std::int64_t Matrix::rows() const noexcept {
  return source_ ? source_->rows() : 0;
}

std::int64_t Matrix::columns() const noexcept {
  return source_ ? source_->columns() : 0;
}

bool Matrix::is_float64() const noexcept {
  return source_ && source_->is_float64();
}

double Matrix::at(std::int64_t row, std::int64_t column) const {
  if (row < 0 || row >= rows() || column < 0 || column >= columns()) {
    throw InputError(
        fmt::format("({}, {}) is outside a {} x {} matrix", row, column, rows(), columns()));
  }
  double value = 0;
  source_->read(row, column, {&value, 1});
  return value;
}

void Matrix::read_row(std::int64_t row, std::span<double> values) const {
  if (row < 0 || row >= rows() || std::ssize(values) != columns()) {
    throw InputError(fmt::format("row {} of a {} x {} matrix cannot be read into {} values", row,
                                 rows(), columns(), values.size()));
  }
  source_->read(row, 0, values);
}

}  // namespace runnel
