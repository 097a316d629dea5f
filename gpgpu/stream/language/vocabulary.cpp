#include "stream/language/vocabulary.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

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

constexpr std::string_view atomic_functions =
    " atomicAdd atomicMin atomicMax atomicAnd atomicOr atomicXor atomicExchange atomicCompSwap ";

constexpr std::array<LaterFunction, 11> later_functions{{{"fma", "FFF", '='},
                                                         {"bitCount", "G", 'I'},
                                                         {"findLSB", "G", 'I'},
                                                         {"findMSB", "G", 'I'},
                                                         {"bitfieldReverse", "G", '='},
                                                         {"bitfieldExtract", "Gii", '='},
                                                         {"bitfieldInsert", "GGii", '='},
                                                         {"uaddCarry", "UUo", '='},
                                                         {"usubBorrow", "UUo", '='},
                                                         {"umulExtended", "UUoo", 'v'},
                                                         {"imulExtended", "IIoo", 'v'}}};

constexpr std::string_view compilers_words =
    // GLSL's
    " active asm attribute buffer cast centroid class coherent common double enum extern external"
    " filter fixed flat goto half highp inline input interface invariant layout long lowp mediump"
    " namespace noinline noperspective output packed partition patch precise precision public"
    " readonly resource restrict row_major sample shared short sizeof smooth static subroutine"
    " superp template this typedef union unsigned using varying volatile writeonly"
    " frexp ldexp noise1 noise2 noise3 noise4 texture fwidth"
    // C++'s and CUDA's
    " alignas alignof and and_eq auto bitand bitor catch char compl concept consteval constexpr"
    " constinit decltype delete explicit export friend mutable new noexcept not not_eq nullptr"
    " operator or or_eq private protected register requires signed throw try typeid typename"
    " virtual xor xor_eq assert errno linux unix stdin stdout stderr blockDim blockIdx gridDim"
    " threadIdx warpSize glsl EOF FLT_EPSILON FLT_MAX FLT_MIN INFINITY INT_MAX INT_MIN M_E M_PI NAN"
    " NULL RAND_MAX UINT_MAX"
    // What the code around a kernel calls
    " main barrier groupMemoryBarrier min max equal roundEven texelFetch floatBitsToUint"
    " uintBitsToFloat ";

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

bool is_atomic_function(std::string_view word) {
  return lists(atomic_functions, word);
}

bool is_position_function(std::string_view word) {
  return lists(" index extent local_index group_index step_index ", word);
}

const LaterFunction* find_later_function(std::string_view word) {
  const auto* const found = std::ranges::find(later_functions, word, &LaterFunction::name);
  return found == later_functions.end() ? nullptr : found;
}

bool is_reserved_by_compilers(std::string_view word) {
  const auto begins_a_type = [&](std::string_view start) {
    return word.size() > start.size() && word.starts_with(start) && is_digit(word[start.size()]);
  };
  return lists(compilers_words, word) || is_atomic_function(word) ||
         find_later_function(word) != nullptr ||
         std::ranges::any_of(std::array{"dvec", "dmat", "mat", "image", "sampler"}, begins_a_type);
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

}  // namespace runnel::detail::stream
