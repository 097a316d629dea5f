// The fixture of the stream tests, with their random data and their comparisons.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <ostream>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runnel/error.hpp"
#include "runnel/kernel.hpp"

namespace runnel::stream_tests {

struct Setting {
  Backend backend = Backend::cuda;
  /// Textures of 64 x 64 and buffers of 160 KiB, so that most streams here span several panels.
  /// A smaller buffer would not hold the least panel, 32 x 32, of Frame.
  bool small_panels = false;
};

/// Such as "gl_compute_small_panels".
std::ostream& operator<<(std::ostream& stream, const Setting& setting);

/// CUDA and the cpu have no panels, so they appear once.
inline auto every_setting() {
  return testing::Values(Setting{Backend::cuda}, Setting{Backend::gl_compute},
                         Setting{Backend::gl_compute, true}, Setting{Backend::gl_fragment},
                         Setting{Backend::gl_fragment, true}, Setting{Backend::cpu});
}

/// Seven words of all three kinds, so that no texel holds one member alone.
struct Particle {
  glm::vec3 position;
  std::int32_t charge;
  glm::uvec2 tags;
  float mass;
};

/// Thirty-nine words: ten textures, which is more than a fragment pass can write.
struct Frame {
  glm::mat4 pose;
  Particle particle;
  glm::mat4 motion;
};

inline const std::string struct_declarations = R"(
  struct Particle { vec3 position; int charge; uvec2 tags; float mass; };
  struct Frame { mat4 pose; Particle particle; mat4 motion; };
)";

/// The coordinates of the element at a place in row-major order.
[[nodiscard]] Extents position_of(std::int64_t place, const Extents& extents);
/// Where each element of a box lies in the row-major order of the whole.
[[nodiscard]] std::vector<std::int64_t> places_of(const Extents& first, const Extents& box,
                                                  const Extents& whole);

/// Integers must be equal, and floats within `tolerance`; at 0, their bits must be the same.
[[nodiscard]] testing::AssertionResult words_match(std::span<const std::byte> actual,
                                                   std::span<const std::byte> expected,
                                                   const std::string& layout, double tolerance);

template <typename T>
[[nodiscard]] testing::AssertionResult holds(const Stream<T>& stream,
                                             const std::vector<T>& expected, double tolerance = 0) {
  const std::vector<T> actual = stream.read();
  return words_match(std::as_bytes(std::span(actual)), std::as_bytes(std::span(expected)),
                     detail::layout_of<T>(), tolerance);
}

/// Passes if the action throws this kind of error, with all these parts in its message.
template <typename Kind = InputError>
[[nodiscard]] testing::AssertionResult refuses(const std::function<void()>& action,
                                               std::initializer_list<std::string_view> parts) {
  try {
    action();
  } catch (const Kind& error) {
    for (const std::string_view part : parts) {
      if (std::string_view(error.what()).find(part) != std::string_view::npos) continue;
      return testing::AssertionFailure() << "no \"" << part << "\" in: " << error.what();
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

[[nodiscard]] Context make_context(const Setting& setting);

/// Runs once in each setting, and is skipped where the back end is missing.
class OnStreams : public testing::TestWithParam<Setting> {
 protected:
  void SetUp() override;

  Context& context() { return context_; }

  /// Floats from -1 to 1, and integers of any bits. Each run of a test draws the same ones.
  template <typename T>
  std::vector<T> random(std::int64_t count) {
    std::vector<T> elements(count);
    randomise(std::as_writable_bytes(std::span(elements)), detail::layout_of<T>());
    return elements;
  }

  /// For outputs too, where an element that is left unwritten must not pass for a right one.
  template <typename T>
  Stream<T> random_stream(const Extents& extents) {
    return Stream<T>(context_, extents, random<T>(count_of(extents)));
  }

 private:
  void randomise(std::span<std::byte> elements, const std::string& layout);

  Context context_ = make_context(GetParam());
  std::mt19937 engine_;
};

}  // namespace runnel::stream_tests
