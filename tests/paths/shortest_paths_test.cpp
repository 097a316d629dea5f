// What the host settles around the kernels: signs, types, paths and summaries.
#include "runnel/shortest_paths.hpp"

#include <limits>
#include <random>
#include <set>

#include "on_backend.hpp"

namespace runnel {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

ShortestPaths solve(const Graph& graph, Precision precision = Precision::automatic) {
  Context context({.backend = Backend::cpu});
  return shortest_paths(context, graph, {.precision = precision}, {Method::dense});
}

Graph chain(const std::vector<double>& weights) {
  std::vector<Edge> edges;
  edges.reserve(weights.size());
  for (int i = 0; i < std::ssize(weights); ++i) edges.push_back({i, i + 1, weights[i]});
  return {std::ssize(weights) + 1, edges};
}

std::vector<std::int64_t> cycle_of(const Graph& graph) {
  try {
    solve(graph);
  } catch (const NegativeCycleError& error) {
    return error.cycle();
  }
  return {};
}

TEST(Lanes, WidenExactlyAtEachCap) {
  const std::vector<std::pair<double, std::string>> cases{{32766, "u16"},
                                                          {32767, "i32"},
                                                          {0x1p30 - 2, "i32"},
                                                          {0x1p30 - 1, "f64"},
                                                          {0x1p53 - 1, "f64"}};
  for (const auto& [length, type] : cases) {
    const ShortestPaths result = solve(Graph(100, {{0, 1, length - 5}, {1, 2, 5}}));
    EXPECT_EQ(result.distances.at(0, 2), length);
    EXPECT_EQ(result.distances.at(2, 0), infinity);
    EXPECT_EQ(result.run.type, type) << length;
  }
}

TEST(Lanes, RefuseWhatTheyCannotHoldExactly) {
  EXPECT_THROW(solve(chain({0x1p52, 0x1p52})), UnsupportedError);
  EXPECT_EQ(solve(chain({0x1p52, 0x1p52}), Precision::f64).distances.at(0, 2), 0x1p53);
  EXPECT_THROW(solve(chain({6e8, 6e8}), Precision::i32), UnsupportedError);
  EXPECT_EQ(solve(chain({6e8}), Precision::i32).distances.at(0, 1), 6e8);
  EXPECT_THROW(solve(chain({0x1p24, 1}), Precision::f32), UnsupportedError);
  EXPECT_THROW(solve(chain({1.0 / 3}), Precision::i32), UnsupportedError);
  EXPECT_EQ(solve(chain({1.1, 2.2}), Precision::i32).distances.at(0, 2), 3.3);
  EXPECT_THROW(solve(chain({1e308, 1e308, 0.5})), UnsupportedError);
}

TEST(Lanes, FractionsOutsideFloat32TakeFloat64) {
  EXPECT_EQ(solve(chain({1e-60, 1e-60})).distances.at(0, 2), 2e-60);
  EXPECT_EQ(solve(chain({1e60, 0.5})).distances.at(0, 1), 1e60);
  EXPECT_THROW(solve(chain({1e-60}), Precision::f32), UnsupportedError);
}

TEST(Lanes, WholeResultsAskForFloat64OnlyWhenFloat32WouldRound) {
  EXPECT_FALSE(solve(chain({0x1p24 - 1, 1})).distances.is_float64());
  EXPECT_TRUE(solve(chain({0x1p24, 1})).distances.is_float64());
  EXPECT_TRUE(solve(chain({-0x1p24, -1})).distances.is_float64());
}

TEST(NegativeCycles, AreNamedInOrder) {
  EXPECT_EQ(cycle_of(Graph(5, {{0, 1, 1}, {1, 3, 1}, {3, 2, 1}, {2, 1, -3}, {2, 4, 1}})),
            (std::vector<std::int64_t>{1, 3, 2}));
  EXPECT_EQ(cycle_of(Graph(2, {{1, 1, -1e-30}})), std::vector<std::int64_t>{1});
  EXPECT_EQ(cycle_of(Graph(3, {{1, 2, -1}}, {.directed = false})),
            (std::vector<std::int64_t>{1, 2}));
  EXPECT_EQ(cycle_of(Graph(2, {{0, 1, 0.5}, {1, 0, -0.500001}})).size(), 2U);
}

TEST(NegativeCycles, AreNotHiddenByLargeWeights) {
  EXPECT_EQ(cycle_of(Graph(4, {{0, 1, -1e12}, {1, 0, 1e12 - 1}, {2, 3, 0.5}})).size(), 2U);
  EXPECT_EQ(cycle_of(Graph(3, {{0, 1, -1e9}, {1, 2, 1e-8}, {2, 1, -5e-8}})).size(), 2U);
}

TEST(NegativeWeights, LeaveNoTraceWithoutACycle) {
  const Matrix distances = solve(chain({-0.5, 0.5}), Precision::f64).distances;
  EXPECT_EQ(distances.at(0, 1), -0.5);
  EXPECT_EQ(distances.at(0, 2), 0);
}

TEST(NegativeCycles, AreNeverMadeByRounding) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    // A cycle of hundredths that sums to zero, behind an edge that makes the potentials large.
    std::vector<Edge> edges{{5, 0, -1e6 - 0.1 * trial}};
    int sum = 0;
    for (int i = 0; i < 5; ++i) {
      const int hundredths = i < 4 ? static_cast<int>(random() % 200) - 100 : -sum;
      sum += hundredths;
      edges.push_back({i, (i + 1) % 5, hundredths / 100.0});
    }
    ASSERT_TRUE(cycle_of(Graph(6, edges)).empty()) << trial;
  }
  constexpr float none = std::numeric_limits<float>::infinity();
  const std::vector<float> in_float32{0, 0.7F, none, none, 0, 0.1F, -0.8F, none, 0};
  EXPECT_TRUE(cycle_of(Graph(Matrix(3, 3, in_float32))).empty());
}

