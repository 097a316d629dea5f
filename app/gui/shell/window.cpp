// The window, and the loop that draws in it only when something has changed.
#include <GLFW/glfw3.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <thread>

#include "cli/command.hpp"
#include "gui/shell/input.hpp"
#include "gui/shell/interface.hpp"
#include "gui/shell/launch.hpp"
#include "gui/shell/shell.hpp"
#include "gui/widgets/theme.hpp"
#include "runnel/output.hpp"

namespace runnel::gui {
namespace {

/// What a frame does with input or news shows in the next, and ImGui sizes some things by that.
constexpr int frames_after_a_change = 2;
constexpr double repeat_interval_seconds = 1.0 / 30;
constexpr double saving_delay_seconds = 1;
constexpr std::chrono::milliseconds longest_exit(800);

std::string last_glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "no reason given";
}

struct Glfw {
  Glfw() {
    if (glfwInit() == GLFW_FALSE) throw NoDisplay(last_glfw_error());
  }
  Glfw(const Glfw&) = delete;
  Glfw& operator=(const Glfw&) = delete;
  ~Glfw() { glfwTerminate(); }  // This destroys the window too.
};

/// Three streams on a rounded square, as in assets/desktop/runnel.svg.
void set_icon(GLFWwindow* window) {
  constexpr int side = 64;
  std::vector<ImU32> pixels(std::size_t{side} * side);
  for (int index = 0; index < side * side; ++index) {
    const int row = index / side;
    const float x = static_cast<float>(index % side) - (side - 1) / 2.0F;
    const float y = static_cast<float>(row) - (side - 1) / 2.0F;
    const float outside =
        std::hypot(std::max(std::abs(x) - 17, 0.0F), std::max(std::abs(y) - 17, 0.0F)) - 13;
    const float across = y + 4 * std::sin(x / 6.5F);
    const float off_stream =
        std::hypot(across - std::clamp(std::round(across / 13), -1.0F, 1.0F) * 13,
                   std::max(std::abs(x) - 19, 0.0F)) -
        3;
    const ImU32 stream = with_alpha(rgb(0xffffff), ImSaturate(0.5F - off_stream));
    pixels[index] =
        with_alpha(ImAlphaBlendColors(colour::accent_fill, stream), ImSaturate(0.5F - outside));
  }
  const GLFWimage icon{side, side, reinterpret_cast<unsigned char*>(pixels.data())};
  glfwSetWindowIcon(window, 1, &icon);
}

/// The size that was asked for, or else the remembered or usual one, within the monitor.
PixelSize first_size(const Launch& launch, const Settings& settings) {
  if (launch.size) return *launch.size;
  PixelSize room{8192, 8192};
  PixelSize usual{1440, 860};
  if (GLFWmonitor* const monitor = glfwGetPrimaryMonitor()) {
    float scale = 1;
    glfwGetMonitorContentScale(monitor, &scale, nullptr);
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &room.width, &room.height);
    usual = {std::min(static_cast<int>(1440 * scale), room.width * 9 / 10),
             std::min(static_cast<int>(860 * scale), room.height * 9 / 10)};
  }
  const auto side = [&](const char* key, int fallback, double least, double most) {
    return static_cast<int>(std::max(std::min(settings.number(key, fallback), most), least));
  };
  return {side("window.width", usual.width, 640, room.width),
          side("window.height", usual.height, 400, room.height)};
}

GLFWwindow* create_window(const Launch& launch, const Settings& settings) {
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHint(GLFW_MAXIMIZED, !launch.size && settings.flag("window.maximized", false) ? 1 : 0);
  // A desktop finds the window's entry, runnel.desktop, by these names.
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "Runnel");
  glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "runnel");
#ifdef GLFW_WAYLAND_APP_ID
  glfwWindowHintString(GLFW_WAYLAND_APP_ID, "runnel");
#endif
  const PixelSize size = first_size(launch, settings);
  GLFWwindow* const window = glfwCreateWindow(size.width, size.height, "Runnel", nullptr, nullptr);
  if (window == nullptr) {
    throw DeviceError("cannot open a window with OpenGL 3.3: " + last_glfw_error());
  }
  glfwSetWindowSizeLimits(window, 640, 400, GLFW_DONT_CARE, GLFW_DONT_CARE);
  set_icon(window);
  glfwMakeContextCurrent(window);
  glfwSwapInterval(1);
  return window;
}

detail::gl::Api load_gl() {
  detail::gl::Api api{};
  if (gladLoadGLContext(&api, glfwGetProcAddress) == 0) throw DeviceError("cannot load OpenGL");
  return api;
}

/// Work that is stuck in a driver or on a pipe must not keep a closed window's process alive.
void exit_soon_in_any_case() {
  std::thread([] {
    std::this_thread::sleep_for(longest_exit);
    discard_unfinished_outputs();
    std::_Exit(EXIT_SUCCESS);
  }).detach();
}

