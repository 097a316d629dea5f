// Characters and words. Nothing here depends on the locale.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace runnel::detail::io {

[[nodiscard]] constexpr bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

[[nodiscard]] constexpr bool is_space(char letter) {
  return letter == ' ' || letter == '\t';
}

/// Without the spaces, tabs and no-break spaces at its ends.
[[nodiscard, gnu::flatten]] constexpr std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  while (!text.empty() && (is_space(text.front()) || text.starts_with(no_break_space))) {
    text.remove_prefix(is_space(text.front()) ? 1 : no_break_space.size());
  }
  while (!text.empty() && (is_space(text.back()) || text.ends_with(no_break_space))) {
    text.remove_suffix(is_space(text.back()) ? 1 : no_break_space.size());
  }
  return text;
}

/// Files that were joined end to end have a mark at the start of a later line too.
[[nodiscard]] constexpr std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  while (text.starts_with(mark.front()) && text.starts_with(mark)) text.remove_prefix(mark.size());
  return text;
}

[[nodiscard]] std::string lower_case(std::string_view text);

[[nodiscard]] bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);

/// The bytes of the printable character that starts `text`, or 0 if there is none.
[[nodiscard]] std::size_t printable_length(std::string_view text);

/// Whether it is UTF-8 with no control characters but tabs.
[[nodiscard]] bool is_printable(std::string_view text);

/// The text with all that a terminal could act on spelled out, but for the characters in `kept`:
/// "\x1b" for a control character of ASCII or a stray byte, and "\u009b" for the controls that JSON
/// lets stand, so that JSON keeps its meaning.
[[nodiscard]] std::string escape_controls(std::string_view text, std::string_view kept = {});

/// A piece of a file as it can be shown: short, and safe for a terminal.
[[nodiscard]] std::string abridge(std::string_view text);
/// The same in quotes, for a message.
[[nodiscard]] std::string excerpt(std::string_view text);

}  // namespace runnel::detail::io
