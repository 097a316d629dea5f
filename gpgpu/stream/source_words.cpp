#include "stream/source_words.hpp"

#include <algorithm>

#include "stream/language/vocabulary.hpp"

namespace runnel::detail::stream {
namespace {

/// The length up to the first of these characters that no backslash escapes.
std::size_t length_until(std::string_view text, std::string_view ends) {
  std::size_t length = 1;
  while (length < text.size() && ends.find(text[length]) == std::string_view::npos) {
    length += text.substr(length).starts_with("\\\r\n") ? 3 : text[length] == '\\' ? 2 : 1;
  }
  return std::min(length, text.size());
}

}  // namespace

SourceWords source_words(std::string_view text) {
  SourceWords words;
  while (!text.empty()) {
    const char first = text.front();
    std::size_t length = 1;
    if (text.starts_with("/*")) {
      length = std::min(text.find("*/", 2), text.size() - 2) + 2;
    } else if (first == '#' || text.starts_with("//")) {
      length = length_until(text, "\n");
    } else if (first == '"' || first == '\'') {
      length = std::min(length_until(text, first == '"' ? "\"\n" : "'\n") + 1, text.size());
    } else if (is_word_character(first)) {
      // A number may have quotes between its digits.
      const auto is_inside = [&](char next) {
        return is_word_character(next) || (next == '\'' && is_digit(first));
      };
      length = std::ranges::find_if_not(text, is_inside) - text.begin();
    }
    if (first > ' ' && (first != '/' || length == 1)) words.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return words;
}

bool has_word(std::span<const std::string_view> words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

bool reads_y(std::span<const std::string_view> words, std::string_view vector) {
  for (std::size_t i = 0; i + 2 < words.size(); ++i) {
    if (words[i] == vector && words[i + 1] == "." &&
        words[i + 2].find('y') != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

}  // namespace runnel::detail::stream
