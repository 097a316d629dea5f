// Arrays of f32, i32 or u32, the 32-bit words that streams are made of, and their .npy files. All
// of them are on the host, in row-major order.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "runnel/array.hpp"
#include "runnel/monitor.hpp"
#include "runnel/output.hpp"

namespace runnel {

/// The bits of a number in this type, which f32 may round. Empty if it is out of range, or a
/// fraction where a whole number is wanted.
[[nodiscard]] std::optional<std::uint32_t> to_word(double value, ElementType type);
/// Takes such bits. Throws InputError unless they fill the extents.
[[nodiscard]] Array array_of_words(ElementType type, const Extents& extents,
                                   std::vector<std::uint32_t> words);

/// Places count from 0 in row-major order.
[[nodiscard]] inline double value_at(const Array& array, std::int64_t place) {
  if (array.type() == ElementType::f32) return static_cast<const float*>(array.data())[place];
  if (array.type() == ElementType::i32)
    return static_cast<const std::int32_t*>(array.data())[place];
  return static_cast<const std::uint32_t*>(array.data())[place];
}

/// Reads any numeric type, order and byte order. A file that already holds row-major words of this
/// type is mapped, not copied: its array is not to be written, and a job that reads it checks that
/// the file has not changed. Throws InputError for a value that does not fit the type.
[[nodiscard]] Array read_array(const std::filesystem::path& path, ElementType type, int threads = 0,
                               const Monitor& monitor = {});

/// Leaves the file for the caller to commit, so that several can appear together.
void write_array(OutputFile& file, const Array& array, int threads = 0,
                 const Monitor& monitor = {});
/// The file appears whole or not at all. find_destination() sees that it is not an input.
void write_array(const Destination& destination, const Array& array, int threads = 0,
                 const Monitor& monitor = {});

}  // namespace runnel
