#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <variant>

#include "runnel/match.hpp"

namespace runnel::detail {

/// What decides how a set of descriptors can be computed with.
struct DescriptorRange {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  /// The least magnitude other than 0.
  double finest = std::numeric_limits<double>::infinity();
  bool whole = true;         ///< Whether every value is a whole number, of at most 2⁵³.
  bool fits_float32 = true;  ///< Whether float32 holds every value exactly.

  [[nodiscard]] double magnitude() const;
  [[nodiscard]] bool all_bytes() const { return whole && lowest >= 0 && highest <= 255; }
  void include(const DescriptorRange& other);
};

/// Row-major, with no gap between rows.
using DescriptorValues =
    std::variant<std::span<const std::uint8_t>, std::span<const float>, std::span<const double>>;

/// All that planning a search needs of a set, wherever its values lie.
struct DescriptorOutline {
  std::int64_t count = 0;
  std::int64_t dimension = 0;
  DescriptorRange range;
};

struct DescriptorData : DescriptorOutline {
  DescriptorValues values;
  std::shared_ptr<const void> owner;  ///< Keeps the values alive: a vector, or a mapped file.
};

/// Throws the InputError for a row that holds `what`, such as "a NaN".
[[noreturn]] void throw_not_finite(std::int64_t row, const char* what);

/// Descriptors over values where they lie. Throws as the constructors of Descriptors do.
[[nodiscard]] Descriptors make_descriptors(std::int64_t count, std::int64_t dimension,
                                           DescriptorValues values,
                                           std::shared_ptr<const void> owner);

/// A new set of those rows, in that order.
[[nodiscard]] Descriptors gather_rows(const Descriptors& set, std::span<const std::int64_t> rows);

}  // namespace runnel::detail
