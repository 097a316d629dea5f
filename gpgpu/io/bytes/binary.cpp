#include "io/bytes/binary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "core/mapped_file.hpp"
#include "core/matrix_source.hpp"

namespace runnel::detail::io {
namespace {

/// IEEE 754 binary16.
struct Half {
  std::uint16_t bits = 0;

  explicit operator double() const {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    double magnitude = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
    if (exponent == 31) {
      magnitude = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
    }
    return (bits >> 15) == 0 ? magnitude : -magnitude;
  }
};

template <typename T>
class MappedSource final : public MatrixSource {
 public:
  MappedSource(InputFile file, const ArrayLayout& layout, const char* bytes)
      : MatrixSource(layout.rows, layout.columns, sizeof(T) > 2 && !std::is_same_v<T, float>),
        file_(std::move(file)),
        layout_(layout),
        bytes_(bytes) {}

  void read(std::int64_t row, std::int64_t first_column, std::span<double> values) const override {
    convert(row, first_column, values);
    // The full check takes a system call, so it is kept for the two ends of a pass.
    const bool is_end = first_column == 0 && (row == 0 || row == rows() - 1);
    (is_end ? check_unchanged : check_not_cut_short)(file_.owner());
  }

 private:
  void convert(std::int64_t row, std::int64_t first_column, std::span<double> values) const {
    const std::int64_t start =
        layout_.column_major ? first_column * rows() + row : row * columns() + first_column;
    const char* const first = bytes_ + layout_.offset + start * sizeof(T);
    if (!layout_.column_major && !layout_.big_endian) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = widen(load<T>(first + i * sizeof(T)));
      }
      return;
    }
    const std::size_t stride = (layout_.column_major ? rows() : 1) * sizeof(T);
    for (std::size_t i = 0; i < values.size(); ++i) {
      auto bytes = load<std::array<char, sizeof(T)>>(first + i * stride);
      if (layout_.big_endian) std::ranges::reverse(bytes);
      values[i] = widen(std::bit_cast<T>(bytes));
    }
  }

  [[nodiscard]] double widen(T entry) const {
    const auto value = static_cast<double>(entry);
    if constexpr (std::is_integral_v<T> && sizeof(T) == sizeof(double)) {
      constexpr auto out_of_range = static_cast<double>(std::numeric_limits<T>::max());
      if (value >= out_of_range || static_cast<T>(value) != entry) {
        file_.fail(fmt::format("the entry {} is too large to hold exactly", entry));
      }
    }
    return value;
  }

  InputFile file_;
  ArrayLayout layout_;
  const char* bytes_;
};

template <typename T>
Matrix map_as(const InputFile& file, const ArrayLayout& layout, const char* bytes) {
  return Matrix(std::make_shared<MappedSource<T>>(file, layout, bytes));
}

template <typename Signed>
Matrix map_integers(const InputFile& file, const ArrayLayout& layout, const char* bytes) {
  return layout.kind == 'i' ? map_as<Signed>(file, layout, bytes)
                            : map_as<std::make_unsigned_t<Signed>>(file, layout, bytes);
}

}  // namespace

Matrix map_matrix(const InputFile& file, const ArrayLayout& layout, const char* unpacked) {
  const char* const bytes = unpacked != nullptr ? unpacked : file.bytes().data();
  const bool is_float = layout.kind == 'f';
  switch (layout.element_bytes) {
    case 1: return map_integers<std::int8_t>(file, layout, bytes);
    case 2:
      return is_float ? map_as<Half>(file, layout, bytes)
                      : map_integers<std::int16_t>(file, layout, bytes);
    case 4:
      return is_float ? map_as<float>(file, layout, bytes)
                      : map_integers<std::int32_t>(file, layout, bytes);
    default:
      return is_float ? map_as<double>(file, layout, bytes)
                      : map_integers<std::int64_t>(file, layout, bytes);
  }
}

}  // namespace runnel::detail::io
