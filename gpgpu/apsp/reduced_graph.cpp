#include "apsp/reduced_graph.hpp"

#include <algorithm>
#include <atomic>
#include <functional>

#include "apsp/graph_data.hpp"
#include "apsp/lane_rows.hpp"
#include "apsp/potentials.hpp"
#include "apsp/search.hpp"
#include "core/progress.hpp"

namespace runnel::detail::apsp {

ReducedGraph::ReducedGraph(const Graph& graph, const Monitor& monitor)
    : graph_(graph), potential_(find_potentials(graph, monitor)) {
  if (!potential_.empty()) spread_ = -std::ranges::min(potential_);
}

double ReducedGraph::reduce(std::int64_t source, std::int64_t target, double weight) const {
  if (potential_.empty()) return weight;
  return std::max(0.0, weight + (potential_[source] - potential_[target]));
}

double ReducedGraph::heaviest_edge() const {
  return std::max(0.0, graph_.data().weights.highest + spread_);
}

double ReducedGraph::likely_diameter() const {
  const GraphData& data = graph_.data();
  const std::int64_t n = data.vertex_count;
  const std::int64_t arcs = data.weights.count;
  if (arcs == 0) return 0;
  // A search of a dense graph takes as long as a GPU's whole solve. Its paths are few edges long.
  if (arcs > n * n / 16 && n > 128) return heaviest_edge() * (arcs == n * (n - 1) ? 1 : 2);

  // The farthest vertex from anywhere is near the rim, and the farthest from there is about a
  // diameter away. Several starts guard against one that lies in a small component.
  constexpr std::int64_t starts = 3;
  double diameter = 0;
  for (std::int64_t start = 0; start < starts; ++start) {
    std::int64_t source = (2 * start + 1) * n / (2 * starts);
    for (int sweep = 0; sweep < 2; ++sweep) {
      auto cost = search(graph_, source, SearchTree::no_parent, [&](const Edge& edge) {
                    return reduce(edge.source, edge.target, edge.weight);
                  }).cost;
      std::ranges::replace(cost, infinity, -1.0);
      source = std::ranges::max_element(cost) - cost.begin();
      diameter = std::max(diameter, cost[source]);
    }
  }
  return diameter;
}

void ReducedGraph::fill(LaneMatrix& matrix, const Monitor& monitor) const {
  const GraphData& data = graph_.data();
  if (data.matrix) {
    const auto read_row = [&](std::int64_t source, std::span<double> row) {
      data.matrix->read_row(source, row);
      for (std::int64_t target = 0; !potential_.empty() && target < std::ssize(row); ++target) {
        row[target] = reduce(source, target, row[target]);
      }
      row[source] = 0;
    };
    matrix.assign(read_row, monitor);
    if (!data.directed) matrix.make_symmetric(monitor);
    return;
  }
  visit_lane(matrix.lane(), [&]<typename T>(T) {
    matrix.for_rows(monitor, [&](std::int64_t first, std::int64_t last) {
      for (std::int64_t source = first; source < last; ++source) {
        T* row = matrix.row<T>(source);
        std::fill_n(row, data.vertex_count, cap<T>);
        for (const Edge& arc : data.arcs_from(source)) {
          row[arc.target] = to_lane<T>(reduce(source, arc.target, arc.weight));
        }
        row[source] = 0;
      }
    });
  });
}

bool ReducedGraph::outgrows_cap(const LaneMatrix& distances, const Monitor& monitor) const {
  const std::int64_t n = graph_.vertex_count();
  std::atomic<bool> outgrows = false;
  visit_lane(distances.lane(), [&]<typename T>(T) {
    distances.for_rows(monitor, [&](std::int64_t first, std::int64_t last) {
      for (std::int64_t middle = 0; middle < n && !outgrows; ++middle) {
        throw_if_stopped(monitor);
        const std::vector<Edge> edges = graph_.edges_from(middle);
        for (std::int64_t source = first; source < last; ++source) {
          const T* row = distances.row<T>(source);
          const auto is_capped = [&](const Edge& edge) { return row[edge.target] >= cap<T>; };
          if (row[middle] < cap<T> && std::ranges::any_of(edges, is_capped)) outgrows = true;
        }
      }
    });
  });
  return outgrows;
}

Shift ReducedGraph::shift() const {
  Shift shift{potential_, potential_};
  std::ranges::transform(potential_, shift.rows.begin(), std::negate());
  return shift;
}

}  // namespace runnel::detail::apsp
