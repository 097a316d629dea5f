// What draws the Kernels view: its two tabs, each a view in its own right, and the editor's parts.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gui/heatmap/heat_map.hpp"
#include "gui/kernels/document.hpp"
#include "gui/kernels/input_form.hpp"
#include "gui/kernels/output_sheet.hpp"
#include "gui/kernels/trial.hpp"
#include "gui/shell/view.hpp"
#include "gui/widgets/backends.hpp"
#include "gui/widgets/imgui.hpp"
#include "gui/widgets/texture.hpp"

namespace runnel::gui::kernels {

[[nodiscard]] std::unique_ptr<View> make_fourway_tab(Services& services);
[[nodiscard]] std::unique_ptr<View> make_editor_tab(Services& services);

/// A back end's first device, or the one that --device asked for.
[[nodiscard]] inline BackendChoice place_on(Backend backend, const BackendChoice& asked) {
  const bool applies = asked.backend == backend || asked.backend == Backend::automatic;
  return {backend, applies ? asked.device : 0};
}

[[nodiscard]] inline FileType kernel_files() {
  return {"Kernels", {".kernel"}};
}

// A text field for kernels, with line numbers, coloured words and marked problems.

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

// The sidebar's controls for a kernel's parameters.

// Both say whether the user changed anything.

/// `browse` is called when the user wants to choose a field's file.
bool draw_input_rows(const KernelProgram& program, InputForm& form,
                     const std::function<void(const InputField&)>& browse);

/// `extents` are those of the last run.
bool draw_shape_rows(const KernelProgram& program, InputForm& form, const Extents& extents);

// The editor's outputs as a picture, or as text where each is a single value.

class OutputPanel {
 public:
  explicit OutputPanel(Services& services);

  /// The picture before stays until this one is ready. The user's choices stay too, unless the
  /// outputs have other names or types.
  void show(std::vector<KernelResult> results);
  void clear();
  [[nodiscard]] bool empty() const { return !picture_; }

  void draw_rows();
  /// `warning` goes beside the title, unless it is empty.
  void draw(std::string_view warning);

 private:
  /// What a picture shows: a component, counted from 0, or one of these.
  enum Mode { undecided = -3, unit_colour = -2, stretched_colour = -1 };

  struct Picture {
    OutputSheet sheet;
    std::string title;
    int mode = 0;
    std::shared_ptr<const Pyramid> pyramid;
    ColourImage image;
    std::string colour_range;
  };

  static Picture make_picture(const KernelResult& result, int mode, const Monitor& monitor);
  void request_picture();
  void take(Picture picture);
  void upload(const ColourImage& image);
  [[nodiscard]] bool shows_text() const;
  void draw_values() const;

  Services& services_;
  std::vector<KernelResult> results_;
  int output_ = 0;
  int mode_ = undecided;
  Task making_;

  std::optional<Picture> picture_;
  Texture colours_;
  HeatMap map_;
  Viewport viewport_;
  ColourScale scale_;
  ScaleControls scale_controls_;
};

// A kernel's time on each back end, and whether their outputs agree.

/// As a card that fills what is left of the window, which should be times_height().
void draw_times(const Backends& backends, const std::optional<Comparison>& comparison);
[[nodiscard]] float times_height(const Backends& backends);

}  // namespace runnel::gui::kernels
