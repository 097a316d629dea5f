// The playback view without its window: which part is recorded, the player, and the words.
#include <gtest/gtest.h>

#include <semaphore>

#include "generate/generate.hpp"
#include "gui/playback/replay.hpp"

namespace runnel::gui {
namespace {

Replay replay_of(const Graph& graph, const ReplayRequest& request = {}) {
  Context context({.backend = Backend::cpu});
  return make_replay(context, graph, request);
}

/// Vertex v leads to v + 1, and the labels count from 1.
Graph one_way_street(std::int32_t vertices) {
  std::vector<Edge> edges;
  for (std::int32_t vertex = 1; vertex < vertices; ++vertex)
    edges.push_back({vertex - 1, vertex, 2});
  return {vertices, std::move(edges), {.first_label = 1}};
}

Graph streets(std::int64_t vertices) {
  return detail::road_network({.vertices = vertices, .weights = {1, 100}}).graph;
}

bool mentions(const std::string& sentence, std::string_view words) {
  return sentence.find(words) != std::string::npos;
}

TEST(Replay, OfAPartIsConnectedAndKeepsLabelsAndWeights) {
  const Graph graph = streets(900);
  const Replay replay = replay_of(graph, {.vertices = 100});
  ASSERT_EQ(replay.graph.vertex_count(), 100);
  EXPECT_EQ(replay.frames().back().reachable, 100 * 99);
  EXPECT_TRUE(mentions(part_notice(replay), "100 of its 900 vertices."));
  const Matrix weights = replay.recording.matrix(0);
  for (std::int64_t row = 0; row < 100; ++row) {
    for (const Edge& edge : graph.edges_from(graph.find(replay.graph.label(row)).value())) {
      const auto column = replay.graph.find(graph.label(edge.target));
      EXPECT_TRUE(!column || weights.at(row, *column) == edge.weight);
    }
  }
}

TEST(Replay, OfAPartFollowsEdgesBothWays) {
  const Replay replay = replay_of(one_way_street(101), {.vertices = 5});
  EXPECT_EQ(replay.graph.label(0), "49");
  EXPECT_EQ(replay.graph.label(4), "53");
}

TEST(Replay, KeepsToTheLargestComponentUnlessTheWholeGraphFits) {
  const Graph graph(9, {{0, 1}, {4, 5}, {6, 5}});
  const Replay part = replay_of(graph, {.vertices = 8});
  EXPECT_TRUE(mentions(part_notice(part), "3 of its 9 vertices, its largest component"));
  const Replay whole = replay_of(graph, {.order = PivotOrder::outwards});
  EXPECT_EQ(whole.graph.vertex_count(), 9);
  EXPECT_EQ(whole.graph.label(0), "5");
  EXPECT_EQ(part_notice(whole), "");
}

TEST(Replay, ShrinksUntilItFitsItsBudget) {
  const Replay replay = replay_of(streets(400), {.recording = {.budget_bytes = 100'000}});
  EXPECT_EQ(replay.graph.vertex_count(), 100);
  EXPECT_LE(replay.recording.bytes, 100'000);
  EXPECT_TRUE(mentions(part_notice(replay), "would not fit"));
  EXPECT_THROW(replay_of(streets(400), {.recording = {.budget_bytes = 1}}), MemoryError);
}

TEST(Replay, OfPerPivotHasARoundAndAFrameForEachVertex) {
  const Replay replay =
      replay_of(one_way_street(600), {.recording = {.job = {.variant = "per-pivot"}}});
  EXPECT_EQ(replay.limit, ReplayLimit::per_pivot);
  EXPECT_EQ(replay.frames().size(), 513);
  EXPECT_EQ(round_title(replay, 7), "Round 7 of 512");
  EXPECT_TRUE(mentions(frame_purpose(replay, 1), "vertex, " + replay.graph.label(0)));
}

TEST(Replay, TotalsItsRounds) {
  const std::vector<RoundTotal> totals = replay_of(one_way_street(130)).round_totals();
  ASSERT_EQ(totals.size(), 3);
  EXPECT_EQ(totals[0].last_frame, 3);
  EXPECT_EQ(totals[0].changed, 65 * 64 / 2 - 64);
  EXPECT_EQ(totals[2].reachable, 130 * 129 / 2);
}

TEST(FramePainter, CatchesUpWithTheFrameWantedAndMarksItsChanges) {
  const Replay replay = replay_of(streets(200));
  std::binary_semaphore woken(0);
  FramePainter painter(replay.recording, paint_frame(replay.recording, 0),
                       [&] { woken.release(); });
  EXPECT_EQ(painter.show(3).frame, 0);
  woken.acquire();
  EXPECT_EQ(painter.show(5).frame, 3);
  woken.acquire();
  const FrameImage& still = painter.show(5);
  EXPECT_EQ(still.frame, 5);
  EXPECT_GT(replay.frames()[5].changed, 0);
  EXPECT_EQ(still.pyramid->statistics().census.marked, replay.frames()[5].changed);
}

TEST(Narration, TellsWhatEachPhaseChanged) {
  const Replay replay = replay_of(one_way_street(130));
  EXPECT_EQ(frame_outcome(replay, 0), "129 pairs are joined by an edge.");
  EXPECT_EQ(phase_title(replay, 1), "Phase 1: the pivot tile");
  // The first 64 vertices make 2,016 pairs, of which 63 are edges.
  EXPECT_EQ(frame_outcome(replay, 1),
            "1,953 cells changed: 1,953 got a first path, and 0 a shorter one.");
  EXPECT_EQ(frame_outcome(replay, 3), "No cell changed.");
  EXPECT_TRUE(mentions(frame_outcome(replay, 9), "final"));
  EXPECT_EQ(cell_change(replay, 1, 0, 5), "no path → 10");
  EXPECT_EQ(cell_change(replay, 2, 0, 5), "10");
  EXPECT_EQ(cell_change(replay, 0, 5, 0), "no path");
}

TEST(Narration, RemarksOnSymmetryAndReweighting) {
  EXPECT_TRUE(replay_remarks(replay_of(one_way_street(70))).empty());
  EXPECT_TRUE(mentions(replay_remarks(replay_of(one_way_street(3))).at(0), "one tile"));
  EXPECT_TRUE(
      mentions(replay_remarks(replay_of({2, {{0, 1}}, {.directed = false}})).at(1), "Symmetry"));
  EXPECT_TRUE(mentions(replay_remarks(replay_of({2, {{0, 1, -4}}})).at(1), "reweighted"));
}

/// The weights, and three rounds of three phases.
Player three_rounds() {
  std::vector<detail::apsp::Frame> frames(1);
  for (int round = 1; round <= 3; ++round) {
    for (const int changed : {1, 9, 5}) frames.push_back({.round = round, .changed = changed});
  }
  return Player(frames);
}

TEST(Player, OpensPausedOnTheBusiestPhaseOfTheMiddleRound) {
  EXPECT_EQ(three_rounds().position(), 5);
  EXPECT_EQ(three_rounds().advance(100, 1, Stride::phase), std::nullopt);
}

TEST(Player, StepsByPhaseOrRoundAndStopsAtTheEnds) {
  Player player = three_rounds();
  for (const std::size_t expected : {6, 9, 9}) {
    player.forward(Stride::round);
    EXPECT_EQ(player.position(), expected);
  }
  player.back(Stride::phase);
  EXPECT_EQ(player.position(), 8);
  for (const std::size_t expected : {6, 3, 0, 0}) {
    player.back(Stride::round);
    EXPECT_EQ(player.position(), expected);
  }
}

TEST(Player, PlaysAtItsRateSkipsNothingAndPausesAtTheEnd) {
  Player player = three_rounds();
  player.toggle(10);
  EXPECT_EQ(player.advance(10.25, 2, Stride::phase), 0.25);
  EXPECT_EQ(player.position(), 5);
  EXPECT_EQ(player.advance(10.625, 2, Stride::phase), 0.375);
  EXPECT_EQ(player.position(), 6);
  player.advance(99, 2, Stride::phase);
  EXPECT_EQ(player.position(), 7);
  EXPECT_EQ(player.advance(100, 2, Stride::round), std::nullopt);
  EXPECT_FALSE(player.playing());
  player.toggle(101);
  EXPECT_EQ(player.position(), 0);
  EXPECT_TRUE(player.playing());
}

}  // namespace
}  // namespace runnel::gui
