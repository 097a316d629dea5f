#include "io/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace runnel::detail::io {

std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return (lead >= ' ' && lead != 0x7F) || lead == '\t' ? 1 : 0;
  const std::size_t length = std::countl_one(lead);
  if (length < 2 || length > 4 || length > text.size()) return 0;

  char32_t code = lead & (0x7FU >> length);
  for (const char letter : text.substr(1, length - 1)) {
    const auto next = static_cast<unsigned char>(letter);
    if (std::countl_one(next) != 1) return 0;
    code = (code << 6U) | (next & 0x3FU);
  }
  const char32_t least = length == 2 ? 0xA0 : 1U << (5 * length - 4);
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least && code <= 0x10FFFF && !surrogate ? length : 0;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_printable(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string escape_controls(std::string_view text, std::string_view kept) {
  std::string shown;
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text.front());
    const auto next = static_cast<unsigned char>(text.size() > 1 ? text[1] : 0);
    std::size_t length = lead == '\t' ? 0 : printable_length(text);
    if (kept.find(text.front()) != std::string_view::npos) length = 1;
    if (length > 0) {
      shown += text.substr(0, length);
    } else if (lead == 0xC2 && std::countl_one(next) == 1) {
      shown += fmt::format("\\u{:04x}", next);
      length = 2;
    } else {
      shown += lead == 0x7F ? "\\u007f" : fmt::format("\\x{:02x}", lead);
      length = 1;
    }
    text.remove_prefix(length);
  }
  return shown;
}

std::string abridge(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown;
  while (!text.empty() && shown.size() < longest) {
    const std::size_t length = printable_length(text);
    if (length == 0) shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    shown += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text.empty() ? shown : shown + "...";
}

std::string excerpt(std::string_view text) {
  return fmt::format("\"{}\"", abridge(text));
}

}  // namespace runnel::detail::io
