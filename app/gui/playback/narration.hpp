// A replay in plain words.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "gui/playback/replay.hpp"

namespace runnel::gui {

/// "Round 3 of 32".
[[nodiscard]] std::string round_title(const Replay& replay, std::size_t frame);
/// "Phase 2: its row and column".
[[nodiscard]] std::string phase_title(const Replay& replay, std::size_t frame);
/// What the phase does.
[[nodiscard]] std::string frame_purpose(const Replay& replay, std::size_t frame);
/// "1,204 cells changed: 1,200 got their first path, and 4 a shorter one."
[[nodiscard]] std::string frame_outcome(const Replay& replay, std::size_t frame);

/// "no path → 42", or "42" where the frame did not change the cell.
[[nodiscard]] std::string cell_change(const Replay& replay, std::size_t frame, std::int64_t row,
                                      std::int64_t column);

/// Says that only a part of the graph is played, and why. Empty for the whole graph.
[[nodiscard]] std::string part_notice(const Replay& replay);
/// A sentence for each way in which the replay differs from what the kernels see in a plain solve.
[[nodiscard]] std::vector<std::string> replay_remarks(const Replay& replay);

}  // namespace runnel::gui
