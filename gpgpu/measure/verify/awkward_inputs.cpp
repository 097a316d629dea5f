#include "measure/verify/awkward_inputs.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

namespace runnel::detail::measure {
namespace {

constexpr double no_edge = std::numeric_limits<double>::infinity();

/// The standard's distributions differ between libraries, and a seed must repeat a failure
/// anywhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::int64_t below(std::int64_t limit) {
    return static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(limit));
  }
  double fraction() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }
  double within(const WeightRange& range) {
    const double span = range.max - range.min;
    if (range.fractional) return static_cast<float>(range.min + fraction() * span);
    return range.min + std::floor(fraction() * (span + 1));
  }

 private:
  std::mt19937_64 engine_;
};

std::vector<Edge> chain_edges(const GraphShape& shape, Dice& dice) {
  std::vector<std::int32_t> order(shape.vertices);
  std::iota(order.begin(), order.end(), 0);
  for (std::int64_t i = 1; i < shape.vertices; ++i) std::swap(order[i], order[dice.below(i + 1)]);

  const auto position = [&](std::int64_t i) {
    return std::floor(shape.chain_length * static_cast<double>(i) /
                      static_cast<double>(shape.vertices - 1));
  };
  std::vector<Edge> edges;
  for (std::int64_t i = 1; i < shape.vertices; ++i) {
    const double weight =
        shape.chain_length > 0 ? position(i) - position(i - 1) : dice.within(shape.weights);
    edges.push_back({order[i - 1], order[i], weight});
  }
  return edges;
}

/// At most one edge for each pair of vertices, or for each ordered pair if the graph is directed.
std::vector<Edge> random_edges(const GraphShape& shape, Dice& dice) {
  constexpr double edges_per_vertex = 3;
  const int parts = shape.layout == Layout::islands ? 3 : 1;
  const double chance = shape.layout == Layout::complete
                            ? 1
                            : edges_per_vertex * parts / (static_cast<double>(shape.vertices) + 2);
  std::vector<Edge> edges;
  for (std::int32_t source = 0; source < shape.vertices; ++source) {
    for (std::int32_t target = shape.symmetric ? source : 0; target < shape.vertices; ++target) {
      if (source != target && source % parts == target % parts && dice.fraction() < chance) {
        edges.push_back({source, target, dice.within(shape.weights)});
      }
    }
  }
  return edges;
}

/// The potentials cancel round any cycle, so no cycle's length changes.
void shift_by_potentials(std::vector<Edge>& edges, const GraphShape& shape, Dice& dice) {
  std::vector<double> potentials(shape.vertices);
  for (double& potential : potentials) potential = dice.within({0, shape.potential});
  for (Edge& edge : edges) edge.weight += potentials[edge.source] - potentials[edge.target];
}

}  // namespace

GraphInput awkward_graph(const GraphShape& shape, std::uint64_t seed) {
  Dice dice(seed);
  std::vector<Edge> edges =
      shape.layout == Layout::chain ? chain_edges(shape, dice) : random_edges(shape, dice);
  if (shape.potential > 0) shift_by_potentials(edges, shape, dice);

  const std::int64_t n = shape.vertices;
  std::vector<double> entries(n * n, no_edge);
  for (const Edge& edge : edges) {
    entries[edge.source * n + edge.target] = edge.weight;
    if (shape.symmetric) entries[edge.target * n + edge.source] = edge.weight;
  }
  const Matrix weights(n, n, std::move(entries));
  if (shape.layout == Layout::complete) return {Graph(weights), weights};
  return {Graph(n, std::move(edges), {.directed = !shape.symmetric}), weights};
}

Matrix awkward_matrix(std::int64_t rows, std::int64_t columns, const WeightRange& values,
                      double infinite_share, std::uint64_t seed) {
  Dice dice(seed);
  const bool has_empty_lines = infinite_share > 0 && rows > 1 && columns > 1;
  const std::int64_t empty_row = has_empty_lines ? dice.below(rows) : -1;
  const std::int64_t empty_column = has_empty_lines ? dice.below(columns) : -1;

  std::vector<double> entries;
  entries.reserve(rows * columns);
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t column = 0; column < columns; ++column) {
      const bool infinite =
          row == empty_row || column == empty_column || dice.fraction() < infinite_share;
      entries.push_back(infinite ? no_edge : dice.within(values));
    }
  }
  return {rows, columns, std::move(entries)};
}

}  // namespace runnel::detail::measure
