// What lies behind Descriptors, and the ways to cut them up.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "core/engine.hpp"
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

struct DescriptorData {
  Array rows;
  DescriptorRange range;
  std::shared_ptr<Buffer> buffer;  ///< The rows, if they lie on a device.

  /// Bytes from one row to the next.
  [[nodiscard]] std::int64_t pitch() const {
    return std::max(rows.strides()[0], rows.extents()[1]) * element_size(rows.type());
  }
};

/// A run of rows of a set.
struct Slice {
  const Descriptors& set;
  std::int64_t first = 0;
  std::int64_t count = 0;

  /// Whichever of these suits the set.
  [[nodiscard]] const void* on_host() const {
    return static_cast<const std::byte*>(set.array().data()) + first * set.data()->pitch();
  }
  [[nodiscard]] View on_device() const {
    return set.data()->buffer->view().part(first, 0, count, set.dimension());
  }
};

/// Runs of at most `most` rows, or of one, that cover a set. Each lies in one panel.
[[nodiscard]] std::vector<Slice> slices_of(const Descriptors& set, std::int64_t most);

/// A new set on the host of those rows, in that order. It keeps the range of the whole.
[[nodiscard]] Descriptors gather_rows(Engine& engine, const Descriptors& set,
                                      std::span<const std::int64_t> rows);
[[nodiscard]] Descriptors copy_to_host(Engine& engine, const Descriptors& set);

/// Throws the InputError for a row that holds `what`, such as "a NaN".
[[noreturn]] void throw_not_finite(std::int64_t row, const char* what);

}  // namespace runnel::detail
