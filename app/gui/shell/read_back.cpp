#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "gui/shell/interface.hpp"
#include "gui/widgets/imgui.hpp"

namespace runnel::gui {
namespace {

struct AtlasGlyph {
  ImFont* font;
  const ImFontGlyph* glyph;
};

/// Glyphs that follow one another on a line.
struct TextRun {
  std::string text;
  ImFont* font = nullptr;
  const ImGuiWindow* window = nullptr;
  ImU32 ink = 0;
  ImRect line;  ///< From pen to pen, and as high as the font.
  ImRect inked;
  bool cut_at_side = false;
  bool cut_at_top_or_foot = false;
};

/// Finds glyphs by where they lie in the font atlas.
class GlyphIndex {
 public:
  GlyphIndex() {
    for (ImFont* font : ImGui::GetIO().Fonts->Fonts) {
      for (const ImFontGlyph& glyph : font->Glyphs) {
        if (glyph.Visible != 0) glyphs_.push_back({font, &glyph});
      }
    }
    std::ranges::sort(glyphs_, {}, top_of);
  }

  [[nodiscard]] const AtlasGlyph* find(ImVec2 point) const {
    // Back from the last one that begins above the point.
    for (auto entry = std::ranges::upper_bound(glyphs_, point.y, {}, top_of);
         entry != glyphs_.begin();) {
      const ImFontGlyph& glyph = *(--entry)->glyph;
      if (ImRect(glyph.U0, glyph.V0, glyph.U1, glyph.V1).Contains(point)) return &*entry;
    }
    return nullptr;
  }

