// What a function comes to once a compiler has put a copy of each helper in place of its call.
#pragma once

#include "stream/language/syntax.hpp"

namespace runnel::detail::stream {

/// Refuses recursion, and a function that would be too long.
void check_calls(const Module& module);

}  // namespace runnel::detail::stream
