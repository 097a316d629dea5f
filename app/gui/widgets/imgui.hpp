// Dear ImGui, with arithmetic on ImVec2 and InputText() on std::string. Include it through this
// header, the one home of the differences between its versions from 1.86 on.
//
// Elsewhere, use begin_child() for BeginChild(), texture_id() for a cast to ImTextureID, and
// pressed() of frame.hpp for IsKeyPressed(). Avoid ImageButton() and SetItemAllowOverlap().
#pragma once

#define IMGUI_DEFINE_MATH_OPERATORS
#include <imgui.h>
#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include <cstdint>

namespace runnel::gui {

[[nodiscard]] inline ImTextureID texture_id(unsigned gl_name) {
  return (ImTextureID) static_cast<std::intptr_t>(gl_name);  // A pointer or a number, by version.
}

enum class Padding : bool { none, window };

/// Always pair it with ImGui::EndChild().
inline bool begin_child(const char* id, ImVec2 size = {}, Padding padding = Padding::none,
                        ImGuiWindowFlags flags = 0) {
  const bool padded = padding == Padding::window;
#if IMGUI_VERSION_NUM >= 19000
  return ImGui::BeginChild(id, size, padded ? ImGuiChildFlags_AlwaysUseWindowPadding : 0, flags);
#else
  if (padded) flags |= ImGuiWindowFlags_AlwaysUseWindowPadding;
  return ImGui::BeginChild(id, size, false, flags);
#endif
}

/// Lets later items that lie over the one that `draw` adds take the mouse from it.
template <typename Draw>
void overlappable(Draw draw) {
#if IMGUI_VERSION_NUM >= 18970
  ImGui::SetNextItemAllowOverlap();
  draw();
#else
  draw();
  ImGui::SetItemAllowOverlap();
#endif
}

// The shell feeds input through these, at most one press or release to a frame.

inline void feed_mouse_position(ImVec2 position) {
#if IMGUI_VERSION_NUM >= 18700
  ImGui::GetIO().AddMousePosEvent(position.x, position.y);
#else
  ImGui::GetIO().MousePos = position;
#endif
}

inline void feed_mouse_button(int button, bool down) {
#if IMGUI_VERSION_NUM >= 18700
  ImGui::GetIO().AddMouseButtonEvent(button, down);
#else
  ImGui::GetIO().MouseDown[button] = down;
#endif
}

inline void feed_wheel(ImVec2 steps) {
#if IMGUI_VERSION_NUM >= 18700
  ImGui::GetIO().AddMouseWheelEvent(steps.x, steps.y);
#else
  ImGui::GetIO().MouseWheelH += steps.x;
  ImGui::GetIO().MouseWheel += steps.y;
#endif
}

inline void feed_key(ImGuiKey key, bool down) {
#if IMGUI_VERSION_NUM >= 18700
  ImGui::GetIO().AddKeyEvent(key, down);
#else
  ImGui::GetIO().KeyMap[key] = key;
  ImGui::GetIO().KeysDown[key] = down;
#endif
}

inline void feed_modifiers(bool control, bool shift, bool alt) {
  ImGuiIO& io = ImGui::GetIO();
#if IMGUI_VERSION_NUM >= 18900
  io.AddKeyEvent(ImGuiMod_Ctrl, control);
  io.AddKeyEvent(ImGuiMod_Shift, shift);
  io.AddKeyEvent(ImGuiMod_Alt, alt);
#elif IMGUI_VERSION_NUM >= 18700
  io.AddKeyEvent(ImGuiKey_ModCtrl, control);
  io.AddKeyEvent(ImGuiKey_ModShift, shift);
  io.AddKeyEvent(ImGuiKey_ModAlt, alt);
#else
  io.KeyCtrl = control;
  io.KeyShift = shift;
  io.KeyAlt = alt;
#endif
}

template <auto Get, auto Set>
void use_clipboard() {
  const auto get = [](auto*) { return Get(); };
  const auto set = [](auto*, const char* text) { Set(text); };
#if IMGUI_VERSION_NUM >= 19110
  ImGui::GetPlatformIO().Platform_GetClipboardTextFn = get;
  ImGui::GetPlatformIO().Platform_SetClipboardTextFn = set;
#else
  ImGui::GetIO().GetClipboardTextFn = get;
  ImGui::GetIO().SetClipboardTextFn = set;
#endif
}

/// Has each frame take all that was fed to it, as 1.86 does.
inline void take_input_at_once() {
#if IMGUI_VERSION_NUM >= 18700
  ImGui::GetIO().ConfigInputTrickleEventQueue = false;
#endif
}

}  // namespace runnel::gui
