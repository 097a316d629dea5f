// Turns the frames of a recording into pictures for a heat map.
#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <thread>

#include "gui/heatmap/pyramid.hpp"
#include "paths/playback.hpp"

namespace runnel::gui {

struct FrameImage {
  std::size_t frame = 0;
  std::shared_ptr<const Pyramid> pyramid;  ///< Its marks are the cells that the frame changed.
};

[[nodiscard]] FrameImage paint_frame(const detail::apsp::Recording& recording, std::size_t frame);

/// Paints on a thread of its own, so that a replay plays on while the worker is busy with a solve.
class FramePainter {
 public:
  /// `wake` is called from that thread when a picture is ready. `recording` must outlive this.
  FramePainter(const detail::apsp::Recording& recording, FrameImage first,
               std::function<void()> wake);

  /// Returns at once with the newest picture, and starts on `frame` if that is of another.
  const FrameImage& show(std::size_t frame);

 private:
  const detail::apsp::Recording& recording_;
  std::function<void()> wake_;
  FrameImage still_;
  std::future<FrameImage> next_;
  std::jthread thread_;
};

}  // namespace runnel::gui
