// GLSL and C++ leave compilers to choose the order of most operands. Ours go from left to right.
#pragma once

#include "stream/language/syntax.hpp"

namespace runnel::detail::stream {

/// Where the order could matter, spells it out with temporaries of the routine: `i++ * i` becomes
/// `(t0 = i++, t1 = i, t0 * t1)`. What is assigned to has no side effects left in its indices.
[[nodiscard]] const Expression* in_order(const Expression* expression, Module& module,
                                         Routine& routine);

}  // namespace runnel::detail::stream
