#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runnel/graph.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {

/// Which vertices are joined, in either direction and at any weight. It has no loops.
struct Links {
  std::vector<std::int32_t> starts{0};
  std::vector<std::int32_t> ends;

  [[nodiscard]] std::int32_t vertex_count() const {
    return static_cast<std::int32_t>(starts.size()) - 1;
  }
  [[nodiscard]] std::span<const std::int32_t> of(std::int32_t vertex) const {
    return std::span(ends).subspan(starts[vertex], starts[vertex + 1] - starts[vertex]);
  }
};

/// Throws UnsupportedError past 2³⁰ arcs, which METIS cannot count.
[[nodiscard]] Links links_of(std::int64_t vertex_count, std::span<const Edge> arcs);

/// The vertices in nested-dissection order: two halves that no link joins, each ordered in the same
/// way, and then the separator between them. Each half is a whole number of tiles.
[[nodiscard]] std::vector<std::int32_t> dissection_order(const Links& links, std::int64_t tile,
                                                         const Monitor& monitor);

}  // namespace runnel::detail::apsp
