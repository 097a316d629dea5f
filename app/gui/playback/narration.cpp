#include "gui/playback/narration.hpp"

#include <fmt/core.h>

#include <cmath>

#include "gui/widgets/wording.hpp"

namespace runnel::gui {
namespace {

using detail::apsp::Frame;
using detail::apsp::Phase;

std::string cell_value(const Matrix& matrix, std::int64_t row, std::int64_t column) {
  const double value = matrix.at(row, column);
  return std::isinf(value) ? "no path" : with_commas(shortest_digits(value, matrix.is_float64()));
}

std::string reason_for_part(const Replay& replay) {
  switch (replay.limit) {
    case ReplayLimit::per_pivot: return ", the most for the per-pivot variant";
    case ReplayLimit::largest_component: return ", its largest component";
    case ReplayLimit::memory: return ", since more would not fit in the recording";
    case ReplayLimit::request:
    case ReplayLimit::whole_graph: break;
  }
  return {};
}

}  // namespace

std::string round_title(const Replay& replay, std::size_t frame) {
  const Frame& shown = replay.frames()[frame];
  if (shown.round == 0) return "Before the first round";
  return fmt::format("Round {} of {}", shown.round, replay.rounds());
}

std::string phase_title(const Replay& replay, std::size_t frame) {
  const Frame& shown = replay.frames()[frame];
  if (shown.round == 0) return "The weights";
  if (replay.recording.pivot_depth == 1) return "One pass over the matrix";
  switch (shown.phase) {
    case Phase::pivot_tile: return "Phase 1: the pivot tile";
    case Phase::row_and_column: return "Phase 2: its row and column";
    case Phase::rest: break;
  }
  return "Phase 3: all the rest";
}

std::string frame_purpose(const Replay& replay, std::size_t frame) {
  const Frame& shown = replay.frames()[frame];
  if (shown.round == 0)
    return "The matrix starts as the graph's edges, with zeros on its diagonal.";
  if (replay.recording.pivot_depth == 1) {
    return fmt::format("Every pair tries a path through one vertex, {}.",
                       printable(replay.graph.label(shown.pivot.first)));
  }
  const std::string pivots = counted(shown.pivot.depth(), "pivot vertex", "pivot vertices");
  switch (shown.phase) {
    case Phase::pivot_tile:
      return fmt::format("Finds the shortest paths among this round's {}.", pivots);
    case Phase::row_and_column:
      return fmt::format("Paths from and to the {} take short cuts across the pivot tile.", pivots);
    case Phase::rest: break;
  }
  return fmt::format("Every other pair tries a path through the {}, in one min-plus product.",
                     pivots);
}

std::string frame_outcome(const Replay& replay, std::size_t frame) {
  const Frame& shown = replay.frames()[frame];
  if (shown.round == 0) {
    return fmt::format("{} joined by an edge.", counted(shown.reachable, "pair is", "pairs are"));
  }
  const char* ending = frame + 1 == replay.frames().size() ? " All distances are now final." : "";
  if (shown.changed == 0) return fmt::format("No cell changed.{}", ending);
  return fmt::format("{} changed: {} got a first path, and {} a shorter one.{}",
                     counted(shown.changed, "cell", "cells"), grouped(shown.connected),
                     grouped(shown.changed - shown.connected), ending);
}

std::string cell_change(const Replay& replay, std::size_t frame, std::int64_t row,
                        std::int64_t column) {
  std::string after = cell_value(replay.recording.matrix(frame), row, column);
  if (frame == 0) return after;
  const std::string before = cell_value(replay.recording.matrix(frame - 1), row, column);
  return before == after ? after : fmt::format("{} → {}", before, after);
}

std::string part_notice(const Replay& replay) {
  if (replay.limit == ReplayLimit::whole_graph) return {};
  return fmt::format(
      "Playing a connected part of the graph: {} of its {} vertices{}. Paths that "
      "leave the part do not count.",
      grouped(replay.graph.vertex_count()), grouped(replay.whole_vertices),
      reason_for_part(replay));
}

std::vector<std::string> replay_remarks(const Replay& replay) {
  const detail::apsp::Recording& recording = replay.recording;
  std::vector<std::string> remarks;
  if (replay.rounds() == 1 && recording.pivot_depth > 1) {
    // The per-pivot variant takes only whole numbers.
    const bool whole = recording.run.type == "u16" || recording.run.type == "i32";
    remarks.push_back(
        fmt::format("This graph fits in one tile, so it has one step.{}",
                    whole ? " The per-pivot variant takes a step for each vertex." : ""));
  }
  if (!replay.graph.directed()) {
    remarks.emplace_back("Symmetry is off here. A plain solve works only on the upper triangle.");
  }
  if (recording.reweighted) {
    remarks.emplace_back(
        "The kernels see no negative weights: they are reweighted away, and the "
        "cells shown are turned back into the graph's own numbers.");
  }
  if (recording.scale.places() > 0) {
    remarks.push_back(fmt::format("The kernels see whole numbers: each cell times {:.0f}.",
                                  recording.scale.factor()));
  }
  if (!recording.outgrown_types.empty()) {
    remarks.push_back(fmt::format("Paths grew too long for {}, so the solve began again in {}.",
                                  to_string(recording.outgrown_types.back()), recording.run.type));
  }
  return remarks;
}

}  // namespace runnel::gui
