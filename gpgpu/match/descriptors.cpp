#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

#include "core/mapped_file.hpp"
#include "match/descriptor_data.hpp"
#include "runnel/error.hpp"

namespace runnel {
namespace detail {
namespace {

DescriptorRange range_of(std::span<const std::uint8_t> values, std::int64_t /*dimension*/) {
  if (values.empty()) return {};
  std::uint8_t lowest = 255;
  std::uint8_t highest = 0;
  for (const std::uint8_t value : values) {
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  return {.lowest = 1.0 * lowest, .highest = 1.0 * highest, .finest = 1};
}

template <typename T>
DescriptorRange range_of(std::span<const T> values, std::int64_t dimension) {
  DescriptorRange range;
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    const double value = values[i];
    const double size = std::abs(value);
    if (!std::isfinite(value)) {
      throw_not_finite(i / dimension, std::isnan(value) ? "a NaN" : "an infinity");
    }
    range.lowest = std::min(range.lowest, value);
    range.highest = std::max(range.highest, value);
    range.finest = std::min(range.finest, size > 0 ? size : range.finest);
    range.whole = range.whole && size <= 0x1p53 &&
                  value == static_cast<double>(static_cast<std::int64_t>(value));
    if constexpr (std::is_same_v<T, double>) {
      range.fits_float32 = range.fits_float32 && size <= std::numeric_limits<float>::max() &&
                           value == static_cast<float>(value);
    }
  }
  return range;
}

template <typename T>
Descriptors own(std::int64_t count, std::int64_t dimension, std::vector<T> values) {
  const auto owner = std::make_shared<const std::vector<T>>(std::move(values));
  return make_descriptors(count, dimension, std::span<const T>(*owner), owner);
}

}  // namespace

double DescriptorRange::magnitude() const {
  return std::max({-lowest, highest, 0.0});
}

void DescriptorRange::include(const DescriptorRange& other) {
  lowest = std::min(lowest, other.lowest);
  highest = std::max(highest, other.highest);
  finest = std::min(finest, other.finest);
  whole = whole && other.whole;
  fits_float32 = fits_float32 && other.fits_float32;
}

void throw_not_finite(std::int64_t row, const char* what) {
  throw InputError(fmt::format("row {} (counting from 0) holds {}", row, what));
}

Descriptors make_descriptors(std::int64_t count, std::int64_t dimension, DescriptorValues values,
                             std::shared_ptr<const void> owner) {
  const std::int64_t size = std::visit([](auto some) { return std::ssize(some); }, values);
  std::int64_t expected = 0;
  if (count < 0 || dimension < 0 || __builtin_mul_overflow(count, dimension, &expected) ||
      expected != size) {
    throw InputError(fmt::format("{} descriptors of dimension {} cannot be made from {} values",
                                 count, dimension, size));
  }
  if (count > 0 && dimension == 0) throw InputError("a descriptor needs at least one value");
  const DescriptorRange range =
      std::visit([&](auto some) { return range_of(some, dimension); }, values);
  return Descriptors(std::make_shared<const DescriptorData>(
      DescriptorData{{count, dimension, range}, values, std::move(owner)}));
}

Descriptors gather_rows(const Descriptors& set, std::span<const std::int64_t> rows) {
  const std::int64_t dimension = set.dimension();
  const auto gather = [&]<typename T>(std::span<const T> values) {
    std::vector<T> gathered(rows.size() * dimension);
    for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
      std::copy_n(&values[rows[i] * dimension], dimension, &gathered[i * dimension]);
    }
    check_unchanged(set.data()->owner);
    return own(std::ssize(rows), dimension, std::move(gathered));
  };
  return std::visit(gather, set.data()->values);
}

}  // namespace detail

Descriptors::Descriptors() : data_(std::make_shared<const detail::DescriptorData>()) {}

Descriptors::Descriptors(std::int64_t count, std::int64_t dimension,
                         std::vector<std::uint8_t> values)
    : Descriptors(detail::own(count, dimension, std::move(values))) {}

Descriptors::Descriptors(std::int64_t count, std::int64_t dimension, std::vector<float> values)
    : Descriptors(detail::own(count, dimension, std::move(values))) {}

Descriptors::Descriptors(std::int64_t count, std::int64_t dimension, std::vector<double> values)
    : Descriptors(detail::own(count, dimension, std::move(values))) {}

Descriptors::Descriptors(std::shared_ptr<const detail::DescriptorData> data)
    : data_(std::move(data)) {}

std::int64_t Descriptors::count() const noexcept {
  return data_ ? data_->count : 0;
}

std::int64_t Descriptors::dimension() const noexcept {
  return data_ ? data_->dimension : 0;
}

void Descriptors::read_row(std::int64_t row, std::span<double> values) const {
  if (row < 0 || row >= count() || std::ssize(values) != dimension()) {
    throw InputError(
        fmt::format("row {} of {} descriptors of dimension {} cannot be read into {} values", row,
                    count(), dimension(), values.size()));
  }
  std::visit([&](auto all) { std::copy_n(&all[row * dimension()], values.size(), values.begin()); },
             data_->values);
  detail::check_not_cut_short(data_->owner);
}

}  // namespace runnel
