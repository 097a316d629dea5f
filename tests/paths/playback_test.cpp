// Recordings against plain Floyd-Warshall, frame by frame, on every back end and variant.
#include "paths/playback.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <random>
#include <utility>

#include "on_backend.hpp"

namespace runnel::detail::apsp {
namespace {

using Entries = std::vector<double>;
constexpr double no_path_yet = std::numeric_limits<double>::infinity();

Entries entries_of(const Matrix& matrix) {
  Entries entries(matrix.rows() * matrix.columns());
  for (std::int64_t row = 0; row < matrix.rows(); ++row) {
    matrix.read_row(row, std::span(entries).subspan(row * matrix.columns(), matrix.columns()));
  }
  return entries;
}

/// Weights are multiples of `unit`. Heights make many of them negative, but no cycle.
Graph sparse_graph(std::int32_t n, double unit = 1, int highest = 0, bool directed = true) {
  std::mt19937 random(n);
  const auto below = [&](int limit) { return static_cast<std::int32_t>(random() % limit); };
  std::vector<int> height(n);
  for (int& value : height) value = below(highest + 1);
  std::vector<Edge> edges(std::size_t{3} * n);
  for (Edge& edge : edges) {
    edge = {below(n), below(n)};
    edge.weight = unit * (below(100) + height[edge.source] - height[edge.target]);
  }
  return {n, std::move(edges), {.directed = directed}};
}

Entries weights_of(const Graph& graph) {
  const std::int64_t n = graph.vertex_count();
  Entries weights(n * n, no_path_yet);
  for (std::int64_t i = 0; i < n; ++i) {
    for (const Edge& edge : graph.edges_from(i)) weights[i * n + edge.target] = edge.weight;
    weights[i * n + i] = 0;
  }
  return weights;
}

void pass_through(Pivot pivot, std::int64_t n, Entries& entries) {
  for (std::int64_t k = pivot.first; k < pivot.last; ++k) {
    for (std::int64_t i = 0; i < n; ++i) {
      for (std::int64_t j = 0; j < n; ++j) {
        entries[i * n + j] = std::min(entries[i * n + j], entries[i * n + k] + entries[k * n + j]);
      }
    }
  }
}

Phase phase_that_owns(Pivot pivot, std::int64_t row, std::int64_t column) {
  const bool in_row = pivot.first <= row && row < pivot.last;
  const bool in_column = pivot.first <= column && column < pivot.last;
  if (in_row && in_column) return Phase::pivot_tile;
  return in_row || in_column ? Phase::row_and_column : Phase::rest;
}

/// A phase gives its own region the values that the plain loop has after the round's pivots, and
/// leaves all else alone.
void check_frames(const Graph& graph, const Recording& recording) {
  const std::int64_t n = graph.vertex_count();
  Entries plain = weights_of(graph);
  Entries expected = plain;
  ASSERT_TRUE(entries_of(recording.matrix(0)) == expected);
  for (std::size_t number = 1; number < recording.frames.size(); ++number) {
    SCOPED_TRACE(testing::Message() << "n and seed " << n << ", frame " << number);
    const Frame& frame = recording.frames[number];
    if (frame.round != recording.frames[number - 1].round) pass_through(frame.pivot, n, plain);
    std::int64_t changed = 0;
    for (std::int64_t i = 0; i < n; ++i) {
      for (std::int64_t j = 0; j < n; ++j) {
        if (phase_that_owns(frame.pivot, i, j) != frame.phase) continue;
        changed += std::exchange(expected[i * n + j], plain[i * n + j]) != plain[i * n + j];
      }
    }
    ASSERT_TRUE(entries_of(recording.matrix(number)) == expected);
    ASSERT_TRUE(frame.phase != Phase::rest || expected == plain);
    ASSERT_EQ(frame.changed, changed);
    ASSERT_EQ(frame.reachable, n * n - n - std::ranges::count(expected, no_path_yet));
  }
}

class Playback : public OnBackend {
 protected:
  Recording record_and_check(const Graph& graph, const RecordingOptions& options = {}) {
    Recording recording = record_solve(context(), graph, options);
    EXPECT_EQ(recording.run.device.backend, GetParam());
    check_frames(graph, recording);
    EXPECT_TRUE(
        entries_of(recording.matrix(recording.frames.size() - 1)) ==
        entries_of(shortest_paths(context(), graph, options.job, {Method::dense}).distances));
    return recording;
  }
};

TEST_P(Playback, EveryVariantFollowsThePlainLoop) {
  for (const Variant& variant : context().engine().registry().variants) {
    if (variant.job != "apsp" || variant.backend != GetParam()) continue;
    SCOPED_TRACE(variant.name);
    const bool per_pivot = variant.name == "per-pivot";
    const std::int32_t n = per_pivot ? 67 : 139;
    const Recording recording =
        record_and_check(sparse_graph(n), {.job = {.variant = variant.name}});
    EXPECT_EQ(recording.run.variant, variant.name);
    EXPECT_EQ(recording.pivot_depth, recording.tiling.close_size);
    EXPECT_EQ(recording.frames.size(),
              1 + (per_pivot ? n : 3 * ceil_div(n, recording.pivot_depth)));
  }
}

TEST_P(Playback, ShowsOnlyTheOutermostRoundsOfADeepPivot) {
  const Recording recording = record_and_check(sparse_graph(139), {.pivot_depth = 130});
  EXPECT_EQ(recording.pivot_depth, std::min(128, recording.tiling.pivot_depth));
  EXPECT_EQ(recording.frames.size(), 1 + 3 * ceil_div(139, recording.pivot_depth));
}

TEST_P(Playback, TakesGraphsOfATileOrLess) {
  EXPECT_EQ(record_and_check(Graph(0, {})).frames.size(), 1);
  for (const std::int32_t n : {1, 2, 63, 64, 65}) record_and_check(sparse_graph(n));
}

TEST_P(Playback, ShowsNegativeWeightsAsTheyWereGiven) {
  EXPECT_TRUE(record_and_check(sparse_graph(131, 1, 500)).reweighted);
}

TEST_P(Playback, ShowsFractions) {
  EXPECT_EQ(record_and_check(sparse_graph(131, 0.125)).run.decimal_places, 3);
}

TEST_P(Playback, WorksOnBothHalvesOfASymmetricMatrix) {
  EXPECT_FALSE(record_and_check(sparse_graph(131, 1, 0, false)).run.symmetric);
}

TEST_P(Playback, StartsAgainInWiderLanesWhenOnlyADetourOutgrowsThem) {
  // A long chain, and a hub that comes last and makes every distance short.
  constexpr std::int32_t hub = 69;
  std::vector<Edge> edges;
  for (std::int32_t vertex = 0; vertex < hub; ++vertex) {
    edges.insert(edges.end(), {{vertex, vertex + 1, 900}, {vertex, hub, 1}, {hub, vertex, 1}});
  }
  const Graph graph(hub + 1, std::move(edges));
  const Recording recording = record_and_check(graph);
  EXPECT_EQ(recording.run.type, "i32");
  const bool starts_narrow =
      shortest_paths(context(), graph, {}, {Method::dense}).run.type == "u16";
  EXPECT_EQ(recording.outgrown_types,
            std::vector<ElementType>(starts_narrow ? 1 : 0, ElementType::u16));
}

TEST_P(Playback, KeepsToItsBudget) {
  const Graph graph = sparse_graph(139);
  const std::int64_t bytes = record_solve(context(), graph).bytes;
  EXPECT_EQ(record_solve(context(), graph, {.budget_bytes = bytes}).bytes, bytes);
  EXPECT_THROW(std::ignore = record_solve(context(), graph, {.budget_bytes = bytes - 1}),
               RecordingTooLarge);
}

TEST_P(Playback, StopsAtTheNextPhase) {
  std::stop_source source;
  int reports = 0;
  const Monitor monitor{[&](std::string_view, double) {
                          if (++reports == 2) source.request_stop();
                        },
                        source.get_token()};
  EXPECT_THROW(
      std::ignore = record_solve(context(), sparse_graph(139), {.job = {.monitor = monitor}}),
      Cancelled);
  EXPECT_EQ(reports, 2);
}

INSTANTIATE_TEST_SUITE_P(Backends, Playback, every_backend(), OnBackend::name);

}  // namespace
}  // namespace runnel::detail::apsp
