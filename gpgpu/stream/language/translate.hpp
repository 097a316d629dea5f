// Writes a module as GLSL or as CUDA C++.
#pragma once

#include "stream/language/flow_plan.hpp"
#include "stream/language/kernel_file.hpp"
#include "stream/language/syntax.hpp"

namespace runnel::detail::stream {

[[nodiscard]] Translation translate_kernel(const Module& module, const Routine& kernel,
                                           Dialect dialect, const FlowPlan& flow);

}  // namespace runnel::detail::stream
