// The words of a user's own shader or CUDA source, for the little that its compiler cannot tell us.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace runnel::detail::stream {

using SourceWords = std::vector<std::string_view>;

/// Views of the text: each name, number, quoted literal and preprocessor line, and each other
/// character that is not blank or in a comment.
[[nodiscard]] SourceWords source_words(std::string_view text);

[[nodiscard]] bool has_word(std::span<const std::string_view> words, std::string_view word);
/// Whether `vector.y` is among them, or a swizzle with y in it.
[[nodiscard]] bool reads_y(std::span<const std::string_view> words, std::string_view vector);

}  // namespace runnel::detail::stream
