// The methods that hold no matrix, on awkward graphs and for every kind of question, against a
// plain loop.
#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "generate/generate.hpp"
#include "graph/graph_data.hpp"
#include "on_backend.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::apsp {
namespace {

using Rows2d = std::vector<std::vector<double>>;

/// Weights are whole numbers of `unit`s in 1, so that the plain loop is exact.
struct Awkward {
  const char* name;
  int heaviest = 50;
  double unit = 1;
  int tilt = 0;
  bool directed = true;
  int zones = 0;
  int lightest = 0;
};

constexpr std::array awkward_graphs{
    Awkward{.name = "zero weights", .heaviest = 3},
    Awkward{.name = "equal weights", .heaviest = 2, .lightest = 2},
    Awkward{.name = "undirected decimals", .heaviest = 999, .unit = 100, .directed = false},
    Awkward{.name = "negative decimals and zones", .unit = 10, .tilt = 200, .zones = 9},
    Awkward{.name = "past 32 bits", .heaviest = 2'000'000'000, .zones = 3},
};

/// Roads in several parts, with one-way links, parallel edges, loops and some long links.
struct AwkwardGraph {
  AwkwardGraph(const Awkward& kind, std::int32_t n, std::uint64_t seed)
      : plain(n, std::vector(n, infinity)) {
    std::mt19937_64 random(seed);
    const auto any_vertex = [&] { return static_cast<std::int32_t>(random() % n); };
    std::vector<Edge> arcs = arcs_of(road_network({.vertices = n - n / 8, .seed = seed}).graph);
    std::erase_if(arcs, [&](const Edge&) { return random() % 5 == 0; });
    for (int i = 0; i < n / 8; ++i) arcs.push_back(arcs[random() % arcs.size()]);
    for (int i = 0; i < n / 8; ++i) arcs.push_back({any_vertex(), any_vertex()});
    const auto height = [&](std::int32_t vertex) { return vertex * 37 % (kind.tilt + 1); };
    for (Edge& arc : arcs) {
      const auto drawn = static_cast<double>(random() % (kind.heaviest - kind.lightest + 1));
      const double units = kind.lightest + drawn + height(arc.source) - height(arc.target);
      arc.weight = units / kind.unit;
      plain[arc.source][arc.target] = std::min(plain[arc.source][arc.target], units);
      if (!kind.directed) plain[arc.target][arc.source] = plain[arc.source][arc.target];
    }
    std::vector<std::int64_t> zones(std::min(kind.zones, n));
    std::iota(zones.begin(), zones.end(), 0);
    graph = Graph(n, arcs, {.directed = kind.directed, .terminals = zones});

    for (std::int32_t via = kind.zones; via < n; ++via) {
      for (std::vector<double>& row : plain) {
        for (std::int32_t j = 0; j < n; ++j) row[j] = std::min(row[j], row[via] + plain[via][j]);
      }
    }
    for (std::int32_t i = 0; i < n; ++i) {
      plain[i][i] = 0;
      for (double& distance : plain[i]) distance /= kind.unit;
    }
  }

  [[nodiscard]] Rows2d table(const PathOptions& paths) const {
    std::vector<std::int64_t> all(plain.size());
    std::iota(all.begin(), all.end(), 0);
    Rows2d rows;
    for (const std::int64_t source : paths.sources.value_or(all)) {
      rows.emplace_back();
      for (const std::int64_t target : paths.targets.value_or(all)) {
        const double distance = plain[source][target];
        rows.back().push_back(distance > paths.max_distance.value_or(infinity) ? infinity
                                                                               : distance);
      }
    }
    return rows;
  }

  Graph graph{0, {}};
  Rows2d plain;
};

Rows2d rows_of(const Matrix& matrix) {
  Rows2d rows(matrix.rows(), std::vector<double>(matrix.columns()));
  for (std::int64_t i = 0; i < matrix.rows(); ++i) matrix.read_row(i, rows[i]);
  return rows;
}

class RowMethods : public OnBackend {
 protected:
  /// Calls check(case, graph, method) for each method, and for a prepared graph.
  void for_each_way(std::int32_t n, const auto& check) {
    for (const Awkward& kind : awkward_graphs) {
      const AwkwardGraph made(kind, n, n + kind.heaviest);
      const Graph prepared = prepare(host_, made.graph);
      for (const auto& [graph, method] : {std::pair(&made.graph, Method::sparse),
                                          {&made.graph, Method::bellman_ford},
                                          {&prepared, Method::sparse}}) {
        SCOPED_TRACE(testing::Message() << kind.name << " by " << to_string(method)
                                        << (graph->is_prepared() ? ", prepared" : ""));
        check(made, *graph, method);
      }
    }
  }

  Context host_{{.backend = Backend::cpu}};
};

TEST_P(RowMethods, GiveEveryDistanceAndItsSummary) {
  for (const std::int32_t n : {1, 33, 141}) {
    for_each_way(n, [&](const AwkwardGraph& made, const Graph& graph, Method method) {
      const ShortestPaths found = shortest_paths(context(), graph, {}, {method});
      EXPECT_EQ(found.run.method, to_string(method));
      EXPECT_EQ(found.run.device.backend, GetParam());
      EXPECT_TRUE(rows_of(found.distances) == made.plain);

      const DistanceSummary summary = summarize_paths(context(), graph, {}, {method}).summary;
      const DistanceSummary of_matrix = summarize(host_, found.distances);
      EXPECT_EQ(summary.reachable_pairs, of_matrix.reachable_pairs);
      EXPECT_EQ(summary.min, of_matrix.min);
      EXPECT_EQ(summary.max, of_matrix.max);
      EXPECT_NEAR(summary.sum.value_or(0), of_matrix.sum.value_or(0), 1e-6);
    });
  }
}

TEST_P(RowMethods, GiveTablesWithinALimitWholeOrAsLists) {
  for_each_way(90, [&](const AwkwardGraph& made, const Graph& graph, Method method) {
    PathOptions paths{method, {{70, 2, 2, 89, 31}}, {{5, 2, 60, 5, 0, 31, 44, 12}}};
    EXPECT_TRUE(rows_of(shortest_paths(context(), graph, {}, paths).distances) ==
                made.table(paths));

    // A distance of exactly the limit is within it.
    std::vector<double> sorted = made.plain[40];
    std::ranges::sort(sorted);
    paths = {.method = method, .max_distance = sorted[6] < infinity ? sorted[6] : 20};
    Rows2d expected = made.table(paths);
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i][i] = infinity;
    Rows2d listed;
    const auto take = [&](const ReachedRows& rows) {
      for (std::int64_t i = 0; i < rows.rows(); ++i) {
        listed.emplace_back(90, infinity);
        for (auto entry = rows.starts[i]; entry < rows.starts[i + 1]; ++entry) {
          listed.back()[rows.columns[entry]] = rows.distances[entry];
        }
      }
    };
    std::ignore = solve_paths(context(), graph, {.paths = paths, .take_reached = take});
    EXPECT_TRUE(listed == expected);
    listed.clear();
    paths.method = Method::dijkstra;
    std::ignore = solve_paths(host_, graph, {.paths = paths, .take_reached = take});
    EXPECT_TRUE(listed == expected);
  });
}

TEST_P(RowMethods, GivePairsAndTheRoutesOfSearches) {
  for_each_way(77, [&](const AwkwardGraph& made, const Graph& graph, Method method) {
    std::vector<VertexPair> pairs;
    std::vector<double> expected;
    for (std::int64_t i = 0; i < 200; ++i) {
      pairs.push_back({i * 5 % 77, i * i % 77});
      expected.push_back(made.plain[pairs.back().source][pairs.back().target]);
    }
    EXPECT_EQ(pair_distances(context(), graph, pairs, {}, {method}).distances, expected);
    for (const VertexPair ends : std::span(pairs).first(GetParam() == Backend::cpu ? 200 : 3)) {
      const Route found = *solve_paths(context(), graph, {.paths = {method}, .route = ends}).route;
      const Route searched =
          *solve_paths(host_, made.graph, {.paths = {Method::dijkstra}, .route = ends}).route;
      EXPECT_EQ(found.vertices, searched.vertices);
      EXPECT_EQ(found.distance.value_or(infinity), made.plain[ends.source][ends.target]);
    }
  });
}

TEST_P(RowMethods, HoldOnlyAFewBandsOnASmallDevice) {
  const AwkwardGraph made(awkward_graphs[0], 450, 1);
  // The matrix would take 810,000 bytes.
  Context limited({.backend = GetParam(), .memory_bytes = 400'000});
  for (const Method method : {Method::sparse, Method::bellman_ford}) {
    Rows2d found;
    const auto take = [&](std::int64_t, const Matrix& rows) {
      std::ranges::move(rows_of(rows), std::back_inserter(found));
    };
    const RunRecord run = shortest_paths_by_rows(limited, made.graph, take, {}, {method});
    EXPECT_EQ(run.device.backend, GetParam());
    EXPECT_TRUE(found == made.plain) << to_string(method);
  }
}

TEST_P(RowMethods, NameANegativeCycle) {
  const Graph graph(4, {{0, 1, 1}, {1, 2, -3}, {2, 1, 2}, {2, 3, 1}});
  for (const Method method : {Method::sparse, Method::bellman_ford}) {
    EXPECT_THROW(std::ignore = shortest_paths(context(), graph, {}, {method}), NegativeCycleError);
  }
  EXPECT_THROW(std::ignore = prepare(host_, graph), NegativeCycleError);
}

INSTANTIATE_TEST_SUITE_P(, RowMethods,
                         testing::Values(Backend::cuda, Backend::gl_compute, Backend::cpu),
                         OnBackend::name);

TEST(PreparedGraph, TakesAnotherGraphsOrderOnlyWhereItFits) {
  Context context({.backend = Backend::cpu});
  const AwkwardGraph made(awkward_graphs[0], 200, 1);
  for (const Graph& other : {AwkwardGraph(awkward_graphs[0], 200, 2).graph, Graph(3, {})}) {
    const Graph model = prepare(context, other);
    const Graph graph = prepare(context, made.graph, {}, &model);
    EXPECT_TRUE(rows_of(shortest_paths(context, graph, {}, {Method::sparse}).distances) ==
                made.plain);
  }
}

TEST(AutomaticMethod, SuitsTheGraphAndTheQuestion) {
  Context context({.backend = Backend::cpu, .threads = 2});
  const auto chosen = [&](const Graph& graph, const PathOptions& paths = {}) {
    return summarize_paths(context, graph, {}, paths).run.method;
  };
  const Graph roads = road_network({.vertices = 6000}).graph;
  EXPECT_EQ(chosen(roads), "sparse");
  EXPECT_EQ(chosen(roads, {.sources = {{7}}}), "dijkstra");
  EXPECT_EQ(chosen(complete_graph({.vertices = 500})), "dense");
  EXPECT_EQ(chosen(scale_free_graph({.vertices = 6000, .edges_per_vertex = 4})), "bellman-ford");
}

}  // namespace
}  // namespace runnel::detail::apsp