 private:
  static float top_of(const AtlasGlyph& entry) { return entry.glyph->V0; }
  std::vector<AtlasGlyph> glyphs_;
};

void append_json_character(std::string& text, unsigned code) {
  if (code >= 0x7f || code == '"' || code == '\\') {
    text += fmt::format("\\u{:04x}", code);
  } else {
    text += static_cast<char>(code);
  }
}

/// How many spaces lie between the run and a glyph whose pen is here; -1 if it starts another run.
int spaces_before(const TextRun& run, ImFont* font, ImU32 ink, ImVec2 pen) {
  if (run.font != font || run.ink != ink || std::abs(pen.y - run.line.Min.y) > 0.1F) return -1;
  const float spaces = (pen.x - run.line.Max.x) / font->GetCharAdvance(' ');
  const bool is_whole = std::abs(spaces - std::round(spaces)) < 0.005F;
  return is_whole && spaces > -0.5F && spaces < 3.5F ? static_cast<int>(std::lround(spaces)) : -1;
}

void add_glyph(std::vector<TextRun>& runs, const AtlasGlyph& found, const ImDrawVert& first,
               const ImDrawVert& opposite, ImRect clip, const ImGuiWindow* window) {
  // ImGui may have trimmed the quad, and its place in the atlas with it.
  const ImFontGlyph& glyph = *found.glyph;
  const ImVec2 size(glyph.X1 - glyph.X0, glyph.Y1 - glyph.Y0);
  const ImVec2 atlas_corner(glyph.U0, glyph.V0);
  const ImVec2 corner =
      first.pos - (first.uv - atlas_corner) / (ImVec2(glyph.U1, glyph.V1) - atlas_corner) * size;
  const ImRect whole(corner, corner + size);
  const ImVec2 pen = corner - ImVec2(glyph.X0, glyph.Y0);
  clip.ClipWithFull({first.pos, opposite.pos});

  const bool may_join = !runs.empty() && runs.back().window == window;
  const int spaces = may_join ? spaces_before(runs.back(), found.font, first.col, pen) : -1;
  if (spaces < 0) runs.push_back({"", found.font, window, first.col, {pen, pen}, whole});
  TextRun& run = runs.back();
  run.text.append(std::max(spaces, 0), ' ');
  append_json_character(run.text, glyph.Codepoint);
  run.line.Max = pen + ImVec2(glyph.AdvanceX, found.font->FontSize);
  run.inked.Add(whole);
  // A glyph's quad has a blank margin of about a pixel.
  constexpr float margin = 1.5F;
  // The glyphs after this one may have been left out altogether, so on the right any cut counts.
  const float right = std::min(whole.Max.x, run.line.Max.x) - 0.25F;
  run.cut_at_side |= clip.Min.x > whole.Min.x + margin || clip.Max.x < right;
  run.cut_at_top_or_foot |= clip.Min.y > whole.Min.y + margin || clip.Max.y < whole.Max.y - margin;
}

struct Drawn {
  std::vector<TextRun> runs;
  std::vector<ImRect> pictures;
};

const ImGuiWindow* owner_of(const ImDrawList& list) {
  for (const ImGuiWindow* window : ImGui::GetCurrentContext()->Windows) {
    if (window->DrawList == &list) return window;
  }
  return nullptr;
}

void read_list(const ImDrawList& list, const GlyphIndex& index, Drawn& drawn) {
  const ImGuiWindow* const window = owner_of(list);
  for (const ImDrawCmd& command : list.CmdBuffer) {
    if (command.UserCallback != nullptr) continue;
    const ImDrawIdx* const indices = list.IdxBuffer.Data + command.IdxOffset;
    const ImDrawVert* const vertices = list.VtxBuffer.Data + command.VtxOffset;
    const bool is_picture = command.TextureId != ImGui::GetIO().Fonts->TexID;
    for (unsigned next = 0; next + 6 <= command.ElemCount; next += 3) {
      // A quad is two triangles that share their diagonal. A plain shape samples a single point.
      const ImDrawVert& first = vertices[indices[next]];
      const ImDrawVert& opposite = vertices[indices[next + 2]];
      if (indices[next + 3] != indices[next] || indices[next + 4] != indices[next + 2] ||
          first.uv.x == opposite.uv.x || first.uv.y == opposite.uv.y) {
        continue;
      }
      if (is_picture) {
        drawn.pictures.emplace_back(first.pos, opposite.pos).ClipWithFull(command.ClipRect);
      } else if (const AtlasGlyph* found = index.find((first.uv + opposite.uv) / 2)) {
        add_glyph(drawn.runs, *found, first, opposite, command.ClipRect, window);
      }
    }
  }
}

bool lies_in_scrolling_region(const ImGuiWindow* window, ImGuiAxis axis) {
  for (; window != nullptr; window = window->ParentWindow) {
    if (axis == ImGuiAxis_X ? window->ScrollbarX : window->ScrollbarY) return true;
    if (window == window->RootWindow) break;
  }
  return false;
}

/// Whether a menu, message or dialog would take a click that was meant for the run.
bool is_covered(const TextRun& run) {
  if (run.window == nullptr) return false;
  bool above = false;
  for (const ImGuiWindow* window : ImGui::GetCurrentContext()->Windows) {
    const bool blocks = window->Active && !window->Hidden && window == window->RootWindow &&
                        (window->Flags & ImGuiWindowFlags_Tooltip) == 0;
    const bool is_modal = (window->Flags & ImGuiWindowFlags_Modal) != 0;
    if (above && blocks && (is_modal || window->Rect().Contains(run.line.GetCenter()))) return true;
    above |= window == run.window->RootWindow;
  }
  return false;
}

std::string as_json(const ImRect& box) {
  return fmt::format("[{:.1f},{:.1f},{:.1f},{:.1f}]", box.Min.x, box.Min.y, box.Max.x, box.Max.y);
}

std::string as_json(const TextRun& run) {
  const bool clipped =
      (run.cut_at_side && !lies_in_scrolling_region(run.window, ImGuiAxis_X)) ||
      (run.cut_at_top_or_foot && !lies_in_scrolling_region(run.window, ImGuiAxis_Y));
  const bool scrolled = !clipped && (run.cut_at_side || run.cut_at_top_or_foot);
  return fmt::format(
      R"({{"text":"{}","box":{},"ink_box":{},"colour":{},"layer":{},"clipped":{},"scrolled":{},)"
      R"("covered":{}}})",
      run.text, as_json(run.line), as_json(run.inked), run.ink,
      run.window != nullptr ? run.window->RootWindow->ID : 0, clipped, scrolled, is_covered(run));
}

template <typename Item>
std::string as_json(const std::vector<Item>& items) {
  std::string list;
  for (const Item& item : items) list.append(list.empty() ? "" : ",\n").append(as_json(item));
  return "[" + list + "]";
}

}  // namespace

void read_back_frame(const FrameFacts& facts) {
  const char* const file = std::getenv("RUNNEL_GUI_READ_BACK");
  if (file == nullptr || *file == '\0') return;

  const GlyphIndex index;
  const ImDrawData& data = *ImGui::GetDrawData();
  Drawn drawn;
  for (int list = 0; list < data.CmdListsCount; ++list)
    read_list(*data.CmdLists[list], index, drawn);

  const std::string draft = std::string(file) + ".draft";
  const ImVec2 mouse = ImGui::IsMousePosValid() ? ImGui::GetMousePos() : ImVec2(-1, -1);
  std::ofstream(draft) << fmt::format(
      R"({{"number":{},"view":"{}","size":[{},{}],"mouse":[{},{}],"inputs":{},"tasks":{},)"
      R"("settled":{},"pictures":{},"texts":{}}})",
      ImGui::GetFrameCount(), facts.view, data.DisplaySize.x, data.DisplaySize.y, mouse.x, mouse.y,
      facts.inputs, facts.tasks, facts.settled, as_json(drawn.pictures), as_json(drawn.runs));
  std::filesystem::rename(draft, file);
}

}  // namespace runnel::gui
