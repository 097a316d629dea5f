// One Dear ImGui context, drawn with the GL context that is current. A window and a screenshot
// both use it.
#pragma once

#include <functional>
#include <optional>
#include <string>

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

}  // namespace runnel::gui