TEST(Paths, AreShortestAndLoopFreeAmongZeroCyclesAndFractions) {
  constexpr int n = 60;
  std::mt19937 random(2);
  std::vector<Edge> edges;
  for (int i = 0; i < 4 * n; ++i) {
    const auto source = static_cast<int>(random() % n);
    const auto target = static_cast<int>(random() % n);
    // The last term makes edges negative without making any cycle so.
    const double weight = (i % 2 == 0 ? 0 : static_cast<double>(random() % 100) / 7);
    edges.push_back({source, target, weight + (source % 5 - target % 5)});
  }
  const Graph graph(n, edges);
  const Matrix distances = solve(graph).distances;
  for (int pair = 0; pair < n * n; ++pair) {
    const double distance = distances.at(pair / n, pair % n);
    const auto path = find_path(graph, distances, pair / n, pair % n);
    ASSERT_EQ(path.empty(), distance == infinity);
    if (path.empty()) continue;
    ASSERT_TRUE(path.front() == pair / n && path.back() == pair % n);
    ASSERT_EQ(std::set(path.begin(), path.end()).size(), path.size());
    double length = 0;
    for (std::size_t step = 1; step < path.size(); ++step) {
      const auto leaving = graph.edges_from(path[step - 1]);
      const auto edge = std::ranges::find(leaving, path[step], &Edge::target);
      ASSERT_NE(edge, leaving.end());
      length += edge->weight;
    }
    ASSERT_NEAR(length, distance, 1e-4);
  }
}

TEST(Summary, IsExactPast64Bits) {
  constexpr std::int64_t n = 70;
  Context context;
  const DistanceSummary summary =
      summarize(context, Matrix(n, n, std::vector<double>(n * n, 0x1p53 - 1)));
  EXPECT_EQ(summary.reachable_pairs, n * (n - 1));
  EXPECT_EQ(summary.whole_sum, "43504772400398986530");
  EXPECT_EQ(summary.mean, 0x1p53 - 1);
}

class Solving : public OnBackend {
 protected:
  Solving() : OnBackend({.batch_work = 1 << 20}) {}
};

TEST_P(Solving, AnUndirectedGraphIsSymmetricToTheBit) {
  constexpr int n = 301;
  std::mt19937 random(3);
  std::vector<Edge> edges;
  for (int i = 1; i < n; ++i) {
    edges.push_back({i, static_cast<int>(random() % i), static_cast<double>(random() % 999) / 7});
  }
  const ShortestPaths result = shortest_paths(context(), Graph(n, edges, {.directed = false}),
                                              {.precision = Precision::f32}, {Method::dense});
  EXPECT_TRUE(result.run.symmetric);
  for (int pair = 0; pair < n * n; ++pair) {
    ASSERT_EQ(result.distances.at(pair / n, pair % n), result.distances.at(pair % n, pair / n));
  }
}

TEST_P(Solving, ReportsProgressAndStopsWhenAsked) {
  std::stop_source stop;
  std::vector<double> fractions;
  const auto watch = [&](std::string_view, double fraction) {
    fractions.push_back(fraction);
    if (fraction > 0.2) stop.request_stop();
  };
  const Graph graph = chain(std::vector<double>(600, 1));
  EXPECT_THROW(std::ignore = shortest_paths(
                   context(), graph, {.monitor = {watch, stop.get_token()}}, {Method::dense}),
               Cancelled);
  EXPECT_TRUE(std::ranges::is_sorted(fractions));
  EXPECT_LT(fractions.back(), 0.5);
  EXPECT_EQ(shortest_paths(context(), chain({2, 3})).distances.at(0, 2), 5);
}

INSTANTIATE_TEST_SUITE_P(Backends, Solving, every_backend(), OnBackend::name);

}  // namespace
}  // namespace runnel
