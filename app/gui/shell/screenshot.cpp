#include <algorithm>
#include <atomic>
#include <cmath>

#include "gui/shell/interface.hpp"
#include "gui/shell/launch.hpp"
#include "gui/shell/shell.hpp"
#include "gui/widgets/texture.hpp"
#include "runnel/output.hpp"

namespace runnel::gui {
namespace {

namespace gl = detail::gl;

/// ImGui sizes some things by what the frame before held.
constexpr int calm_frames_wanted = 3;

/// Keeps a context current while it lives.
struct CurrentContext {
  CurrentContext() { context->acquire(); }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() { context->release(); }

  std::unique_ptr<gl::GlContext> context = std::move(gl::GlContext::create({3, 3}, 1).front());
};

Image render_picture(const gl::Api& api, const Interface& interface, PixelSize size) {
  Texture canvas(api);
  canvas.upload(size.width, size.height);
  const gl::Framebuffer framebuffer(api);
  api.BindFramebuffer(GL_FRAMEBUFFER, framebuffer.name());
  api.FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, canvas.name(), 0);
  interface.render(framebuffer.name());

  Image image{.width = size.width, .height = size.height, .channels = 3};
  const std::int64_t pitch = image.width * image.channels;
  image.pixels.resize(pitch * image.height);
  api.PixelStorei(GL_PACK_ALIGNMENT, 1);
  api.ReadPixels(0, 0, size.width, size.height, GL_RGB, GL_UNSIGNED_BYTE, image.pixels.data());
  gl::check(api, "read the picture");
  // GL's rows go from the bottom up.
  const auto row = [&](std::int64_t index) { return image.pixels.begin() + index * pitch; };
  for (std::int64_t top = 0; top < image.height / 2; ++top) {
    std::swap_ranges(row(top), row(top + 1), row(image.height - 1 - top));
  }
  return image;
}

}  // namespace

std::optional<common::Failure> take_screenshot(const Launch& launch,
                                               const std::vector<ViewEntry>& views,
                                               const std::stop_token& stop) {
  std::ignore = find_destination(*launch.screenshot, launch.files);
  FrameInput frame{.scale = launch.scale.value_or(1)};
  frame.size = launch.size.value_or(PixelSize{static_cast<int>(std::lround(1280 * frame.scale)),
                                              static_cast<int>(std::lround(720 * frame.scale))});
  std::atomic<int> wakes = 0;
  const auto wake = [&wakes] {
    ++wakes;
    wakes.notify_one();
  };
  const std::stop_callback on_stop(stop, wake);
  const CurrentContext current;
  const gl::Api& api = current.context->api();
  Interface interface(api, wake);
  Settings settings;
  Shell shell(api, views, launch, settings, wake);

  for (int calm_frames = 0; calm_frames < calm_frames_wanted;) {
    const int wakes_so_far = wakes;
    if (stop.stop_requested()) throw Cancelled();
    const bool had_news = shell.update();
    if (shell.first_failure()) return shell.first_failure();
    frame.seconds += 1.0 / 60;
    interface.lay_out(frame, [&] { shell.draw(); });
    const bool unfinished = Interface::take_requests().at_once || shell.has_deferred();
    calm_frames = had_news || unfinished || shell.task_count() > 0 ? 0 : calm_frames + 1;
    if (!unfinished && shell.task_count() > 0) wakes.wait(wakes_so_far);
  }
  if (shell.first_failure()) return shell.first_failure();
  write_png(*launch.screenshot, render_picture(api, interface, frame.size), {.stop = stop});
  read_back_frame({.view = shell.view_name()});
  return std::nullopt;
}

}  // namespace runnel::gui
