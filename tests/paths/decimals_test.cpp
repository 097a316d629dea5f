// Decimal weights, held bit for bit to arithmetic on whole numbers.
#include "graph/decimals.hpp"

#include <fmt/core.h>

#include <random>
#include <string>

#include "on_backend.hpp"
#include "paths/playback.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::decimals {
namespace {

using Table = std::vector<std::vector<std::int64_t>>;
constexpr std::int64_t none = std::int64_t{1} << 60;
constexpr double endless = std::numeric_limits<double>::infinity();

/// What a file's reader would make of these digits.
double spelt(std::int64_t units, int places) {
  return units >= none / 2 ? endless : std::stod(fmt::format("{}e-{}", units, places));
}

struct Kind {
  int places;
  std::int64_t least;
  std::int64_t choices;
  std::int64_t slope = 0;  ///< Makes edges negative, but no cycle.
};

struct Network {
  Graph graph;
  Table weights;
  Table distances;
};

/// The seed also decides whether it has a terminal, and whether it is held as a matrix.
Network random_network(int n, const Kind& kind, unsigned seed) {
  std::mt19937_64 random(seed);
  Table weights(n, std::vector(n, none));
  for (int left = 3 * n; left > 0; --left) {
    const auto a = static_cast<int>(random() % n);
    const auto b = static_cast<int>(random() % n);
    const auto drawn = static_cast<std::int64_t>(random() % kind.choices);
    if (a != b) weights[a][b] = kind.least + drawn + kind.slope * (a % 7 - b % 7);
  }
  std::vector<Edge> edges;
  std::vector<double> entries;
  for (int i = 0; i < n * n; ++i) {
    entries.push_back(spelt(weights[i / n][i % n], kind.places));
    edges.push_back({i / n, i % n, entries.back()});
  }
  const int terminal = seed % 2 == 0 ? 5 : -1;
  GraphOptions options;
  if (terminal >= 0) options.terminals = {terminal};

  Table distances = weights;
  for (int k = 0; k < n; ++k) distances[k][k] = 0;
  for (int k = 0; k < n; ++k) {
    for (int a = 0; a < n && k != terminal; ++a) {
      for (int b = 0; b < n && distances[a][k] < none; ++b) {
        if (a == b || distances[k][b] == none) continue;
        distances[a][b] = std::min(distances[a][b], distances[a][k] + distances[k][b]);
      }
    }
  }
  return {seed % 3 == 0 ? Graph(Matrix(n, n, entries), options) : Graph(n, edges, options), weights,
          distances};
}

void expect_exact(Context& context, const Network& network, int places, const JobOptions& job,
                  Method method, std::int64_t limit) {
  const PathOptions paths{.method = method, .max_distance = spelt(limit, places)};
  const Matrix found = shortest_paths(context, network.graph, job, paths).distances;
  ASSERT_TRUE(found.is_float64());
  std::int64_t sum = 0;
  std::vector<VertexPair> pairs;
  std::vector<double> expected;
  for (std::int64_t a = 0; a < found.rows(); ++a) {
    for (std::int64_t b = 0; b < found.columns(); ++b) {
      const std::int64_t units = network.distances[a][b];
      const bool is_kept = units < none && (units <= limit || a == b);
      pairs.push_back({a, b});
      expected.push_back(is_kept ? spelt(units, places) : endless);
      ASSERT_EQ(found.at(a, b), expected.back()) << a << " to " << b;
      if (!is_kept) continue;
      sum += units;
      if (a % 8 != 0) continue;
      const std::vector<std::int64_t> route = find_path(network.graph, found, a, b);
      std::int64_t length = 0;
      for (std::size_t i = 1; i < route.size(); ++i)
        length += network.weights[route[i - 1]][route[i]];
      ASSERT_EQ(length, units) << "the route from " << a << " to " << b;
    }
  }
  EXPECT_EQ(summarize(context, found).sum, spelt(sum, places));
  if (limit == none) return;
  EXPECT_EQ(summarize_paths(context, network.graph, job, paths).summary.sum, spelt(sum, places));
  EXPECT_EQ(pair_distances(context, network.graph, pairs, job, paths).distances, expected);
}

class DecimalPaths : public OnBackend {};

TEST_P(DecimalPaths, HaveExactDistancesLimitsAndRoutesByEveryMethod) {
  const bool has_float64 = GetParam() != Backend::gl_fragment;
  unsigned seed = 0;
  for (const Kind kind : {Kind{1, 0, 40}, Kind{1, 1, 1}, Kind{2, 15'000'000, 3},
                          Kind{2, 0, 300, 10'000'050}, Kind{9, 1, 1'000'000'000'000}}) {
    if (kind.places == 9 && !has_float64) continue;
    for (const Method method : {Method::dense, Method::sparse, Method::dijkstra}) {
      if (method == Method::dijkstra && GetParam() != Backend::cpu) continue;
      SCOPED_TRACE(testing::Message() << to_string(method) << ", seed " << ++seed);
      const Network network = random_network(67, kind, seed);
      std::vector<std::int64_t> all;
      for (const auto& row : network.distances) all.insert(all.end(), row.begin(), row.end());
      std::ranges::sort(all);
      const std::int64_t limit = all[all.size() / 4];
      const JobOptions wide{.precision = has_float64 ? Precision::f64 : Precision::i32};
      expect_exact(context(), network, kind.places, {}, method, none);
      expect_exact(context(), network, kind.places, {}, method, limit);
      expect_exact(context(), network, kind.places, wide, method, limit - 1);
    }
  }
}

TEST_P(DecimalPaths, StayInFloat32WhereThatIsAskedForOrGiven) {
  const Graph listed(3, {{0, 1, 1.1}, {1, 2, 2.2}});
  const auto asked =
      shortest_paths(context(), listed, {.precision = Precision::f32}, {.max_distance = 3.3});
  EXPECT_FALSE(asked.distances.is_float64());
  EXPECT_EQ(asked.distances.at(0, 2), 3.3F);

  const Graph given(Matrix(2, 2, std::vector{0.0F, 2.75F, 1e9F, 0.0F}), {.terminals = {0}});
  for (const Method method : {Method::automatic, Method::dense, Method::sparse}) {
    const auto [distances, run] = shortest_paths(context(), given, {}, {method});
    EXPECT_EQ(run.type, "f32");
    EXPECT_FALSE(distances.is_float64());
    EXPECT_EQ(distances.at(0, 1), 2.75);
  }
}

TEST_P(DecimalPaths, GiveWayToFloat64OrToARefusalThatOffersFloat32) {
  for (const double heavy : {1.0 / 3, 123456789.01}) {
    const Graph graph(3, {{0, 1, heavy}, {1, 2, 0.5}});
    try {
      const auto [distances, run] = shortest_paths(context(), graph);
      EXPECT_EQ(run.type, "f64");
      EXPECT_EQ(distances.at(0, 1), heavy);
    } catch (const UnsupportedError& error) {
      EXPECT_EQ(GetParam(), Backend::gl_fragment);
      EXPECT_EQ(std::ranges::count(error.remedies(), "f32", &Remedy::value), 1);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, DecimalPaths, every_backend(), OnBackend::name);

TEST(Decimals, CountTheirTrueUnitsUpToTheLimit) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    const auto own = static_cast<int>(random() % 10);
    const auto places = own + static_cast<int>(random() % (10 - own));
    const auto ratio = static_cast<std::int64_t>(std::pow(10, places - own));
    // Of more than 15 digits, a float64 may be the nearest to several decimals.
    const std::int64_t most = std::min<std::int64_t>(4e15, (std::int64_t{1} << 53) / ratio);
    const auto digits = static_cast<std::int64_t>(random() % most) * (trial % 2 == 0 ? 1 : -1);
    const double value = spelt(digits, own);
    const detail::apsp::Scale scale(places);
    ASSERT_LE(detail::apsp::places_of(value), own) << digits << "e-" << own;
    ASSERT_EQ(scale.to_units(value), digits * ratio) << digits << "e-" << own << " in " << places;
    ASSERT_EQ(scale.from_units(scale.to_units(value)), value);
  }
  for (const double other : {1e-10, 1.0 / 3, 0.1 + 0.2, double{0.1F}}) {
    EXPECT_EQ(detail::apsp::places_of(other), detail::apsp::not_decimal) << other;
  }
}

TEST(Decimals, OfParallelEdgesAreSummedExactly) {
  const Graph graph(2, {{0, 1, 0.1}, {0, 1, 0.2}, {0, 1, 0.004}}, {.duplicates = Duplicates::sum});
  EXPECT_EQ(graph.edges_from(0).front().weight, 0.304);
}

TEST(Decimals, StayExactBesideAHugeEdgeThatNoPathTakes) {
  Context context({.backend = Backend::cpu});
  const Graph graph(3, {{0, 1, 1.1}, {1, 2, 2.2}, {0, 2, 1e30}});
  for (const Method method : {Method::dense, Method::sparse, Method::dijkstra}) {
    EXPECT_EQ(shortest_paths(context, graph, {}, {method}).distances.at(0, 2), 3.3);
  }
}

TEST(Decimals, StayExactWithinALimitWhateverLiesBeyondIt) {
  Context context({.backend = Backend::cpu});
  for (const double far : {1e15, 1e30, 1e300}) {
    const Graph graph(4, {{0, 1, 1.1}, {1, 2, 2.2}, {2, 3, far}, {0, 2, 1e308}});
    for (const Method method : {Method::dense, Method::sparse, Method::dijkstra}) {
      const Matrix found =
          shortest_paths(context, graph, {}, {.method = method, .max_distance = 3.3}).distances;
      EXPECT_EQ(found.at(0, 2), 3.3);
      EXPECT_EQ(found.at(2, 3), endless);
    }
  }
}

TEST(Decimals, AreRefusedWhereANegativeWeightWouldRoundThemAway) {
  Context context({.backend = Backend::cpu});
  const auto beside = [](double weight) { return Graph(3, {{0, 1, 0.01}, {2, 1, weight}}); };
  EXPECT_EQ(shortest_paths(context, beside(-1e13)).distances.at(0, 1), 0.01);
  EXPECT_THROW(std::ignore = shortest_paths(context, beside(-1e15)), UnsupportedError);
}

TEST(Decimals, AreAddedInFloat64WhereUnitsWouldRound) {
  constexpr double huge = 0x1p53 - 1;
  constexpr int n = 3000;  // So that rows come in several blocks, of which the last has the edge.
  Context context({.backend = Backend::cpu, .threads = 1});
  const Graph small(4, {{0, 1, 0.5}, {3, 2, huge}});
  for (const Method method : {Method::dense, Method::sparse, Method::dijkstra}) {
    for (const Precision precision : {Precision::automatic, Precision::f64}) {
      EXPECT_EQ(shortest_paths(context, small, {precision}, {method}).distances.at(3, 2), huge);
    }
  }
  EXPECT_EQ(min_plus(context, Matrix(2, 1, {huge, 0.5}), Matrix(1, 1, {0})).product.at(0, 0), huge);

  std::vector<double> to_first;
  const auto take = [&](std::int64_t first, const Matrix& rows) {
    ASSERT_EQ(first, std::ssize(to_first));
    ASSERT_TRUE(rows.is_float64());
    for (std::int64_t i = 0; i < rows.rows(); ++i) to_first.push_back(rows.at(i, 0));
  };
  shortest_paths_by_rows(context, Graph(n, {{1, 0, 0.5}, {n - 1, 0, huge}}), take, {},
                         {Method::dijkstra});
  ASSERT_EQ(to_first.size(), n);
  EXPECT_EQ(to_first[1], 0.5);
  EXPECT_EQ(to_first.back(), huge);
}

TEST(Decimals, MakeANegativeCycleOfTheirLastPlace) {
  Context context({.backend = Backend::cpu});
  const auto ring = [](double last) {
    return Graph(3, {{0, 1, 70000.7}, {1, 2, 0.1}, {2, 0, last}});
  };
  EXPECT_EQ(shortest_paths(context, ring(-70000.8)).distances.at(1, 0), -70000.7);
  EXPECT_THROW(std::ignore = shortest_paths(context, ring(-70000.800000001)), NegativeCycleError);
}

TEST(Decimals, ArePlayedBackAsTheyWereGiven) {
  Context context({.backend = Backend::cpu});
  const auto recording = detail::apsp::record_solve(context, Graph(3, {{0, 1, 1.1}, {1, 2, 2.2}}));
  EXPECT_EQ(recording.matrix(0).at(0, 1), 1.1);
  EXPECT_EQ(recording.matrix(recording.frames.size() - 1).at(0, 2), 3.3);
}

TEST(OtherFractions, AreTracedInFloat64EvenWhereTheirDistancesFitFloat32) {
  Context context({.backend = Backend::cpu});
  const Graph graph(3, {{0, 2, 2 + 1e-7 / 3}, {0, 1, 1}, {1, 2, 1}});
  const Matrix distances = shortest_paths(context, graph).distances;
  EXPECT_EQ(find_path(graph, distances, 0, 2), (std::vector<std::int64_t>{0, 1, 2}));
}

}  // namespace
}  // namespace runnel::decimals
