// Paths recovered from distances, whichever method and back end found those.
#include "on_backend.hpp"
#include "runnel/shortest_paths.hpp"
#include "search/random_networks.hpp"

namespace runnel::networks {
namespace {

/// Follows the predecessors back from each vertex, as a user would.
void expect_shortest_tree(const Sample& sample, std::int64_t source, std::span<const double> row) {
  const std::vector<std::int32_t> before = find_predecessors(sample.graph, source, row);
  ASSERT_EQ(before[source], -1);
  std::vector<bool> is_on_a_path(row.size());
  for (std::int64_t target = 0; target < std::ssize(row); ++target) {
    if (row[target] == unreachable) continue;
    double length = 0;
    std::size_t hops = 0;
    for (std::int64_t vertex = target; vertex != source; vertex = before[vertex]) {
      ASSERT_GE(before[vertex], 0) << source << " to " << target;
      ASSERT_LT(++hops, row.size()) << "a loop";
      ASSERT_TRUE(vertex == target ||
                  !std::ranges::binary_search(sample.graph.terminals(), vertex));
      is_on_a_path[vertex] = true;
      length += sample.weights[before[vertex]][vertex];
    }
    const double expected = sample.distances[source][target];
    ASSERT_NEAR(length, expected, sample.tolerance(expected, false)) << source << " to " << target;
  }
  for (std::size_t vertex = 0; vertex < row.size(); ++vertex) {
    ASSERT_EQ(before[vertex] >= 0, is_on_a_path[vertex]);
  }
}

class Predecessors : public OnBackend {};

TEST_P(Predecessors, MakeShortestPathsWithoutLoops) {
  constexpr int n = 53;
  unsigned seed = 0;
  for (const Method method : {Method::dense, Method::sparse, Method::dijkstra}) {
    if (method == Method::dijkstra && GetParam() != Backend::cpu) continue;
    for (const Weights weights : every_weights) {
      if (weights == Weights::huge && GetParam() == Backend::gl_fragment) continue;
      for (int trial = 0; trial < (GetParam() == Backend::cpu ? 6 : 2); ++trial) {
        SCOPED_TRACE(testing::Message() << to_string(method) << ", seed " << ++seed);
        const Sample sample = random_sample(n, weights, seed);
        PathOptions paths{.method = method};
        if (seed % 3 == 0) paths.max_distance = sample.distances[1][2];
        const bool is_narrow =
            !sample.whole && (GetParam() == Backend::gl_fragment || trial % 2 == 0);
        const JobOptions job{is_narrow ? Precision::f32 : Precision::automatic};
        const Matrix distances = shortest_paths(context(), sample.graph, job, paths).distances;
        std::vector<double> row(n);
        for (int source = 0; source < n; ++source) {
          distances.read_row(source, row);
          ASSERT_NO_FATAL_FAILURE(expect_shortest_tree(sample, source, row));
        }
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Predecessors, every_backend(), OnBackend::name);

using Before = std::vector<std::int32_t>;

TEST(FindPredecessors, CrossAVertexThatWasCutOff) {
  const Graph graph(5, {{0, 1, 10}, {1, 2, -8}, {0, 2, 3}, {0, 3, 9}});
  const std::vector<double> within_five{0, unreachable, 2, unreachable, unreachable};
  EXPECT_EQ(find_predecessors(graph, 0, within_five), (Before{-1, 0, 1, -1, -1}));
}

TEST(FindPredecessors, LeaveAZeroCycleThatRoundingFavours) {
  const Graph graph(3, {{0, 1, 0.3}, {1, 2, 0}, {2, 1, 0}});
  EXPECT_EQ(find_predecessors(graph, 0, std::vector{0.0, 0.2999, 0.2999}), (Before{-1, 0, 1}));
}

TEST(FindPredecessors, RefuseDistancesOfAnotherGraph) {
  const Graph graph(3, {{0, 1, 1}});
  EXPECT_THROW(std::ignore = find_predecessors(graph, 0, std::vector{0.0, 1.0}), InputError);
  EXPECT_THROW(std::ignore = find_predecessors(graph, 0, std::vector{0.0, 1.0, 2.0}), InputError);
  EXPECT_THROW(std::ignore = find_predecessors(graph, 3, std::vector{0.0, 1.0, 2.0}), InputError);
}

TEST(FindPath, GoesRoundATerminalThatIsAsShort) {
  const Graph graph(5, {{0, 1, 1}, {1, 4, 2}, {0, 2, 1}, {2, 3, 1}, {3, 4, 1}},
                    {.terminals = {0, 1, 4}});
  Context context({.backend = Backend::cpu});
  const Matrix distances = shortest_paths(context, graph).distances;
  EXPECT_EQ(find_path(graph, distances, 0, 4), (std::vector<std::int64_t>{0, 2, 3, 4}));
  EXPECT_EQ(find_path(graph, distances, 1, 4), (std::vector<std::int64_t>{1, 4}));
  EXPECT_EQ(find_path(graph, distances, 4, 4), std::vector<std::int64_t>{4});
  EXPECT_TRUE(find_path(graph, distances, 4, 0).empty());
}

}  // namespace
}  // namespace runnel::networks
