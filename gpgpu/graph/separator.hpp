// Few vertices whose removal parts a graph into two of similar size.
#pragma once

#include <cstdint>
#include <vector>

#include "graph/links.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {

/// 0 and 1 are the halves, which no link joins.
using Sides = std::vector<std::uint8_t>;
inline constexpr std::uint8_t separator_side = 2;

/// One graph always gives one answer. A half is empty where none is found, as in a clique.
[[nodiscard]] Sides separate(const Links& links, const Monitor& monitor);

}  // namespace runnel::detail::apsp
