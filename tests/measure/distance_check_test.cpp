#include "measure/problems/distance_check.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <utility>
#include <vector>

#include "core/engine.hpp"
#include "measure/verify/awkward_inputs.hpp"
#include "measure/wrong_variants.hpp"
#include "paths/reference.hpp"

namespace runnel::detail::measure {
namespace {

constexpr double no_path = std::numeric_limits<double>::infinity();
constexpr WeightRange fractions{0.001, 10, true};

ShortestPaths solve(const Graph& graph, Precision precision = Precision::automatic) {
  Context context({.backend = Backend::cpu});
  return shortest_paths(context, graph, {.precision = precision}, {Method::dense});
}

DistanceCheck check_distances(const Graph& graph, const Matrix& distances,
                              Precision precision = Precision::automatic,
                              std::int64_t steps = default_search_steps) {
  return DistanceChecker(graph, {}, precision, {}, steps).check_rows(0, distances);
}

/// What the check says once one element of the right result has been replaced.
std::string fault_with(const Graph& graph, std::int64_t row, std::int64_t column, double value,
                       Precision precision = Precision::automatic) {
  ShortestPaths result = solve(graph, precision);
  const std::int64_t n = graph.vertex_count();
  std::vector<double> entries(n * n);
  for (std::int64_t i = 0; i < n * n; ++i) entries[i] = result.distances.at(i / n, i % n);
  entries[row * n + column] = value;
  result.distances = result.distances.is_float64()
                         ? Matrix(n, n, std::move(entries))
                         : Matrix(n, n, std::vector<float>(entries.begin(), entries.end()));
  return check_distances(graph, result.distances, precision).fault;
}

TEST(DistanceCheck, AcceptsEveryKindOfGraph) {
  const std::vector<GraphShape> shapes = {
      {0},
      {1},
      {131, Layout::islands},
      {67, Layout::sparse, {0, 1}},
      {43, Layout::sparse, {1e15, 1e17}},
      {101, Layout::complete, fractions},
      {257, Layout::chain, fractions},
      {.vertices = 71, .potential = 50},
      {.vertices = 59, .weights = fractions, .potential = 2000},
      {.vertices = 139, .weights = fractions, .symmetric = true}};
  for (const GraphShape& shape : shapes) {
    const auto [graph, weights] = awkward_graph(shape, 7);
    const Precision narrowest = shape.weights.fractional ? Precision::f32 : Precision::f64;
    const ShortestPaths textbook{apsp::reference::floyd_warshall(weights), {.type = "f64"}};
    for (const auto& result : {solve(graph, narrowest), solve(graph, Precision::f64), textbook}) {
      const Precision asked = result.run.type == "f32" ? Precision::f32 : Precision::f64;
      const DistanceCheck check = check_distances(graph, result.distances, asked);
      EXPECT_EQ(check.fault, "") << shape.vertices << " vertices in " << result.run.type;
      EXPECT_EQ(check.checked_rows, shape.vertices);
    }
  }
}

TEST(DistanceCheck, AllowsWholeNumbersNoError) {
  const Graph graph(3, {{0, 1, 1e15}, {1, 2, -3}}, {.labels = {"a", "b", "c"}});
  EXPECT_EQ(fault_with(graph, 1, 2, -3), "");
  EXPECT_EQ(fault_with(graph, 1, 2, -2), "element (1, 2), from b to c, is -2, not -3");
  EXPECT_NE(fault_with(graph, 0, 2, 1e15 - 2.875), "");
  EXPECT_NE(fault_with(graph, 0, 2, no_path), "");
  EXPECT_NE(fault_with(graph, 2, 0, 1e300), "");
  EXPECT_NE(fault_with(graph, 1, 1, std::numeric_limits<double>::quiet_NaN()), "");
}

TEST(DistanceCheck, AllowsDecimalsNoErrorWhateverTypeTheResultHas) {
  const Graph graph(3, {{0, 1, 1.1}, {1, 2, 2.2}});
  EXPECT_EQ(fault_with(graph, 0, 2, 3.3), "");
  EXPECT_EQ(fault_with(graph, 0, 2, 1.1 + 2.2),
            "element (0, 2), from 0 to 2, is 3.3000000000000003, not 3.3");
  EXPECT_NE(check_distances(graph, solve(graph, Precision::f32).distances).fault, "");

  DistanceChecker on_the_limit(graph, {.sources = {{0}}, .max_distance = 3.3},
                               Precision::automatic);
  EXPECT_EQ(on_the_limit.check_rows(0, Matrix(1, 3, {0, 1.1, 3.3})).fault, "");
  EXPECT_NE(on_the_limit.check_rows(0, Matrix(1, 3, {0, 1.1, no_path})).fault, "");
}

TEST(DistanceCheck, RejectsARouteThatIsACentLonger) {
  const Graph graph(3, {{0, 2, 300000.01}, {0, 1, 150000}, {1, 2, 150000}});
  DistanceChecker checker(graph, {}, Precision::automatic);
  EXPECT_EQ(checker.check_routes(0, std::vector{-1, 0, 1}).fault, "");
  EXPECT_EQ(checker.check_routes(0, std::vector{-1, 0, 0}).fault,
            "the route from 0 to 2 adds up to 300000.01, not 300000");
  EXPECT_NE(checker.check_routes(0, std::vector{-1, 2, 1}).fault, "");
}

TEST(DistanceCheck, AllowsOtherFractionsARoundingForEachEdgeInTheTypeAskedFor) {
  const Graph graph(100, {{0, 1, 1.0 / 3}, {1, 2, 2.0 / 3}});
  EXPECT_EQ(fault_with(graph, 0, 2, 1 + 0x1p-23, Precision::f32), "");
  EXPECT_NE(fault_with(graph, 0, 2, 1 + 0x1p-22, Precision::f32), "");
  EXPECT_EQ(fault_with(graph, 0, 2, 1 + 0x1p-52), "");
  EXPECT_NE(fault_with(graph, 0, 2, 1 + 0x1p-49), "");
}

TEST(DistanceCheck, AllowsForALongPathThatTiesWithAShortOne) {
  std::vector<Edge> edges = {{0, 64, 32}};
  for (int vertex = 0; vertex < 64; ++vertex) edges.push_back({vertex, vertex + 1, 0.5});
  const Graph graph(65, edges);
  EXPECT_EQ(fault_with(graph, 0, 64, 32 * (1 - 60 * 0x1p-24), Precision::f32), "");
  EXPECT_NE(fault_with(graph, 0, 64, 32 * (1 - 70 * 0x1p-24), Precision::f32), "");
}

TEST(DistanceCheck, TellsACycleOfZeroFromANegativeOne) {
  const Graph zero(3, {{0, 1, 0.7}, {1, 2, 0.1}, {2, 0, -0.8}});
  const Graph negative(3, {{0, 1, 0.7}, {1, 2, 0.1}, {2, 0, -0.8000001}});
  EXPECT_EQ(check_distances(zero, solve(zero).distances).fault, "");
  EXPECT_EQ(check_distances(negative, solve(zero).distances).fault,
            "the graph has a negative cycle, and so no distances");
}

TEST(DistanceCheck, KnowsOfSubsetsTerminalsAndAGreatestDistance) {
  const Graph graph(4, {{0, 1, 1}, {1, 2, -4}, {2, 1, 1}, {0, 2, 5}, {2, 3, 2}},
                    {.terminals = {1}});
  const PathOptions paths{.sources = {{1, 0}}, .targets = {{3, 2}}, .max_distance = 6};
  const auto fault_in_last_row = [&](double to_3, double to_2) {
    DistanceChecker checker(graph, paths, Precision::automatic);
    EXPECT_EQ(checker.check_rows(0, Matrix(1, 2, {-2, -4})).fault, "");
    return checker.check_rows(1, Matrix(1, 2, {to_3, to_2})).fault;
  };
  EXPECT_EQ(fault_in_last_row(no_path, 5), "");
  EXPECT_EQ(fault_in_last_row(7, 5), "element (1, 0), from 0 to 3, is 7, not inf");
  EXPECT_NE(fault_in_last_row(no_path, no_path), "");
  EXPECT_NE(fault_in_last_row(no_path, -3), "");

  const std::vector<VertexPair> pairs = {{0, 2}, {1, 3}, {0, 1}};
  DistanceChecker checker(graph, {}, Precision::automatic);
  EXPECT_EQ(checker.check_pairs(pairs, Matrix(3, 1, {5, -2, 1})).checked_rows, 3);
  EXPECT_EQ(checker.check_pairs(pairs, Matrix(3, 1, {5, -2, 2})).fault,
            "pair 3, from 0 to 1, is 2, not 1");
}

TEST(DistanceCheck, RejectsFlawedKernelsEvenFromASampleOfRows) {
  const Graph graph = awkward_graph({300, Layout::complete, fractions}, 7).graph;
  const DistanceCheck sound = check_distances(graph, solve(graph).distances, {}, 0);
  EXPECT_EQ(sound.fault, "");
  EXPECT_EQ(sound.checked_rows, 8);
  for (const Flaw flaw : {Flaw::drops_last_tile, Flaw::transposes_product, Flaw::writes_nan}) {
    Context context(std::make_unique<Engine>(ContextOptions{.backend = Backend::cpu},
                                             registry_with(flaw), LimitCaps{}));
    EXPECT_NE(
        check_distances(graph,
                        shortest_paths(context, graph, {Precision::f32}, {Method::dense}).distances,
                        Precision::f32, 0)
            .fault,
        "")
        << "flaw " << static_cast<int>(flaw);
  }
}

}  // namespace
}  // namespace runnel::detail::measure
