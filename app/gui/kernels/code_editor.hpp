// A text field for kernels, with line numbers, coloured words and marked problems.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "gui/kernels/source_text.hpp"
#include "gui/widgets/imgui.hpp"

namespace runnel::gui::kernels {

/// ImGui's own field does the editing, in invisible ink and too large ever to scroll. What the user
/// sees is drawn behind it, in a window that scrolls both.
class CodeEditor {
 public:
  /// Says whether the user changed the text.
  bool draw(std::string& code, std::span<const Problem> problems, ImVec2 size);

  /// Must follow any other change to the text. It forgets the cursor, and what could be undone.
  void reset();
  /// Takes the keyboard, and puts the cursor at the problem.
  void go_to(std::string_view code, const Problem& problem);

 private:
  static int on_event(ImGuiInputTextCallbackData* event);

  bool draw_field(std::string& code);
  void draw_cursor(std::string_view code, ImVec2 corner);

  int generation_ = 0;
  float height_ = 0;
  std::size_t cursor_ = 0;
  bool cursor_moved_ = false;
  std::optional<std::size_t> wanted_cursor_;
  int frames_to_focus_ = 0;
};

}  // namespace runnel::gui::kernels
