// The sparse method, by a hierarchy or by tiles, against the plain reference.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "generate/generate.hpp"
#include "graph/graph_data.hpp"
#include "on_backend.hpp"
#include "paths/reference.hpp"
#include "paths/tiles/sparse_plan.hpp"

namespace runnel::detail::apsp {
namespace {

Matrix plain_distances(const Graph& graph) {
  const std::int64_t n = graph.vertex_count();
  std::vector<double> weights(n * n, infinity);
  for (const Edge& arc : arcs_of(graph)) weights[arc.source * n + arc.target] = arc.weight;
  return reference::floyd_warshall({n, n, std::move(weights)});
}

void expect_distances(const Matrix& found, const Matrix& expected, double tolerance = 0) {
  ASSERT_EQ(found.rows(), expected.rows());
  ASSERT_EQ(found.columns(), expected.columns());
  std::vector<double> row(found.columns());
  for (std::int64_t i = 0; i < found.rows(); ++i) {
    found.read_row(i, row);
    for (std::int64_t j = 0; j < found.columns(); ++j) {
      const double truth = expected.at(i, j);
      ASSERT_TRUE(row[j] == truth || std::abs(row[j] - truth) < tolerance * truth)
          << i << " to " << j << " is " << row[j] << ", not " << truth;
    }
  }
}

/// Roads of which some are one-way and some are gone, with shuffled numbers.
Graph broken_roads(std::int64_t vertices, std::uint64_t seed, WeightRange weights = {0, 90}) {
  std::mt19937_64 random(seed);
  std::vector<std::int32_t> names(vertices);
  std::iota(names.begin(), names.end(), 0);
  std::ranges::shuffle(names, random);
  std::vector<Edge> arcs =
      arcs_of(road_network({.vertices = vertices, .weights = weights, .seed = seed}).graph);
  std::erase_if(arcs, [&](const Edge&) { return random() % 6 == 0; });
  for (Edge& arc : arcs) arc = {names[arc.source], names[arc.target], arc.weight};
  return {vertices, std::move(arcs)};
}

class SparseMethod : public OnBackend {
 protected:
  explicit SparseMethod(const LimitCaps& caps = {}) : OnBackend(caps) {}

  RunRecord expect_right(const Graph& graph, const JobOptions& job = {}, double tolerance = 0) {
    SCOPED_TRACE(testing::Message() << graph.vertex_count() << " vertices");
    const ShortestPaths result = shortest_paths(context(), graph, job, {Method::sparse});
    EXPECT_EQ(result.run.method, "sparse");
    EXPECT_EQ(result.run.device.backend, GetParam());
    expect_distances(result.distances, plain_distances(graph), tolerance);
    return result.run;
  }
};

TEST_P(SparseMethod, SolvesRoadsAroundEveryPivotSize) {
  for (const std::int64_t n : {1, 63, 65, 257, 787}) expect_right(broken_roads(n, n));
  expect_right(Graph(0, {}));
}

TEST_P(SparseMethod, MirrorsTheTilesOfAnUndirectedGraph) {
  EXPECT_EQ(expect_right(road_network({.vertices = 601, .directed = false}).graph).symmetric,
            GetParam() == Backend::gl_fragment);
}

TEST_P(SparseMethod, SolvesGraphsWithNoGoodSeparatorOrNoEdges) {
  expect_right(scale_free_graph({.vertices = 541, .edges_per_vertex = 2}));
  expect_right(complete_graph({.vertices = 263}));
  expect_right(Graph(521, {{520, 3, 7}}));
}

TEST_P(SparseMethod, TakesFractionsAndWideWeights) {
  EXPECT_EQ(
      expect_right(broken_roads(541, 2, {0, 9, true}), {.precision = Precision::f32}, 1e-5).type,
      "f32");
  EXPECT_EQ(expect_right(broken_roads(541, 3, {1e4, 1e6})).type, "i32");
}

TEST_P(SparseMethod, TakesNegativeWeights) {
  std::vector<Edge> arcs = arcs_of(broken_roads(389, 4));
  for (Edge& arc : arcs) arc.weight += arc.source * 7 % 200 - arc.target * 7 % 200;
  expect_right(Graph(389, std::move(arcs)));
}

class SparseMethodOnSmallDevice : public SparseMethod {
 protected:
  SparseMethodOnSmallDevice()
      : SparseMethod({.buffer_bytes = 256 << 10, .texture_size = 256, .batch_work = 1 << 22}) {}
};

TEST_P(SparseMethodOnSmallDevice, CrossesPanelsOnEveryVariant) {
  const Graph graph = broken_roads(557, 5);
  expect_right(graph);
  if (GetParam() != Backend::gl_fragment) {
    expect_right(graph, {.variant = GetParam() == Backend::cpu ? "per-pivot" : "fused-rounds"});
  }
}

INSTANTIATE_TEST_SUITE_P(, SparseMethod, every_backend(), OnBackend::name);
INSTANTIATE_TEST_SUITE_P(, SparseMethodOnSmallDevice, every_backend(), OnBackend::name);

TEST(SparsePlan, LeavesRoadsASmallPartOfTheWork) {
  const Graph roads = broken_roads(10'000, 6);
  const SparsePlan plan(roads, cpu_grain.pivot, {});
  EXPECT_LT(plan.cost(cpu_grain.gap, Symmetry::none).relaxations, 0.02 * 1e12);
  EXPECT_TRUE(std::ranges::equal(plan.places(), SparsePlan(roads, cpu_grain.pivot, {}).places()));
}

TEST(SparsePlan, NamesANegativeCycleByItsOwnLabels) {
  Context context({.backend = Backend::cpu});
  std::vector<Edge> arcs = arcs_of(broken_roads(300, 7));
  arcs.insert(arcs.end(), {{17, 250, -9000}, {250, 17, 1}});
  try {
    std::ignore =
        shortest_paths(context, Graph(300, arcs, {.first_label = 1000}), {}, {Method::sparse});
    FAIL() << "no cycle was found";
  } catch (const NegativeCycleError& error) {
    EXPECT_NE(std::ranges::find(error.cycle(), 250), error.cycle().end());
    EXPECT_NE(std::string(error.what()).find("1250"), std::string::npos) << error.what();
  }
}

TEST(TileMethods, KeepPathsOutOfTerminalsAndGiveOnlyWhatIsAsked) {
  Context context({.backend = Backend::cpu});
  // The short way from 0 to 2 crosses the terminal 1.
  const Graph graph(4, {{0, 1, 1}, {1, 2, 1}, {0, 3, 4}, {3, 2, 5}},
                    {.directed = false, .terminals = {1}});
  for (const Method method : {Method::dense, Method::sparse}) {
    expect_distances(shortest_paths(context, graph, {}, {method}).distances,
                     {4, 4, {0, 1, 9, 4, 1, 0, 1, 5, 9, 1, 0, 5, 4, 5, 5, 0}});
    const PathOptions some{method, {{2, 1}}, {{1, 0, 3}}, 5};
    expect_distances(shortest_paths(context, graph, {}, some).distances,
                     {2, 3, {1, infinity, 5, 0, 1, 5}});
  }
}

}  // namespace
}  // namespace runnel::detail::apsp
