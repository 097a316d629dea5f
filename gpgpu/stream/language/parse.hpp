// From the declarations of a file to its tree.
#pragma once

#include "stream/language/outline.hpp"
#include "stream/language/syntax.hpp"

namespace runnel::detail::stream {

/// Fills an empty module. Throws Refusal.
void parse_module(const Outline& outline, Module& module);

}  // namespace runnel::detail::stream
