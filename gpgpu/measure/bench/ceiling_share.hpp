#pragma once

#include <span>

#include "measure/bench/bench.hpp"

namespace runnel::detail::measure {

/// Finds the ceiling that bounds a result: of those that apply to its work, the one that allows the
/// least speed. Leaves the result alone if it was wrong, or that ceiling was not measured.
void set_ceiling_share(BenchResult& result, std::span<const Ceiling> ceilings);

}  // namespace runnel::detail::measure
