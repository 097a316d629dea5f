#include <algorithm>
#include <utility>

#include "graph/graph_data.hpp"

namespace runnel::detail {

Graph split_terminals(const Graph& graph) {
  const GraphData& data = graph.data();
  if (data.terminals.empty()) return graph;
  std::vector<Edge> arcs = arcs_of(graph);
  for (Edge& arc : arcs) {
    // A negative loop crosses nothing, and is still a negative cycle.
    if (arc.source != arc.target)
      arc.target = static_cast<std::int32_t>(arrival_of(graph, arc.target));
  }

  // Only a negative cycle is ever named, and no sink lies on one.
  const std::int64_t count = data.vertex_count + std::ssize(data.terminals);
  GraphOptions options{.first_label = data.first_label};
  if (data.weights.lowest < 0 && !data.labels.empty()) {
    options.labels = data.labels;
    options.labels.resize(count);
  }
  return rearranged(graph, count, std::move(arcs), std::move(options));
}

std::int64_t arrival_of(const Graph& graph, std::int64_t vertex) {
  const std::vector<std::int64_t>& terminals = graph.terminals();
  const auto found = std::ranges::lower_bound(terminals, vertex);
  if (found == terminals.end() || *found != vertex) return vertex;
  return graph.vertex_count() + (found - terminals.begin());
}

}  // namespace runnel::detail
