#include "io/bytes/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstddef>

#include "core/unicode.hpp"

namespace runnel::detail::io {

std::size_t printable_length(std::string_view text) {
  const auto [code, bytes] = first_character(text);
  const bool is_control = (code < ' ' && code != '\t') || (code >= 0x7F && code < 0xA0);
  return is_control ? 0 : bytes;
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
