// Writes a checked outline as GLSL or as CUDA C++.
#pragma once

#include "stream/language/kernel_file.hpp"
#include "stream/language/outline.hpp"

namespace runnel::detail::stream {

[[nodiscard]] Translation translate_kernel(const Outline& outline, const Function& kernel,
                                           Dialect dialect);

}  // namespace runnel::detail::stream
