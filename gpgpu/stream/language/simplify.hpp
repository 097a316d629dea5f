// Rewrites what GLSL 3.30, GLSL 4.30 and C++ read differently into what they read alike.
#pragma once

#include "stream/language/outline.hpp"
#include "stream/language/token.hpp"

namespace runnel::detail::stream {

/// `a ^^ b` becomes `(a) != (b)`, and `float[](a, b)` becomes `float[2](a, b)`.
[[nodiscard]] Tokens simplify_expressions(Tokens tokens);

/// In the bodies of functions, `float a[2], b;` becomes `float[2] a; float b;`. A `const` whose
/// value is known only at run time, which GLSL 3.30 forbids, becomes a variable.
void simplify_declarations(Outline& outline);

}  // namespace runnel::detail::stream
