// How many groups of how many threads run a user's own shader or CUDA kernel.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "runnel/kernel_program.hpp"
#include "stream/stream_kernels.hpp"

namespace runnel::detail::stream {

using SizeNamed = std::function<std::optional<std::int64_t>(const std::string&)>;

/// With no arguments yet. The job's own groups come first, then those that a comment in the source
/// states, and then enough for a thread an element of the job's shape.
[[nodiscard]] Launch plan_launch(const KernelProgram& program, const OwnProgram& own,
                                 const KernelJob& job, const StreamLimits& limits,
                                 const SizeNamed& size_named);

/// Throws UnsupportedError, with both figures.
[[noreturn]] void refuse_launch(const KernelProgram& program, std::string_view what,
                                std::int64_t has, std::int64_t most);

}  // namespace runnel::detail::stream