class Window {
 public:
  Window(const Launch& launch, const std::vector<ViewEntry>& views)
      : fixed_scale_(launch.scale),
        window_(create_window(launch, settings_)),
        shell_(gl_, views, launch, settings_, glfwPostEmptyEvent) {
    glfwSetWindowUserPointer(window_, this);
    glfwSetWindowRefreshCallback(window_, [](GLFWwindow* window) { of(window).redraw(); });
    glfwSetWindowContentScaleCallback(
        window_, [](GLFWwindow* window, float, float) { of(window).redraw(); });
    glfwSetWindowSizeCallback(window_, [](GLFWwindow* window, int, int) { of(window).resized(); });
    glfwSetWindowMaximizeCallback(window_, [](GLFWwindow* window, int) { of(window).resized(); });
    glfwSetWindowCloseCallback(window_, [](GLFWwindow* window) {
      of(window).shell_.request_close();
      of(window).redraw();
    });
    glfwSetDropCallback(window_, [](GLFWwindow* window, int count, const char** paths) {
      of(window).shell_.open(std::vector<std::filesystem::path>(paths, paths + count));
    });
  }

  void run(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, glfwPostEmptyEvent);
    while (!stop.stop_requested()) {
      if (shell_.update()) redraw();
      if (shell_.closed()) break;
      if (Interface::take_requests().at_once || glfwGetTime() >= next_frame_at_) {
        frames_due_ = std::max(frames_due_, 1);
      }
      if (input_.pending()) redraw();
      if (frames_due_ > 0) draw();
      save_settings_when_due();
      wait();
    }
    shell_.save_settings();
    glfwHideWindow(window_);
  }

 private:
  static constexpr double never = std::numeric_limits<double>::infinity();

  static Window& of(GLFWwindow* window) {
    return *static_cast<Window*>(glfwGetWindowUserPointer(window));
  }

  void redraw() { frames_due_ = std::max(frames_due_, frames_after_a_change); }

  void resized() {
    redraw();
    const bool maximized = glfwGetWindowAttrib(window_, GLFW_MAXIMIZED) != 0;
    settings_.set_flag("window.maximized", maximized);
    if (maximized) return;
    PixelSize size;
    glfwGetWindowSize(window_, &size.width, &size.height);
    settings_.set_number("window.width", size.width);
    settings_.set_number("window.height", size.height);
  }

  void draw() {
    FrameInput frame{.seconds = glfwGetTime()};
    glfwGetFramebufferSize(window_, &frame.size.width, &frame.size.height);
    glfwGetWindowContentScale(window_, &frame.scale, nullptr);
    frame.scale = std::clamp(fixed_scale_.value_or(frame.scale) * shell_.zoom(), cli::least_scale,
                             cli::most_scale);
    input_.feed(frame);
    interface_.lay_out(frame, [this] { shell_.draw(); });
    --frames_due_;

    if (input_.held()) request_frame_in(repeat_interval_seconds);
    const FrameRequests requests = Interface::take_requests();
    if (requests.at_once) frames_due_ = std::max(frames_due_, 1);
    next_frame_at_ = glfwGetTime() + requests.after_seconds.value_or(never);
    show();
  }

  void show() {
    // Where painting is slow, input that has piled up is worth more than the frames in between.
    constexpr double longest_gap_seconds = 0.05;
    if (input_.pending() && glfwGetTime() < shown_at_ + longest_gap_seconds) return;
    interface_.render(0);
    glfwSwapBuffers(window_);
    shown_at_ = glfwGetTime();
    input_.update_pointer();
    if (title_ != shell_.title()) glfwSetWindowTitle(window_, (title_ = shell_.title()).c_str());
    read_back_frame({.view = shell_.view_name(),
                     .inputs = input_.count(),
                     .tasks = shell_.task_count(),
                     .settled = !has_work()});
  }

  [[nodiscard]] bool has_work() const {
    return frames_due_ > 0 || input_.pending() || shell_.has_deferred();
  }

  /// A while after a change, so that dragging a slider does not write in every frame.
  void save_settings_when_due() {
    if (glfwGetTime() >= save_at_) {
      shell_.save_settings();
      save_at_ = never;
    } else if (settings_.changed() && save_at_ == never) {
      save_at_ = glfwGetTime() + saving_delay_seconds;
    }
  }

  void wait() const {
    const double seconds = std::min(next_frame_at_, save_at_) - glfwGetTime();
    if (has_work() || seconds <= 0) return glfwPollEvents();
    seconds == never ? glfwWaitEvents() : glfwWaitEventsTimeout(seconds);
  }

  std::optional<float> fixed_scale_;
  Settings settings_{Settings::usual_file()};
  Glfw glfw_;
  GLFWwindow* window_;
  detail::gl::Api gl_ = load_gl();
  Interface interface_{gl_, glfwPostEmptyEvent};
  Input input_{window_};
  Shell shell_;
  std::string title_;
  int frames_due_ = frames_after_a_change;
  double next_frame_at_ = never;
  double shown_at_ = 0;
  double save_at_ = never;
};

}  // namespace

void run_window(const Launch& launch, const std::vector<ViewEntry>& views,
                const std::stop_token& stop) {
  Window window(launch, views);
  window.run(stop);
  if (stop.stop_requested()) throw Cancelled();
  exit_soon_in_any_case();
}

}  // namespace runnel::gui
