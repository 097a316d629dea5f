#include "stream/language/vocabulary.hpp"

#include <charconv>

namespace runnel::detail::stream {
namespace {

// Each word of a list has a space on both sides.
constexpr std::string_view keywords =
    " break case const continue default do else false for if in inout out return struct switch"
    " true uniform while ";

constexpr std::string_view builtin_types =
    " void bool int uint float bvec2 bvec3 bvec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4"
    " vec2 vec3 vec4 mat2 mat3 mat4 ";

constexpr std::string_view builtin_functions =
    " radians degrees sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"
    " pow exp log exp2 log2 sqrt inversesqrt"
    " abs sign floor trunc round roundEven ceil fract mod modf min max clamp mix step smoothstep"
    " isnan isinf floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat"
    " length distance dot cross normalize faceforward reflect refract"
    " matrixCompMult outerProduct transpose determinant inverse"
    " lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual any all not ";

bool lists(std::string_view list, std::string_view word) {
  return list.find(std::string(" ").append(word).append(" ")) != std::string_view::npos;
}

}  // namespace

bool is_keyword(std::string_view word) {
  return lists(keywords, word);
}

bool is_builtin_type(std::string_view word) {
  return lists(builtin_types, word);
}

bool is_builtin_function(std::string_view word) {
  return lists(builtin_functions, word);
}

bool is_word_character(char character) {
  return is_digit(character) || character == '_' || (character >= 'a' && character <= 'z') ||
         (character >= 'A' && character <= 'Z');
}

std::vector<int> swizzle_components(std::string_view member) {
  std::vector<int> components;
  for (const std::string_view letters : {"xyzw", "rgba", "stpq"}) {
    if (member.size() > 4 || member.find_first_not_of(letters) != std::string_view::npos) continue;
    for (const char letter : member) components.push_back(static_cast<int>(letters.find(letter)));
  }
  return components;
}

std::optional<std::uint32_t> integer_value(std::string_view literal) {
  if (literal.ends_with('u') || literal.ends_with('U')) literal.remove_suffix(1);
  int base = literal.starts_with('0') ? 8 : 10;
  if (literal.starts_with("0x") || literal.starts_with("0X")) {
    base = 16;
    literal.remove_prefix(2);
  }
  std::uint32_t value = 0;
  const char* const end = literal.data() + literal.size();
  const auto [stop, error] = std::from_chars(literal.data(), end, value, base);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

std::string translated_name(std::string_view name) {
  return std::string(user_prefix).append(name);
}

std::string translated_member(std::string_view member) {
  return swizzle_components(member).empty() ? translated_name(member) : std::string(member);
}

}  // namespace runnel::detail::stream
