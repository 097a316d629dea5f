#include "paths/numbers/potentials.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "runnel/error.hpp"

namespace runnel::detail::apsp {
namespace {

std::vector<std::int32_t> shuffled_vertices(int n, std::mt19937& random) {
  std::vector<std::int32_t> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  return order;
}

/// Progress is reported once for some thousands of scanned vertices, so its calls count the work.
int reports_for(const Graph& graph, double least) {
  int reports = 0;
  const Monitor monitor{.on_progress = [&](std::string_view, double) { ++reports; }};
  EXPECT_EQ(std::ranges::min(find_potentials(graph, monitor)), least);
  return reports;
}

TEST(Potentials, TakeWorkInProportionToAShuffledChain) {
  constexpr int n = 30'000;
  std::mt19937 random(1);
  const std::vector<std::int32_t> order = shuffled_vertices(n, random);
  std::vector<Edge> edges;
  for (int i = 1; i < n; ++i) edges.push_back({order[i - 1], order[i], -1});
  const int once = reports_for(Graph(n, edges), 1 - n);
  EXPECT_LT(once, n / 1000);

  for (int i = 9; i < n; ++i) edges.push_back({order[random() % (i - 1)], order[i], -1});
  EXPECT_EQ(reports_for(Graph(n, edges), 1 - n), once) << "with short cuts";
  for (int i = 1; i < n; ++i) edges.push_back({order[i], order[i - 1], n});
  EXPECT_EQ(reports_for(Graph(n, edges), 1 - n), once) << "with ways back";
}

TEST(Potentials, AreThoseOfThePlainLoopOrNameANegativeCycle) {
  int cycles = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    std::mt19937 random(seed);
    const int n = 2 + static_cast<int>(random() % 40);
    const auto any = [&](int count) { return static_cast<int>(random() % count); };
    std::vector<Edge> edges{{0, 1, -1}};
    for (int left = n * (1 + any(4)) / 2; left > 0; --left)
      edges.push_back({any(n), any(n), any(20) - 4.0});

    std::vector<double> expected(n);
    bool settled = false;
    for (int pass = 0; pass <= n; ++pass) {
      settled = true;
      for (const auto [a, b, weight] : edges) {
        if (expected[a] + weight >= expected[b]) continue;
        expected[b] = expected[a] + weight;
        settled = false;
      }
    }
    const Graph graph(n, edges);
    try {
      EXPECT_EQ(find_potentials(graph, {}), expected);
      EXPECT_TRUE(settled);
    } catch (const NegativeCycleError& error) {
      ++cycles;
      double length = 0;
      for (std::int64_t from = error.cycle().back(); const std::int64_t to : error.cycle()) {
        const std::vector<Edge> leaving = graph.edges_from(std::exchange(from, to));
        const auto edge = std::ranges::find(leaving, to, &Edge::target);
        ASSERT_NE(edge, leaving.end());
        length += edge->weight;
      }
      EXPECT_LT(length, 0);
    }
  }
  EXPECT_GT(cycles, 40);
  EXPECT_LT(cycles, 360);
}

}  // namespace
}  // namespace runnel::detail::apsp
