// The Kernels view, which is two tabs.
#include "gui/kernels/document.hpp"
#include "gui/kernels/panels.hpp"
#include "gui/widgets/widgets.hpp"

namespace runnel::gui {
namespace {

class KernelsView final : public View {
 public:
  explicit KernelsView(Services& services)
      : tabs_{kernels::make_fourway_tab(services), kernels::make_editor_tab(services)} {}

  void start() override { front(); }

  void open(std::span<const std::filesystem::path> files) override {
    tabs_[editor]->open(files);
    chosen_ = editor;
    started_[editor] = true;
  }

  void draw_sidebar() override {
    if (pressed("Ctrl+E")) chosen_ = 1 - chosen_;
    segments("##tab", chosen_,
             {{"Fourway product", "The 4 × 4 product's textures, pass by pass"},
              {"Editor", "Write a kernel of your own, and run it on every back end"}});
    ImGui::PushID(chosen_);
    front().draw_sidebar();
    ImGui::PopID();
  }

  void draw_content() override { front().draw_content(); }
  void draw_file_menu() override { front().draw_file_menu(); }
  [[nodiscard]] std::string status() const override { return tabs_[chosen_]->status(); }
  [[nodiscard]] std::string unsaved_work() const override { return tabs_[editor]->unsaved_work(); }

 private:
  static constexpr int editor = 1;

  View& front() {
    if (!std::exchange(started_[chosen_], true)) tabs_[chosen_]->start();
    return *tabs_[chosen_];
  }

  std::array<std::unique_ptr<View>, 2> tabs_;
  std::array<bool, 2> started_{};
  int chosen_ = 0;
};

}  // namespace

ViewEntry kernels_view() {
  return {.name = "kernels",
          .title = "Kernels",
          .summary = "The fourway product pass by pass, and an editor for your own kernels",
          .file_types = {kernels::kernel_files()},
          .recognizes = kernels::holds_kernel,
          .shortcuts = {{"Ctrl+E", "Switch between the product and the editor"},
                        {"Space", "Play or pause the passes"},
                        {"Left", "The pass before"},
                        {"Right", "The next pass"},
                        {"Ctrl+Enter", "Run the kernel"},
                        {"Ctrl+S", "Save the kernel"},
                        {"Ctrl+Shift+S", "Save it under another name"}},
          .make = [](Services& services) { return std::make_unique<KernelsView>(services); }};
}

}  // namespace runnel::gui
