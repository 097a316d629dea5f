// One Dear ImGui context, drawn with the GL context that is current. A window and a screenshot
// both use it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "gl/core/context.hpp"
#include "gui/shell/launch.hpp"

namespace runnel::gui {

struct FrameInput {
  PixelSize size;
  float scale = 1;
  double seconds = 0;  ///< On any clock that does not go back.
  std::string keys;    ///< What pressed() is to find; empty if nothing.
};

/// What was asked of frame.hpp.
struct FrameRequests {
  bool at_once = false;
  std::optional<double> after_seconds;
};

class Interface {
 public:
  /// request_frame() calls `wake`, on any thread.
  Interface(const detail::gl::Api& gl, std::function<void()> wake);
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;
  ~Interface();

  /// Runs `draw` within one of ImGui's frames.
  void lay_out(const FrameInput& input, const std::function<void()>& draw);
  /// Paints the frame that was last laid out.
  void render(unsigned framebuffer) const;

  /// Those since the last call.
  [[nodiscard]] static FrameRequests take_requests();

 private:
  const detail::gl::Api& gl_;
  float scale_ = 0;
  std::optional<double> seconds_;
};

// What a frame really drew, for tests. With RUNNEL_GUI_READ_BACK set to a file's name, each frame
// replaces that file with a JSON object: its runs of text, read from ImGui's vertices glyph by
// glyph, and the rectangles of its pictures. tests/gui/window.py reads it.

struct FrameFacts {
  std::string_view view;
  std::int64_t inputs = 0;  ///< As Input::count().
  int tasks = 0;
  bool settled = true;  ///< No further frame is due at once.
};

/// Call it after each frame is shown. It does nothing unless the variable is set.
void read_back_frame(const FrameFacts& facts);

}  // namespace runnel::gui
