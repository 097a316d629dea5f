// The words that the language knows.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "io/bytes/text.hpp"

namespace runnel::detail::stream {

[[nodiscard]] bool is_keyword(std::string_view word);
[[nodiscard]] bool is_builtin_type(std::string_view word);
[[nodiscard]] bool is_builtin_function(std::string_view word);
[[nodiscard]] bool is_atomic_function(std::string_view word);
/// Whether it tells a thread where it is, as index() does.
[[nodiscard]] bool is_position_function(std::string_view word);

/// A function of GLSL 4.00. The user's own function of the same name hides it.
struct LaterFunction {
  std::string_view name;
  /// A letter for each. F, I and U are a float, an int and a uint, or vectors of one size, and G is
  /// I or U throughout. `i` is one int, and `o` an out parameter of the first parameter's type.
  std::string_view parameters;
  char result;  ///< `=` for the first parameter's type, `I`, or `v` for void.
};
/// Null if there is none of that name.
[[nodiscard]] const LaterFunction* find_later_function(std::string_view word);

/// Whether GLSL, CUDA C++ or the code around a kernel has a use of its own for the word.
[[nodiscard]] bool is_reserved_by_compilers(std::string_view word);

using io::is_digit;
[[nodiscard]] bool is_word_character(char character);

/// The components that a member such as "zyx" picks; none if it is not a swizzle.
[[nodiscard]] std::vector<int> swizzle_components(std::string_view member);

/// The bits of a decimal, octal or hexadecimal literal, if it is well formed and fits.
[[nodiscard]] std::optional<std::uint32_t> integer_value(std::string_view literal);

}  // namespace runnel::detail::stream
