#include "gui/charts/drawing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "gui/widgets/widgets.hpp"

namespace runnel::gui {
namespace {

void draw_symbol(const LegendEntry& entry, const ImRect& box) {
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  const float stripe = box.GetWidth() / static_cast<float>(entry.colours.size());
  ImVec2 corner = box.Min;
  for (const Rgb colour : entry.colours) {
    const ImVec2 end(corner.x + stripe, box.Max.y);
    switch (entry.symbol) {
      case LegendEntry::Symbol::filled: canvas.AddRectFilled(corner, end, rgb(colour)); break;
      case LegendEntry::Symbol::outlined: canvas.AddRect(corner, end, rgb(colour)); break;
      case LegendEntry::Symbol::diamond: draw_diamond(box.GetCenter(), rgb(colour));
    }
    corner.x = end.x;
  }
}

}  // namespace

float label_width(std::string_view words, Font face) {
  const FontScope scope(face);
  return text_size(words).x;
}

float draw_label(ImVec2 place, std::string_view words, ImU32 ink, Font face, float anchor) {
  if (words.empty()) return 0;
  const FontScope scope(face);
  const ImVec2 size = text_size(words);
  const ImVec2 corner(std::round(place.x - anchor * size.x), std::round(place.y - size.y / 2));
  ImGui::GetWindowDrawList()->AddText(corner, ink, words.data(), words.data() + words.size());
  return size.x;
}

void show_details(const Details& details) {
  float labels = 0;
  for (const auto& [label, value] : details.facts) labels = std::max(labels, label_width(label));
  const TooltipScope tooltip;
  text(details.title, colour::text, Font::strong);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(0, em(0.15F)));
  ImGui::PushTextWrapPos(labels + em(26));
  for (const auto& [label, value] : details.facts) {
    text(label, colour::muted, Font::small);
    ImGui::SameLine(labels + em(1.5F));
    text(value, colour::text, Font::small);
  }
  ImGui::PopTextWrapPos();
  ImGui::PopStyleVar();
}

void draw_standing(ImVec2 centre, Standing standing) {
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  const float reach = em(0.25F);
  const float thickness = em() / 10;
  const auto at = [&](float x, float y) { return centre + ImVec2(x, y) * reach; };
  if (standing == Standing::verified) {
    const std::array points{at(-1, 0), at(-0.3F, 0.7F), at(1.1F, -0.8F)};
    canvas.AddPolyline(points.data(), points.size(), colour::good, 0, thickness);
  } else if (standing == Standing::wrong) {
    canvas.AddLine(at(-1, -1), at(1, 1), colour::error, thickness);
    canvas.AddLine(at(-1, 1), at(1, -1), colour::error, thickness);
  } else {
    canvas.AddLine(at(-1, 0), at(1, 0), colour::faint, thickness);
  }
}

void draw_diamond(ImVec2 centre, ImU32 ink) {
  ImGui::GetWindowDrawList()->AddNgonFilled(centre, em(0.44F), colour::panel, 4);
  ImGui::GetWindowDrawList()->AddNgonFilled(centre, em(0.31F), ink, 4);
}

float draw_chart_legend(ImVec2 left_centre, const std::vector<LegendEntry>& legend) {
  ImVec2 place = left_centre;
  for (const LegendEntry& entry : legend) {
    const float width = em(entry.colours.size() > 1 ? 1.5F : 0.75F);
    draw_symbol(entry, {place - ImVec2(0, em(0.375F)), place + ImVec2(width, em(0.375F))});
    place.x += width + em(0.4F);
    place.x += draw_label(place, entry.label, colour::text) + em(1.1F);
  }
  return place.x;
}

ImU32 grid_ink(const Tick& tick) {
  return tick.label.empty() ? with_alpha(colour::line, 0.3F) : colour::line;
}

float x_of(const Axis& axis, const ImRect& plot, double value) {
  return std::round(plot.Min.x + axis.position(value) * plot.GetWidth());
}

void draw_grid(const Axis& axis, const ImRect& plot) {
  for (const Tick& tick : axis.ticks) {
    const float x = x_of(axis, plot, tick.value);
    ImGui::GetWindowDrawList()->AddLine({x, plot.Min.y}, {x, plot.Max.y}, grid_ink(tick));
  }
}

void draw_axis_below(const Axis& axis, const ImRect& plot) {
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  canvas.AddLine(plot.GetBL(), plot.Max, colour::faint);
  float taken = std::numeric_limits<float>::lowest();
  for (const Tick& tick : axis.ticks) {
    const float x = x_of(axis, plot, tick.value);
    const float length = em(tick.label.empty() ? 0.15F : 0.3F);
    canvas.AddLine({x, plot.Max.y}, {x, plot.Max.y + length}, colour::faint);
    const float half = label_width(tick.label) / 2;
    if (tick.label.empty() || x - half < taken) continue;
    draw_label({x, plot.Max.y + em(0.85F)}, tick.label, colour::muted, Font::small, 0.5F);
    taken = x + half + em(0.5F);
  }
  draw_label({plot.GetCenter().x, plot.Max.y + em(1.85F)}, axis.title, colour::muted, Font::small,
             0.5F);
}

float axis_height() {
  return em(2.35F);
}

float chart_legend_height() {
  return em(1.5F);
}

}  // namespace runnel::gui
