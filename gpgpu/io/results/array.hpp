// .npy arrays of any number of dimensions, as the 32-bit words that streams are made of.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "io/results/output_file.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::io {

struct WordArray {
  std::vector<std::int64_t> shape;       ///< Empty for a single number.
  char kind = 'f';                       ///< 'f' for float32, 'i' for int32 or 'u' for uint32.
  std::span<const std::uint32_t> words;  ///< In row-major order.
  std::shared_ptr<const void> owner;     ///< Keeps the words alive; null if the caller does.
};

/// An array that owns its words.
[[nodiscard]] WordArray make_array(std::vector<std::int64_t> shape, char kind,
                                   std::vector<std::uint32_t> words);

/// The word of this kind for a number, which float32 may round. Empty if it is out of range, or a
/// fraction where a whole number is wanted.
[[nodiscard]] std::optional<std::uint32_t> to_word(double value, char kind);
[[nodiscard]] double from_word(std::uint32_t word, char kind);

/// Reads any numeric type, order and byte order. A file that already holds row-major words of this
/// kind is mapped, not copied, so call check_unchanged() on the owner after reading the words.
/// Throws InputError for a value that does not fit the kind.
[[nodiscard]] WordArray read_array(const std::filesystem::path& path, char kind, int threads = 0,
                                   const Monitor& monitor = {});

/// Leaves the file for the caller to commit, so that several can appear together.
void write_array(OutputFile& file, const WordArray& array, int threads = 0,
                 const Monitor& monitor = {});

/// The file appears whole or not at all. find_destination() sees that it is not an input.
void write_array(const Destination& destination, const WordArray& array, int threads = 0,
                 const Monitor& monitor = {});

}  // namespace runnel::detail::io
