#include "gui/playback/replay.hpp"

#include <algorithm>
#include <utility>

#include "core/progress.hpp"
#include "gui/distances/skeleton.hpp"

namespace runnel::gui {
namespace {

using Vertices = std::vector<std::int32_t>;

/// The first `count` vertices of a breadth-first walk that ignores directions. It stays in the
/// largest component, unless every vertex is wanted.
Vertices walk_outwards(const Graph& graph, std::int64_t count, const Monitor& monitor) {
  const Skeleton skeleton = skeleton_of(graph, monitor);
  std::vector<Vertices> neighbours(graph.vertex_count());
  for (const Edge& link : skeleton.links) {
    neighbours[link.source].push_back(link.target);
    neighbours[link.target].push_back(link.source);
  }

  Vertices walk;
  std::vector<bool> seen(graph.vertex_count());
  const auto visit = [&](std::int32_t vertex) {
    if (seen[vertex] || std::ssize(walk) == count) return;
    seen[vertex] = true;
    walk.push_back(vertex);
  };
  std::size_t next = 0;
  for (const auto& component : skeleton.components) {
    visit(static_cast<std::int32_t>(component[component.size() / 2]));
    while (next < walk.size()) std::ranges::for_each(neighbours[walk[next++]], visit);
    if (count < graph.vertex_count()) break;
  }
  return walk;
}

/// These vertices in this order, with their labels and the edges among them.
Graph subgraph(const Graph& graph, const Vertices& vertices, const Monitor& monitor) {
  constexpr std::int32_t left_out = -1;
  Vertices place_of(graph.vertex_count(), left_out);
  GraphOptions options{.directed = graph.directed()};
  for (const std::int32_t vertex : vertices) {
    place_of[vertex] = static_cast<std::int32_t>(options.labels.size());
    options.labels.push_back(graph.label(vertex));
  }
  std::vector<Edge> edges;
  for (const std::int32_t vertex : vertices) {
    detail::throw_if_stopped(monitor);
    for (const Edge& edge : graph.edges_from(vertex)) {
      if (place_of[edge.target] == left_out) continue;
      edges.push_back({place_of[vertex], place_of[edge.target], edge.weight});
    }
  }
  return {std::ssize(vertices), std::move(edges), std::move(options)};
}

Graph part_of(const Graph& graph, std::int64_t count, PivotOrder order, const Monitor& monitor) {
  if (count == graph.vertex_count() && order == PivotOrder::file) return graph;
  Vertices vertices = walk_outwards(graph, count, monitor);
  if (order == PivotOrder::file) std::ranges::sort(vertices);
  return subgraph(graph, vertices, monitor);
}

}  // namespace

std::vector<RoundTotal> Replay::round_totals() const {
  std::vector<RoundTotal> totals(rounds());
  for (std::size_t number = 1; number < frames().size(); ++number) {
    const detail::apsp::Frame& frame = frames()[number];
    RoundTotal& total = totals[frame.round - 1];
    total = {number, total.changed + frame.changed, total.connected + frame.connected,
             frame.reachable};
  }
  return totals;
}

std::int64_t most_vertices_for(const std::string& variant) {
  return variant == "per-pivot" ? most_per_pivot_vertices : most_replay_vertices;
}

Replay make_replay(Context& context, const Graph& graph, const ReplayRequest& request) {
  const JobOptions& job = request.recording.job;
  const std::int64_t asked =
      std::min({request.vertices, graph.vertex_count(), most_replay_vertices});
  std::int64_t count = std::min(asked, most_vertices_for(job.variant));
  ReplayLimit limit = count < asked ? ReplayLimit::per_pivot : ReplayLimit::request;
  if (count == graph.vertex_count()) limit = ReplayLimit::whole_graph;

  while (true) {
    const Graph part = part_of(graph, count, request.order, job.monitor);
    if (part.vertex_count() < count) limit = ReplayLimit::largest_component;
    try {
      return {part, graph.vertex_count(), limit, record_solve(context, part, request.recording),
              !graph.terminals().empty()};
    } catch (const detail::apsp::RecordingTooLarge&) {
      count = part.vertex_count() / 2;
      limit = ReplayLimit::memory;
      if (count == 0) throw;
    }
  }
}

}  // namespace runnel::gui
