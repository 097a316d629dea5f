// Refuses code that only some back ends would take, or that they would read differently. Errors
// that every compiler finds, such as an undeclared variable, are left to the compilers.
#pragma once

#include "stream/language/outline.hpp"

namespace runnel::detail::stream {

/// Throws Refusal. The outline's declarations must have been simplified.
void check_code(const Outline& outline);

}  // namespace runnel::detail::stream
