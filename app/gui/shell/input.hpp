// The mouse and the keyboard, from GLFW to ImGui. Events wait in a queue and each frame takes only
// those that it can tell apart, so no click or key is lost or misplaced however slow frames are.
#pragma once

#include <cstdint>
#include <deque>
#include <set>

#include "gui/shell/interface.hpp"
#include "gui/widgets/imgui.hpp"

struct GLFWwindow;
struct GLFWcursor;

namespace runnel::gui {

class Input {
 public:
  /// Needs an Interface. Takes the window's input callbacks.
  explicit Input(GLFWwindow* window);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input();

  [[nodiscard]] bool pending() const { return !events_.empty(); }
  /// Gives ImGui the next frame's share, and sets the frame's keys and time to match.
  void feed(FrameInput& frame);
  /// Whether a key or button is down that ImGui repeats.
  [[nodiscard]] bool held() const { return !held_.empty(); }
  /// The clicks, keystrokes and steps of the wheel that have been fed.
  [[nodiscard]] std::int64_t count() const { return count_; }
  /// Shows the pointer that the last frame asked for.
  void update_pointer();

 private:
  enum class Kind { modifiers, motion, wheel, character, button, key };

  struct Event {
    Kind kind = Kind::modifiers;
    int code = 0;    ///< Of the character, button or key.
    int action = 0;  ///< GLFW's press, release or repeat.
    ImVec2 amount;   ///< The position, or the turn of the wheel.
    int modifiers = 0;
    double seconds = 0;
  };

  static void add(Event event);
  void apply(const Event& event, FrameInput& frame);

  GLFWwindow* window_;
  std::deque<Event> events_;
  std::set<int> held_;  ///< The codes of buttons and keys do not overlap.
  std::int64_t count_ = 0;
  ImGuiMouseCursor pointer_ = ImGuiMouseCursor_Arrow;
  GLFWcursor* pointer_shape_ = nullptr;
};

}  // namespace runnel::gui
