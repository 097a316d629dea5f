// Cuts a pass into launches that each fit the device.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "stream/operand.hpp"
#include "stream/pass.hpp"

namespace runnel::detail::stream {

/// How many panels a gather array spans.
[[nodiscard]] int panels_spanned(const Operand& gather);

/// Calls `run` for boxes that together cover the domain, which is not empty. In each, every input
/// and output lies in one panel, and there are at most `most_elements`.
void for_each_launch(const EntryPoint& kernel, const PassPlan& plan,
                     std::span<const Operand> operands, const Extents& domain,
                     std::int64_t most_elements, const std::function<void(const Launch&)>& run);

}  // namespace runnel::detail::stream
