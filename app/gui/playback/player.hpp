// Which frame of a recording is shown, and when the next is due. It is given the time.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "paths/playback.hpp"

namespace runnel::gui {

enum class Stride { phase, round };

class Player {
 public:
  /// Paused on the busiest phase of the middle rounds. There is at least one frame.
  explicit Player(std::vector<detail::apsp::Frame> frames = {{}});

  [[nodiscard]] std::size_t position() const { return position_; }
  [[nodiscard]] std::size_t last() const { return frames_.size() - 1; }
  [[nodiscard]] bool playing() const { return last_step_time_.has_value(); }

  // These pause, and stop at the ends. A stride of a round goes to where a round has ended.
  void seek(std::size_t position);
  void forward(Stride stride) { seek(after(stride)); }
  void back(Stride stride);

  /// Plays or pauses. From the last frame, it starts again at the first.
  void toggle(double now);

  /// Takes the next step if it is due, and pauses at the end. It never takes two, so a slow window
  /// still shows every step. Returns the seconds until the one after, or nothing when paused.
  std::optional<double> advance(double now, double steps_a_second, Stride stride);

 private:
  [[nodiscard]] std::size_t after(Stride stride) const;
  [[nodiscard]] bool is_stop(std::size_t position, Stride stride) const;

  std::vector<detail::apsp::Frame> frames_;
  std::size_t position_ = 0;
  std::optional<double> last_step_time_;
};

}  // namespace runnel::gui
