// Every question by every method against the plain loop, and what is peculiar to searching.
#include <gtest/gtest.h>

#include <thread>

#include "paths/search/table.hpp"
#include "runnel/error.hpp"
#include "runnel/shortest_paths.hpp"
#include "search/random_networks.hpp"

namespace runnel::networks {
namespace {

using Vertices = std::vector<std::int64_t>;
using detail::search::batch_size;

constexpr std::array every_method{Method::dijkstra, Method::dense, Method::sparse,
                                  Method::automatic};

PathOptions by_search(PathOptions paths = {}) {
  paths.method = Method::dijkstra;
  return paths;
}

Graph line_of(const std::vector<double>& weights) {
  std::vector<Edge> edges;
  edges.reserve(weights.size());
  for (int i = 0; i < std::ssize(weights); ++i) edges.push_back({i, i + 1, weights[i]});
  return {std::ssize(weights) + 1, edges};
}

class Questions : public testing::Test {
 protected:
  static void expect_distance(const Sample& sample, const PathOptions& paths, VertexPair pair,
                              double found, bool is_float64) {
    const double expected = sample.distances[pair.source][pair.target];
    const double limit = paths.max_distance.value_or(unreachable);
    if (pair.source == pair.target || expected == unreachable) {
      ASSERT_EQ(found, expected) << pair.source << " to " << pair.target;
    } else if (found == unreachable) {
      ASSERT_GT(expected + sample.tolerance(expected, is_float64), limit);
    } else {
      ASSERT_NEAR(found, expected, sample.tolerance(expected, is_float64));
      ASSERT_LE(expected - sample.tolerance(expected, is_float64), limit);
    }
  }

  /// Checks the matrix against the plain loop, and the other forms of answer against the matrix.
  RunRecord expect_table(const Sample& sample, const PathOptions& paths, const JobOptions& job) {
    const ShortestPaths kept = shortest_paths(context_, sample.graph, job, paths);
    const Matrix& table = kept.distances;
    const std::int64_t n = sample.graph.vertex_count();
    EXPECT_EQ(table.rows(), paths.sources ? std::ssize(*paths.sources) : n);
    EXPECT_EQ(table.columns(), paths.targets ? std::ssize(*paths.targets) : n);
    std::vector<double> finite;
    std::int64_t pairs = 0;
    for (std::int64_t i = 0; i < table.rows(); ++i) {
      for (std::int64_t j = 0; j < table.columns() && !HasFailure(); ++j) {
        const VertexPair pair{paths.sources ? (*paths.sources)[i] : i,
                              paths.targets ? (*paths.targets)[j] : j};
        const double found = table.at(i, j);
        expect_distance(sample, paths, pair, found, job.precision == Precision::f64);
        if (!table.is_float64() && found != static_cast<float>(found)) ADD_FAILURE() << found;
        if (pair.source == pair.target) continue;
        ++pairs;
        if (found < unreachable) finite.push_back(found);
      }
    }
    expect_summary(summarize(context_, table, paths), finite, pairs, sample);
    if (paths.method != Method::automatic) {
      expect_summary(summarize_paths(context_, sample.graph, job, paths).summary, finite, pairs,
                     sample);
    }
    return kept.run;
  }

  static void expect_summary(const DistanceSummary& summary, const std::vector<double>& finite,
                             std::int64_t pairs, const Sample& sample) {
    ASSERT_EQ(summary.reachable_pairs, std::ssize(finite));
    ASSERT_EQ(summary.unreachable_pairs, pairs - std::ssize(finite));
    ASSERT_EQ(summary.sum.has_value(), !finite.empty());
    if (finite.empty()) return;
    long double sum = 0;
    for (const double distance : finite) sum += distance;
    const auto [least, most] = std::ranges::minmax(finite);
    const double slack = sample.tolerance(std::max(-least, most), true);
    EXPECT_NEAR(*summary.min, least, slack);
    EXPECT_NEAR(*summary.max, most, slack);
    EXPECT_NEAR(*summary.mean, static_cast<double>(sum / std::ssize(finite)), slack);
    if (sample.whole) {
      EXPECT_EQ(summary.whole_sum, std::to_string(static_cast<std::int64_t>(sum)));
    }
  }

