#include "paths/numbers/reduced_graph.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <utility>

#include "core/parallel.hpp"
#include "graph/graph_data.hpp"
#include "paths/numbers/lane_rows.hpp"
#include "paths/numbers/potentials.hpp"
#include "paths/numbers/search_tree.hpp"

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

void ReducedGraph::drop_narrow_lanes(std::vector<ElementType>& types, int threads) const {
  const std::int64_t n = graph_.vertex_count();
  const std::int64_t arcs = graph_.data().weights.count;
  if (types.size() == 1 || arcs == 0) return;
  // A search of a dense graph takes as long as a GPU's whole solve. Its paths are few edges long,
  // but that is a guess, and so never rules out i32: a back end may have nothing wider.
  const bool is_dense = arcs > n * n / 16 && n > 128;
  const double far =
      is_dense ? heaviest_edge() * (arcs == n * (n - 1) ? 1 : 2) : far_distance(threads);
  if (far >= cap_of(ElementType::u16)) std::erase(types, ElementType::u16);
  if (far >= cap_of(ElementType::i32) && !is_dense) std::erase(types, ElementType::i32);
}

double ReducedGraph::far_distance(int threads) const {
  const std::int64_t n = graph_.vertex_count();
  // The farthest vertex from anywhere is near the rim, and the farthest from there is about a
  // diameter away. Several starts guard against one that lies in a small component.
  constexpr std::int64_t starts = 3;
  std::array<double, starts> farthest{};
  parallel_for(n < 1024 ? 1 : threads, starts, 1, [&](std::int64_t start, std::int64_t /*last*/) {
    std::int64_t source = (2 * start + 1) * n / (2 * starts);
    for (int sweep = 0; sweep < 2; ++sweep) {
      auto cost = search(graph_, source, SearchTree::no_parent, [&](const Edge& edge) {
                    return reduce(edge.source, edge.target, edge.weight);
                  }).cost;
      std::ranges::replace(cost, infinity, -1.0);
      source = std::ranges::max_element(cost) - cost.begin();
      farthest.at(start) = std::max(farthest.at(start), cost[source]);
    }
  });
  return std::ranges::max(farthest);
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
  visit_type(matrix.type(), [&]<typename T>(T) {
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

/// The known distances are all that there are if reaching is transitive: each edge's source reaches
/// whatever its target does. Rows become sets of bits, and since the vertices of a strongly
/// connected component have the same set, each source compares few distinct ones.
bool ReducedGraph::outgrows_cap(const LaneMatrix& distances, const Monitor& monitor) const {
  const std::int64_t n = graph_.vertex_count();
  using Bits = std::vector<std::uint64_t>;
  std::map<Bits, std::int64_t> set_numbers;
  std::vector<std::map<Bits, std::int64_t>::const_iterator> set_of(n);
  std::mutex mutex;
  visit_type(distances.type(), [&]<typename T>(T) {
    distances.for_rows(monitor, [&](std::int64_t first, std::int64_t last) {
      for (std::int64_t i = first; i < last; ++i) {
        const T* row = distances.row<T>(i);
        Bits reached(ceil_div(n, 64));
        for (std::int64_t j = 0; j < n; ++j)
          reached[j / 64] |= std::uint64_t{row[j] < cap<T>} << (j % 64);
        const std::scoped_lock lock(mutex);
        set_of[i] = set_numbers.try_emplace(std::move(reached), std::ssize(set_numbers)).first;
      }
    });
  });

  std::atomic<bool> outgrows = false;
  distances.for_rows(monitor, [&](std::int64_t first, std::int64_t last) {
    std::vector<std::int64_t> compared_with(set_numbers.size(), -1);
    for (std::int64_t source = first; source < last && !outgrows; ++source) {
      const auto& [reached, source_set] = *set_of[source];
      for (const Edge& edge : graph_.edges_from(source)) {
        const auto& [beyond, target_set] = *set_of[edge.target];
        if (std::exchange(compared_with[target_set], source_set) == source_set) continue;
        std::uint64_t missed = 0;
        for (std::size_t word = 0; word < reached.size(); ++word)
          missed |= beyond[word] & ~reached[word];
        if (missed != 0) outgrows = true;
      }
    }
  });
  return outgrows;
}

Shift ReducedGraph::shift() const {
  Shift shift{potential_, potential_};
  std::ranges::transform(potential_, shift.rows.begin(), std::negate());
  return shift;
}

}  // namespace runnel::detail::apsp
