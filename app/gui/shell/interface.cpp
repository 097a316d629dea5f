#include "gui/shell/interface.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "gl/core/object.hpp"
#include "gui/widgets/frame.hpp"
#include "gui/widgets/theme.hpp"
#include "runnel/error.hpp"

#include <backends/imgui_impl_opengl3.h>

namespace runnel::gui {
namespace {

// Like ImGui's own state, this belongs to the one Interface that there is.
std::function<void()> wake_interface;
std::atomic<bool> frame_requested = false;
std::optional<double> frame_delay;
std::string frame_keys;

/// ImGui hides a new popup or tooltip for a frame while it measures it.
bool is_measuring_a_window() {
  return std::ranges::any_of(ImGui::GetCurrentContext()->Windows, [](const ImGuiWindow* window) {
    return window->Active && window->Appearing;
  });
}

}  // namespace

void request_frame() {
  if (!frame_requested.exchange(true) && wake_interface) wake_interface();
}

void request_frame_in(double seconds) {
  frame_delay = std::min(seconds, frame_delay.value_or(seconds));
}

bool pressed_anywhere(std::string_view keys) {
  return keys == frame_keys;
}

bool pressed(std::string_view keys) {
  if (!pressed_anywhere(keys) || ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) return false;
  const bool is_function_key = keys.size() > 1 && keys.front() == 'F';
  return !ImGui::GetIO().WantTextInput || keys.starts_with("Ctrl+") || is_function_key;
}

Interface::Interface(const detail::gl::Api& gl, std::function<void()> wake) : gl_(gl) {
  wake_interface = std::move(wake);
  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.ConfigInputTextCursorBlink = false;  // Blinking would need frames while nothing happens.
  take_input_at_once();
  if (!ImGui_ImplOpenGL3_Init("#version 330 core")) {
    throw DeviceError("libGL.so.1 is not installed (package libgl1)");
  }
}

Interface::~Interface() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui::DestroyContext();
  wake_interface = nullptr;
}

void Interface::lay_out(const FrameInput& input, const std::function<void()>& draw) {
  if (std::exchange(scale_, input.scale) != input.scale) {
    apply_theme(input.scale);
    ImGui_ImplOpenGL3_NewFrame();  // The first time, this makes a texture of its own accord.
    ImGui_ImplOpenGL3_DestroyFontsTexture();
    ImGui_ImplOpenGL3_CreateFontsTexture();
  }
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {static_cast<float>(input.size.width), static_cast<float>(input.size.height)};
  const double step = std::max(input.seconds - seconds_.value_or(input.seconds), 1e-4);
  io.DeltaTime = static_cast<float>(step);
  seconds_ = seconds_.value_or(input.seconds) + step;
  frame_keys = input.keys;

  ImGui::NewFrame();
  draw();
  // A dialog dims what is behind it at once: fading would need frames.
  if (ImGui::GetTopMostPopupModal() != nullptr) ImGui::GetCurrentContext()->DimBgRatio = 1;
  ImGui::Render();
  if (is_measuring_a_window()) request_frame();
}

void Interface::render(unsigned framebuffer) const {
  gl_.BindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  gl_.Disable(GL_SCISSOR_TEST);
  const ImVec4 ground = ImGui::ColorConvertU32ToFloat4(colour::background);
  gl_.ClearColor(ground.x, ground.y, ground.z, 1);
  gl_.Clear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  detail::gl::check(gl_, "draw the window");
}

FrameRequests Interface::take_requests() {
  return {frame_requested.exchange(false), std::exchange(frame_delay, std::nullopt)};
}

}  // namespace runnel::gui
