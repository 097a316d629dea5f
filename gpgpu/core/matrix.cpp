#include "runnel/matrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <type_traits>
#include <utility>

#include "core/element_type.hpp"
#include "core/matrix_source.hpp"
#include "core/wide_loop.hpp"
#include "runnel/error.hpp"

namespace runnel {
namespace {

template <typename T>
RUNNEL_WIDE_LOOP void widen(const T* entries, std::int64_t stride, std::span<double> values,
                            double none) {
  const auto value_of = [none](T entry) {
    const auto value = static_cast<double>(entry);
    return value >= none ? std::numeric_limits<double>::infinity() : value;
  };
  if (stride == 1) {
    for (std::size_t j = 0; j < values.size(); ++j) values[j] = value_of(entries[j]);
  } else {
    for (std::int64_t j = 0; j < std::ssize(values); ++j) values[j] = value_of(entries[j * stride]);
  }
}

std::int64_t extent_of_matrix(const Array& array, int axis) {
  if (array.extents().size() == 2) return array.extents()[axis];
  throw InputError(fmt::format("a matrix has two axes, not {}", array.extents().size()));
}

}  // namespace

detail::ArraySource::ArraySource(Array values, double none_from)
    : MatrixSource(extent_of_matrix(values, 0), extent_of_matrix(values, 1),
                   element_size(values.type()) > 2 && values.type() != ElementType::f32),
      array(std::move(values)),
      none(none_from) {}

void detail::ArraySource::read(std::int64_t row, std::int64_t first_column,
                               std::span<double> values) const {
  if (!array.place().is_host()) {
    throw UnsupportedError("this matrix lies on a device, where only a job can read it");
  }
  const Extents& strides = array.strides();
  visit_any_type(array.type(), [&]<typename T>(T) {
    widen(static_cast<const T*>(array.data()) + row * strides[0] + first_column * strides[1],
          strides[1], values, none);
  });
}

Matrix::Matrix(std::int64_t rows, std::int64_t columns, std::vector<double> values)
    : Matrix(Array({rows, columns}, std::move(values))) {}

Matrix::Matrix(std::int64_t rows, std::int64_t columns, std::vector<float> values)
    : Matrix(Array({rows, columns}, std::move(values))) {}

Matrix::Matrix(Array values, double none)
    : source_(std::make_shared<detail::ArraySource>(std::move(values), none)) {}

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

Matrix Matrix::select_rows(std::vector<std::int64_t> rows) const {
  for (const std::int64_t row : rows) {
    if (row >= 0 && row < this->rows()) continue;
    throw InputError(fmt::format("a matrix of {} rows has no row {}", this->rows(), row));
  }
  const std::int64_t count = std::ssize(rows);
  return detail::computed_matrix(
      count, columns(), is_float64(),
      [whole = *this, rows = std::move(rows)](std::int64_t row, std::int64_t first,
                                              std::span<double> values) {
        whole.source()->read(rows[row], first, values);
      });
}

}  // namespace runnel
