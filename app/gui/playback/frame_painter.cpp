#include "gui/playback/frame_painter.hpp"

#include <chrono>
#include <utility>

namespace runnel::gui {

FrameImage paint_frame(const detail::apsp::Recording& recording, std::size_t frame) {
  const Matrix matrix = recording.matrix(frame);
  PyramidOptions options;
  if (frame > 0) options.marks = changed_entries(recording.matrix(frame - 1), matrix);
  return {frame, build_pyramid(matrix, std::move(options))};
}

FramePainter::FramePainter(const detail::apsp::Recording& recording, FrameImage first,
                           std::function<void()> wake)
    : recording_(recording), wake_(std::move(wake)), still_(std::move(first)) {}

const FrameImage& FramePainter::show(std::size_t frame) {
  if (next_.valid() && next_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    still_ = next_.get();
  }
  if (!next_.valid() && frame != still_.frame) {
    std::packaged_task<FrameImage()> paint(
        [this, frame] { return paint_frame(recording_, frame); });
    next_ = paint.get_future();
    thread_ = std::jthread([this, paint = std::move(paint)]() mutable {
      paint();
      wake_();
    });
  }
  return still_;
}

}  // namespace runnel::gui
