#include "graph/links.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/host_memory.hpp"
#include "graph/graph_data.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::apsp {

Links links_of(const Graph& graph) {
  const GraphData& data = graph.data();
  if (data.weights.count >= std::int64_t{1} << 30) {
    throw UnsupportedError("the sparse method takes fewer than 2^30 arcs", {{"method", "dense"}});
  }
  // Enough for the coarser graphs of a dissection too.
  require_host_memory("ordering the graph", 100.0 * data.vertex_count + 48.0 * data.weights.count);
  const std::vector<Edge> of_matrix = data.matrix ? arcs_of(graph) : std::vector<Edge>();
  const std::span<const Edge> arcs = data.matrix ? of_matrix : data.arcs;

  // Each row's cursor is kept one place up, so that it ends as the start of the next row.
  Vertices starts(data.vertex_count + 2);
  for (const Edge& arc : arcs) {
    ++starts[arc.source + 2];
    if (data.directed) ++starts[arc.target + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Vertices ends(starts.back());
  for (const Edge& arc : arcs) {
    ends[starts[arc.source + 1]++] = arc.target;
    if (data.directed) ends[starts[arc.target + 1]++] = arc.source;
  }
  Links links;
  links.ends.reserve(ends.size());
  Vertices last_row(data.vertex_count, -1);
  for (std::int32_t vertex = 0; vertex < data.vertex_count; ++vertex) {
    last_row[vertex] = vertex;
    for (std::int32_t i = starts[vertex]; i < starts[vertex + 1]; ++i) {
      if (std::exchange(last_row[ends[i]], vertex) != vertex) links.ends.push_back(ends[i]);
    }
    links.end_row();
  }
  return links;
}

Links links_among(const Links& links, std::span<const std::int32_t> vertices, Vertices& places) {
  std::size_t most = 0;
  for (std::int32_t place = 0; const std::int32_t vertex : vertices) {
    places[vertex] = place++;
    most += links.degree(vertex);
  }
  Links among;
  among.starts.reserve(vertices.size() + 1);
  among.ends.reserve(most);
  for (const std::int32_t vertex : vertices) {
    for (const std::int32_t other : links.of(vertex)) {
      if (places[other] >= 0) among.ends.push_back(places[other]);
    }
    among.end_row();
  }
  for (const std::int32_t vertex : vertices) places[vertex] = -1;
  return among;
}

Outline outline_of(const Links& links) {
  std::vector<std::uint8_t> seen(links.vertex_count());
  Vertices queue;
  queue.reserve(seen.size());
  Outline outline;
  for (std::int32_t start = 0; start < links.vertex_count(); ++start) {
    if (std::exchange(seen[start], 1) != 0) continue;
    queue.assign(1, start);
    for (std::int32_t next = 0, depth = 1; next < std::ssize(queue); ++depth) {
      std::int32_t junctions = 0;
      for (const auto level_end = std::ssize(queue); next < level_end; ++next) {
        if (links.degree(queue[next]) > 2) ++junctions;
        for (const std::int32_t other : links.of(queue[next])) {
          if (std::exchange(seen[other], 1) == 0) queue.push_back(other);
        }
      }
      outline = {std::max(outline.depth, depth), std::max(outline.width, junctions)};
    }
  }
  return outline;
}

}  // namespace runnel::detail::apsp
