// The words that the language knows, and how the user's own are kept apart from everyone else's.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes/text.hpp"

namespace runnel::detail::stream {

[[nodiscard]] bool is_keyword(std::string_view word);
[[nodiscard]] bool is_builtin_type(std::string_view word);
[[nodiscard]] bool is_builtin_function(std::string_view word);

using io::is_digit;
[[nodiscard]] bool is_word_character(char character);

/// The components that a member such as "zyx" picks; none if it is not a swizzle.
[[nodiscard]] std::vector<int> swizzle_components(std::string_view member);

/// The bits of a decimal, octal or hexadecimal literal, if it is well formed and fits.
[[nodiscard]] std::optional<std::uint32_t> integer_value(std::string_view literal);

/// Begins each of the user's names in translated text. It has no underscore, since the name may
/// begin with one, and both GLSL and C++ reserve two in a row.
inline constexpr std::string_view user_prefix = "usr";

[[nodiscard]] std::string translated_name(std::string_view name);
/// Members such as `x` keep their names: only types could tell a struct's from a vector's.
[[nodiscard]] std::string translated_member(std::string_view member);

}  // namespace runnel::detail::stream