  ShortestPaths search(const Graph& graph, Precision precision = Precision::automatic,
                       const PathOptions& paths = {}) {
    return shortest_paths(context_, graph, {.precision = precision}, by_search(paths));
  }

  /// The blocks that searching gives when each may hold so many entries.
  std::vector<Matrix> stream(const Graph& graph, const PathOptions& paths, int block_entries) {
    const JobOptions job;
    const detail::search::TableShape shape(graph, paths, detail::search::Rows::streamed, 1,
                                           block_entries);
    std::vector<Matrix> blocks;
    std::int64_t next = 0;
    detail::apsp::Passes passes(context_.engine(), {});
    detail::apsp::Numbers numbers(passes, graph, job, {}, paths.max_distance);
    detail::search::TableSearch(numbers, paths, shape).yield([&](const detail::apsp::Band& band) {
      EXPECT_EQ(band.first_row, std::exchange(next, next + band.rows.count));
      blocks.push_back(band.matrix());
    });
    EXPECT_EQ(next, shape.rows);
    return blocks;
  }

  // One thread, so that a batch is as wide as it can be.
  Context context_{{.backend = Backend::cpu, .threads = 1}};
};

TEST_F(Questions, EveryMethodAgreesWithThePlainLoop) {
  for (unsigned seed = 0; seed < 330 && !HasFailure(); ++seed) {
    std::mt19937 random(seed);
    const int n = std::array{1, 2, 7, 31, 64, 67}[random() % 6];
    const Sample sample = random_sample(n, every_weights[seed / 33], seed);
    PathOptions paths;
    if (random() % 2 == 0) paths.sources = random_vertices(random, n, random() % (2 * n));
    if (random() % 2 == 0) paths.targets = random_vertices(random, n, random() % 12);
    // Whole distances meet this limit exactly, or miss it by one.
    if (random() % 2 == 0) paths.max_distance = sample.distances[0][n / 2] - seed % 2;
    const JobOptions job{.precision = random() % 4 == 0 ? Precision::f64 : Precision::automatic};
    for (const Method method : every_method) {
      SCOPED_TRACE(testing::Message() << to_string(method) << ", seed " << seed);
      paths.method = method;
      const RunRecord run = expect_table(sample, paths, job);
      EXPECT_TRUE(method == Method::automatic || run.method == to_string(method));
    }
  }
}

TEST_F(Questions, PairsAgreeWithThePlainLoop) {
  constexpr int n = 47;
  for (unsigned seed = 0; seed < 110 && !HasFailure(); ++seed) {
    std::mt19937 random(seed);
    const Sample sample = random_sample(n, every_weights[seed / 11], seed);
    std::vector<VertexPair> pairs(std::array{0, 1, 30, 500}[seed % 4]);
    const bool few_targets = random() % 2 == 0;
    for (VertexPair& pair : pairs) {
      pair = {static_cast<int>(random() % n), static_cast<int>(random() % (few_targets ? 5 : n))};
    }
    for (const Method method : every_method) {
      SCOPED_TRACE(testing::Message() << to_string(method) << ", seed " << seed);
      PathOptions paths{.method = method};
      if (seed % 3 == 0) paths.max_distance = sample.distances[3][4];
      const PairDistances found = pair_distances(context_, sample.graph, pairs, {}, paths);
      ASSERT_EQ(found.distances.size(), pairs.size());
      for (std::size_t i = 0; i < pairs.size(); ++i) {
        expect_distance(sample, paths, pairs[i], found.distances[i], false);
      }
    }
  }
}

TEST_F(Questions, BatchesMayBeFullOrNot) {
  constexpr int n = 131;
  std::mt19937 random(1);
  unsigned seed = 0;
  for (const int count : {63, 65, batch_size - 1, batch_size, batch_size + 1, 2 * batch_size + 1}) {
    for (const Weights weights : {Weights::ones, Weights::equal_fractions, Weights::zeros}) {
      SCOPED_TRACE(testing::Message() << count << " searches, seed " << ++seed);
      const Sample sample = random_sample(n, weights, seed);
      PathOptions paths = by_search({.sources = random_vertices(random, n, count)});
      paths.targets = random_vertices(random, n, count);
      if (seed % 4 == 0) paths.sources = random_vertices(random, n, 2 * count);
      if (seed % 5 == 0) paths.max_distance = 3;
      EXPECT_EQ(expect_table(sample, paths, {}).variant, "bit-parallel");
      if (HasFailure()) return;
    }
  }
}

TEST_F(Questions, ThreadsChangeNoBit) {
  Context many({.backend = Backend::cpu, .threads = 3});
  for (const Weights weights : {Weights::ones, Weights::fractions}) {
    const Graph graph = random_sample(150, weights, 3).graph;
    EXPECT_EQ(summarize_paths(many, graph, {}, by_search()).summary.sum,
              summarize_paths(context_, graph, {}, by_search()).summary.sum);
    EXPECT_EQ(summarize(many, shortest_paths(many, graph, {}, by_search()).distances).sum,
              summarize(context_, search(graph).distances).sum);
  }
}

TEST_F(Questions, StreamedRowsAreTheKeptOnes) {
  constexpr int n = 101;
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Sample sample = random_sample(n, every_weights[seed / 2], seed);
    PathOptions paths;
    if (seed % 3 == 0) paths.targets = {5, 3, 5};
    const Matrix kept = search(sample.graph, Precision::automatic, paths).distances;
    const std::vector<Matrix> blocks = stream(sample.graph, paths, 400);
    ASSERT_GT(blocks.size(), 2U);
    std::int64_t row = 0;
    for (const Matrix& block : blocks) {
      ASSERT_EQ(block.is_float64(), kept.is_float64()) << seed;
      for (std::int64_t i = 0; i < block.rows(); ++i, ++row) {
        for (std::int64_t j = 0; j < kept.columns(); ++j) {
          // Only a whole matrix is made symmetric, and the blocks here add decimals unscaled.
          const double distance = kept.at(row, j);
          ASSERT_TRUE(block.at(i, j) == distance ||
                      std::abs(block.at(i, j) - distance) < sample.tolerance(distance, true))
              << seed;
        }
      }
    }
  }
}

TEST_F(Questions, TheFirstRowsKnowWhetherTheLastNeedFloat64) {
  for (const double last : {0x1p24, 0x1p24 + 1}) {
    const Graph graph(60, {{0, 1, 0x1p23}, {2, 3, 0x1p23}, {59, 58, last}});
    for (const Matrix& block : stream(graph, {}, 600)) EXPECT_EQ(block.is_float64(), last > 0x1p24);
  }
}

TEST_F(Questions, NoRowsAreStillTakenOnce) {
  for (const Method method : every_method) {
    for (const Graph& graph : {line_of({1, 2}), Graph(0, {})}) {
      int calls = 0;
      const auto take = [&](std::int64_t, const Matrix& rows) {
        ++calls;
        EXPECT_EQ(rows.columns(), graph.vertex_count());
      };
      shortest_paths_by_rows(context_, graph, take, {}, {.method = method, .sources = Vertices{}});
      EXPECT_EQ(calls, 1);
    }
  }
}

TEST_F(Questions, SearchesWidenAndRefuseAsTheDenseMethodDoes) {
  const auto outcome = [&](const Graph& graph, Precision precision, Method method) {
    try {
      const auto [table, run] =
          shortest_paths(context_, graph, {.precision = precision}, {.method = method});
      return testing::PrintToString(std::tuple(run.type, table.is_float64(), table.at(0, 2)));
    } catch (const UnsupportedError& error) {
      return std::string(error.what());
    }
  };
  for (const double length : {32766.0, 32767.0, 0x1p24 - 1, 0x1p24, 0x1p24 + 1, 0x1p30 - 2,
                              0x1p30 - 1, 0x1p53 - 1, 0x1p53, 5.5, 1e308}) {
    // The samples miss the only edges.
    const Graph graph(100, {{0, 1, length - 5}, {1, 2, 5}});
    for (const auto precision :
         {Precision::automatic, Precision::i32, Precision::f32, Precision::f64}) {
      EXPECT_EQ(outcome(graph, precision, Method::dijkstra),
                outcome(graph, precision, Method::dense));
    }
  }
  EXPECT_THROW(search(line_of({1e308, 1e308, 1e308, 0.5}), Precision::f64,
                      {.sources = Vertices{0}, .targets = Vertices{4}}),
               UnsupportedError);
  EXPECT_THROW(search(line_of({-0x1p52, -0x1p52})), UnsupportedError);
  EXPECT_THROW(search(Graph(2, {{0, 1, 1}, {1, 0, -2}})), NegativeCycleError);
  EXPECT_EQ(search(line_of({1e-320, 1e-320, 0})).distances.at(0, 3), 2 * 1e-320);
}

TEST_F(Questions, AFractionLiesWithinItself) {
  for (const Method method : every_method) {
    const PathOptions paths{.method = method, .max_distance = 0.1};
    const Matrix table = shortest_paths(context_, line_of({0.1, 0.2}), {}, paths).distances;
    EXPECT_EQ(table.at(0, 1), 0.1);
    EXPECT_EQ(table.at(0, 2), unreachable);
  }
}

TEST_F(Questions, ASymmetricGraphGivesASymmetricTable) {
  std::mt19937 random(4);
  std::vector<Edge> edges;
  for (int i = 1; i < 80; ++i) {
    const Edge edge{i, static_cast<int>(random() % i), static_cast<double>(random() % 999) / 7};
    edges.insert(edges.end(), {edge, {edge.target, edge.source, edge.weight}});
  }
  const Matrix table = search(Graph(80, edges), Precision::f64).distances;
  for (int pair = 0; pair < 80 * 80; ++pair) {
    ASSERT_EQ(table.at(pair / 80, pair % 80), table.at(pair % 80, pair / 80));
  }
}

detail::search::Network network_of(const Graph& graph) {
  Context context;
  const JobOptions job;
  detail::apsp::Passes passes(context.engine(), {});
  detail::apsp::Numbers numbers(passes, graph, job, {}, {});
  return {numbers, {}};
}

TEST(Dijkstra, GivesUpBucketsThatAreFarTooWide) {
  // Each vertex has a shorter way for every extra edge that it takes.
  constexpr int n = 200;
  std::vector<Edge> edges;
  for (int a = 0; a < n; ++a) {
    for (int b = 0; b < a; ++b) edges.push_back({a, b, 1.0 * (a - b) * (a - b)});
  }
  const Monitor monitor;
  const detail::search::Network network = network_of(Graph(n, edges));
  detail::search::Dijkstra dijkstra(network, 1e9, monitor);
  dijkstra.search(n - 1, {}, unreachable);
  for (int node = 0; node < n; ++node) EXPECT_EQ(dijkstra.length(node), n - 1 - node);
  EXPECT_LT(dijkstra.effort().scans, 6 * n);
}

TEST(Dijkstra, StopsAtItsGoalsOrItsRadius) {
  const Monitor monitor;
  const detail::search::Network network = network_of(line_of(std::vector<double>(999, 2)));
  detail::search::Dijkstra dijkstra(network, 2, monitor);
  dijkstra.search(0, std::array{7, 3}, unreachable);
  EXPECT_EQ(dijkstra.length(7), 14);
  EXPECT_LT(dijkstra.reached().size(), 10U);
  dijkstra.search(500, {}, 14);
  EXPECT_EQ(dijkstra.length(507), 14);
  EXPECT_EQ(dijkstra.length(7), unreachable);
  EXPECT_LT(dijkstra.reached().size(), 10U);
}

TEST_F(Questions, ALargeGraphNeedsNoMatrix) {
  const Graph graph = line_of(std::vector<double>(2'000'000, 3));
  const std::array<VertexPair, 1> pair{{{5, 1005}}};
  const PairDistances found = pair_distances(context_, graph, pair);
  EXPECT_EQ(found.distances.front(), 3000);
  EXPECT_EQ(found.run.method, "dijkstra");
  EXPECT_EQ(found.run.device.backend, Backend::cpu);
  EXPECT_NE(found.run.method_reason, "");
  EXPECT_THROW(std::ignore = shortest_paths(context_, graph), MemoryError);
}

TEST_F(Questions, AHugeVertexCountIsRefused) {
  const Graph graph(std::numeric_limits<std::int32_t>::max(), {{0, 1, 1}});
  for (const Method method : every_method) {
    EXPECT_THROW(std::ignore = shortest_paths(context_, graph, {}, {.method = method}),
                 MemoryError);
  }
}

TEST_F(Questions, BadOptionsAreRefused) {
  const Graph graph = line_of({1, 2});
  EXPECT_THROW(search(graph, {}, {.sources = Vertices{3}}), InputError);
  EXPECT_THROW(search(graph, {}, {.targets = Vertices{-1}}), InputError);
  EXPECT_THROW(search(graph, {}, {.max_distance = std::nan("")}), InputError);
  const std::array<VertexPair, 1> outside{{{0, 3}}};
  EXPECT_THROW(std::ignore = pair_distances(context_, graph, outside), InputError);
  EXPECT_THROW(std::ignore = pair_distances(context_, graph, {}, {}, {.sources = Vertices{0}}),
               InputError);
  EXPECT_THROW(std::ignore = summarize(context_, Matrix(1, 1, {0}), {.sources = Vertices{}}),
               InputError);
  EXPECT_THROW(std::ignore = shortest_paths(context_, graph, {.variant = "tuned"}, by_search()),
               UnsupportedError);
  Context gl({.backend = Backend::gl_compute});
  EXPECT_THROW(std::ignore = shortest_paths(gl, graph, {}, by_search()), UnsupportedError);
}

TEST_F(Questions, AMeanSurvivesASumThatFloat64CannotHold) {
  const Matrix table(1, 9, std::vector<double>(9, 4e307));
  EXPECT_EQ(summarize(context_, table).mean, 4e307);
}

TEST(Searching, ReportsProgressOnItsOwnThreadAndStopsWhenAsked) {
  Context context({.backend = Backend::cpu, .threads = 1});
  std::stop_source stop;
  std::vector<double> fractions;
  const auto watch = [&](std::string_view, double fraction) {
    fractions.push_back(fraction);
    if (fraction > 0.2) stop.request_stop();
  };
  const Graph graph = random_sample(120, Weights::small, 2).graph;
  const JobOptions job{.monitor = {watch, stop.get_token()}};
  EXPECT_THROW(std::ignore = summarize_paths(context, graph, job, by_search()), Cancelled);
  EXPECT_TRUE(std::ranges::is_sorted(fractions));
  EXPECT_LT(fractions.back(), 0.25);

  Context many({.backend = Backend::cpu, .threads = 4});
  const auto check_thread = [caller = std::this_thread::get_id()](std::string_view, double) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
  };
  std::ignore = summarize_paths(many, graph, {.monitor = {check_thread}}, by_search());
}

}  // namespace
}  // namespace runnel::networks
