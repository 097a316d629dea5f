// The order in which to eliminate a graph's vertices, so that few shortcuts are needed.
#pragma once

#include <optional>

#include "graph/links.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {

/// Nested dissection: parts that no link joins, each ordered in the same way, and then the
/// separator between them. It depends neither on the weights nor on the threads. It gives up as
/// soon as the separators alone make more than `most_triangles` triangles of shortcuts.
[[nodiscard]] std::optional<Vertices> dissection_order(const Links& links, double most_triangles,
                                                       int threads, const Monitor& monitor);

}  // namespace runnel::detail::apsp
