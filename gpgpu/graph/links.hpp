// A graph as its orders see it: which vertices are joined, in either direction and at any weight.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runnel/graph.hpp"

namespace runnel::detail::apsp {

using Vertices = std::vector<std::int32_t>;

/// Compressed rows, with no loops and no link twice.
struct Links {
  Vertices starts{0};
  Vertices ends;

  [[nodiscard]] std::int32_t vertex_count() const {
    return static_cast<std::int32_t>(starts.size()) - 1;
  }
  [[nodiscard]] std::span<const std::int32_t> of(std::int32_t vertex) const {
    return {ends.data() + starts[vertex], ends.data() + starts[vertex + 1]};
  }
  [[nodiscard]] std::int32_t degree(std::int32_t vertex) const {
    return starts[vertex + 1] - starts[vertex];
  }
  void end_row() { starts.push_back(static_cast<std::int32_t>(ends.size())); }
};

/// Throws UnsupportedError from 2³⁰ arcs up.
[[nodiscard]] Links links_of(const Graph& graph);

/// Those among some vertices, which are numbered as they are listed. `places` has -1 for every
/// vertex, and does again on return.
[[nodiscard]] Links links_among(const Links& links, std::span<const std::int32_t> vertices,
                                Vertices& places);

/// What breadth-first searches show of a graph, in the time that it takes to read it.
struct Outline {
  std::int32_t depth = 0;  ///< The most levels that one has.
  std::int32_t width = 0;  ///< The most junctions in a level, which separates the graph.
};
[[nodiscard]] Outline outline_of(const Links& links);

}  // namespace runnel::detail::apsp
