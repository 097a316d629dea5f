// The types that streams can hold: float, std::int32_t and std::uint32_t, GLM's vectors of them,
// glm::mat4, and plain structs of any of these.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

namespace runnel {
namespace detail {

/// 'f', 'i' or 'u' for a built-in type made of such 32-bit words, and 0 for any other type.
template <typename T>
inline constexpr char word_kind = 0;
template <>
inline constexpr char word_kind<float> = 'f';
template <>
inline constexpr char word_kind<std::int32_t> = 'i';
template <>
inline constexpr char word_kind<std::uint32_t> = 'u';
template <glm::length_t Length, typename T>
inline constexpr char word_kind<glm::vec<Length, T, glm::packed_highp>> = word_kind<T>;
template <>
inline constexpr char word_kind<glm::mat<4, 4, float, glm::packed_highp>> = 'f';

/// Finds the members of a struct by standing in for their initialisers: it converts to any built-in
/// type, and notes which one was asked for.
struct MemberProbe {
  std::string* layout;

  template <typename T>
    requires(word_kind<T> != 0)
  operator T() const {  // NOLINT(google-explicit-constructor)
    layout->append(sizeof(T) / 4, word_kind<T>);
    return T{};
  }
};

// Braces are left out on purpose, so that the probes reach into nested structs.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
/// Initialises a T from as many probes as it will take.
template <typename T, typename... Probes>
void probe_members(MemberProbe probe, Probes... probes) {
  if constexpr (requires { T{probes..., probe}; }) {
    probe_members<T>(probe, probes..., probe);
  } else {
    [[maybe_unused]] const T probed{probes...};
  }
}
#pragma GCC diagnostic pop

/// A letter for each word of T, such as "ffffi" for a vec4 and an int. Types with the same layout
/// are the same to a kernel. It falls short of the size of a struct that holds anything else.
template <typename T>
[[nodiscard]] std::string layout_of() {
  std::string layout;
  if constexpr (word_kind<T> != 0) {
    layout.assign(sizeof(T) / 4, word_kind<T>);
  } else {
    probe_members<T>(MemberProbe{&layout});
  }
  return layout;
}

}  // namespace detail

template <typename T>
concept StreamElement =
    detail::word_kind<T> != 0 || (std::is_class_v<T> && std::is_aggregate_v<T> &&
                                  std::is_trivially_copyable_v<T> && alignof(T) == 4);

}  // namespace runnel
