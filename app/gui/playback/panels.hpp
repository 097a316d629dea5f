// What is drawn on and around the playback view's heat map.
#pragma once

#include <cstddef>
#include <optional>

#include "gui/heatmap/heat_map.hpp"
#include "gui/playback/replay.hpp"

namespace runnel::gui {

/// Outlines the pivot tile, and its row and column: those more boldly in their own phase.
void draw_pivot(const HeatMapCanvas& canvas, const detail::apsp::Frame& frame);

/// The words for a frame, the key to its marks, and charts by round, which fill the window's
/// height. Returns the frame that the user picked on a chart.
std::optional<std::size_t> draw_story(const Replay& replay, std::size_t frame, MarkStyle marks);

/// One line of buttons and a scrubber.
void draw_transport(Player& player, Stride stride);

}  // namespace runnel::gui
