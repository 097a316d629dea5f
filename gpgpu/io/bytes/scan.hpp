#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace runnel::detail::io {

/// How many bytes come before the first that is either of two, or all of them if none is. It tests
/// eight at a time, so that fields of uneven length cost few wrong guesses of a branch.
[[nodiscard]] inline std::size_t length_before(std::string_view text, char one, char other) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t ones = 0x0101010101010101;
  std::size_t length = 0;
  for (std::uint64_t word = 0; length + sizeof word <= text.size(); length += sizeof word) {
    std::memcpy(&word, text.data() + length, sizeof word);
    const auto mark = [&](char letter) {
      const std::uint64_t difference = word ^ (ones * static_cast<unsigned char>(letter));
      return (difference - ones) & ~difference & (ones << 7U);
    };
    if (const std::uint64_t marks = mark(one) | mark(other); marks != 0) {
      return length + std::countr_zero(marks) / 8;
    }
  }
  while (length < text.size() && text[length] != one && text[length] != other) ++length;
  return length;
}

}  // namespace runnel::detail::io
