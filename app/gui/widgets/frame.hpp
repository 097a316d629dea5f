// When frames are drawn, and the keys that each one brings. The window draws only after input, news
// from a task, or one of these requests.
#pragma once

#include <string_view>

namespace runnel::gui {

/// Asks for another frame at once, because the picture is not finished. Any thread may call it. A
/// screenshot waits until no one does.
void request_frame();

/// Asks for a frame after a while, for an animation. A screenshot does not wait for it. The request
/// lasts until the next frame, so repeat it in each.
void request_frame_in(double seconds);

/// Whether these keys went down, or repeated, in this frame. They are spelt as a menu shows them:
/// any of "Ctrl+", "Alt+" and "Shift+" in that order, and then a capital letter, a digit, a sign
/// ("+", "-", "[", ...), "F1" to "F12", "Space", "Enter", "Esc", "Tab", "Backspace", "Delete",
/// "Left", "Right", "Up", "Down", "Home", "End", "PageUp" or "PageDown". "=" counts as "+".
///
/// False under a dialog or an open menu, and, but for F keys and those with Ctrl, while a text
/// field has the keyboard.
[[nodiscard]] bool pressed(std::string_view keys);

/// As pressed(), whatever has the keyboard.
[[nodiscard]] bool pressed_anywhere(std::string_view keys);

}  // namespace runnel::gui
