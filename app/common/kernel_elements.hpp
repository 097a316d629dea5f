// Between NumPy's arrays, which keep each member of a struct apart and a matrix row by row, and a
// stream's elements, which keep the members together and a matrix column by column.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/results/array.hpp"
#include "runnel/stream.hpp"
#include "stream/language/kernel_file.hpp"
#include "stream/storage.hpp"

namespace runnel::common {

using detail::io::WordArray;
using detail::stream::count_of;
using detail::stream::Field;
using detail::stream::StreamType;

inline constexpr std::size_t most_stream_axes = 4;

/// What a stream holds, on the host.
struct Elements {
  Extents extents;  ///< Empty for a single element.
  std::span<const std::uint32_t> words;
  std::shared_ptr<const void> owner;
};

/// Throws MemoryError, which says that `name` needs them.
[[nodiscard]] std::vector<std::uint32_t> allocate_words(std::string_view name, std::int64_t count);

/// What a user calls a field: "x", or "body.position".
[[nodiscard]] std::string field_name(const std::string& parameter, const Field& field);
/// The last axes of a field's array: none for a scalar, one for a vector and two for a matrix.
[[nodiscard]] Extents field_axes(const Field& field);

/// For each of a field's entries in NumPy's order, which word of the element it is.
[[nodiscard]] std::vector<int> word_places(const Field& field);

/// Both take an array for each field; one that holds a single value serves every element. They
/// throw InputError if the shapes do not suit the fields or each other.
[[nodiscard]] Extents shared_extents(const std::string& parameter, const StreamType& type,
                                     const std::vector<WordArray>& arrays);
[[nodiscard]] Elements join_fields(const std::string& parameter, const StreamType& type,
                                   const std::vector<WordArray>& arrays);
[[nodiscard]] WordArray extract_field(const Elements& elements, const StreamType& type,
                                      const Field& field);

}  // namespace runnel::common
