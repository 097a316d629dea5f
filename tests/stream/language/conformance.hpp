// Kernels that use the whole language, and what they should give.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <glm/vec4.hpp>

namespace runnel::conformance {

struct Case {
  std::string code;  ///< Sets `result`. `one` is 1.0, but no compiler knows it.
  glm::vec4 expected;
};

/// Those of builtin_cases.hpp, with GLM's values.
[[nodiscard]] std::vector<Case> builtin_cases();
[[nodiscard]] std::vector<Case> construct_cases();

/// Has the kernels `builtins` and `constructs`, both (uniform float one, out vec4 result), whose
/// element i is the value of case i. `deep` is `constructs` after more early returns than llvmpipe
/// can nest.
[[nodiscard]] std::string text();

void expect_results(std::span<const Case> cases, std::span<const glm::vec4> results);

/// A text that only a compiler can fault. Its kernel is (in float table[], out float result).
struct Mistake {
  std::string text;
  int line = 0;
};

[[nodiscard]] std::vector<Mistake> mistakes();

/// Checks the message for a mistake in the file "mine.kernel".
void expect_message(const Mistake& mistake, const std::string& message);

}  // namespace runnel::conformance
