// What the runtime needs to know of kernels and reduce functions: their parameters, word by word.
#pragma once

#include <vector>

#include "stream/language/kernel_file.hpp"
#include "stream/language/syntax.hpp"

namespace runnel::detail::stream {

/// Throws Refusal for a signature that the runtime could not call.
[[nodiscard]] std::vector<EntryPoint> describe_entry_points(const Module& module);

}  // namespace runnel::detail::stream
