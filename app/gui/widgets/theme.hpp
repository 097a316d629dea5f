// The app's colours, fonts and unit of length.
#pragma once

#include <array>

#include "gui/widgets/imgui.hpp"

namespace runnel::gui {

/// From 0xRRGGBB.
[[nodiscard]] constexpr ImU32 rgb(unsigned hex, unsigned alpha = 255) {
  return IM_COL32((hex >> 16) & 255, (hex >> 8) & 255, hex & 255, alpha);
}

[[nodiscard]] constexpr ImU32 with_alpha(ImU32 opaque, float alpha) {
  return (opaque & ~IM_COL32_A_MASK) | (static_cast<ImU32>(255 * alpha) << IM_COL32_A_SHIFT);
}

namespace colour {

inline constexpr ImU32 bar = rgb(0x111317);         ///< The top and status bars.
inline constexpr ImU32 background = rgb(0x16181d);  ///< Behind a view's content.
inline constexpr ImU32 panel = rgb(0x1d2026);       ///< The sidebar, and cards in the content.
inline constexpr ImU32 raised = rgb(0x252931);      ///< Menus, tooltips and messages.
inline constexpr ImU32 control = rgb(0x2e333d);
inline constexpr ImU32 control_hovered = rgb(0x3a404c);
inline constexpr ImU32 line = rgb(0x323742);  ///< Borders, and a chart's grid.

inline constexpr ImU32 text = rgb(0xe4e7ec);
inline constexpr ImU32 muted = rgb(0x9ba3b1);  ///< Labels, units and notes.
inline constexpr ImU32 faint = rgb(0x6b7382);  ///< What is unavailable, and a chart's axes.

inline constexpr ImU32 accent = rgb(0x5ba7f7);       ///< Marks and text that stand out.
inline constexpr ImU32 accent_fill = rgb(0x2b6cc4);  ///< Behind text.
inline constexpr ImU32 good = rgb(0x5cc98d);
inline constexpr ImU32 warning = rgb(0xeab54e);
inline constexpr ImU32 error = rgb(0xf2766e);

/// For the series of a chart.
inline constexpr std::array series{rgb(0x5ba7f7), rgb(0xf0a04b), rgb(0x5cc98d), rgb(0xd687d9),
                                   rgb(0xe8d764), rgb(0x5fd0d8), rgb(0xf2766e), rgb(0xa5adba)};

}  // namespace colour

/// `count` times the height of body text, in whole pixels: 16 at a scale of 1. Give every size in
/// these. ImGui's coordinates are always the framebuffer's pixels.
[[nodiscard]] float em(float count = 1);

enum class Font { body, strong, small, heading, code };

/// Good for this frame only: a change of scale replaces the fonts.
[[nodiscard]] ImFont* font(Font which);

class FontScope {
 public:
  explicit FontScope(Font which) { ImGui::PushFont(font(which)); }
  FontScope(const FontScope&) = delete;
  FontScope& operator=(const FontScope&) = delete;
  ~FontScope() { ImGui::PopFont(); }
};

/// For the shell, between frames: builds the fonts and sets ImGui's style.
void apply_theme(float scale);

}  // namespace runnel::gui
