// The histogram of ratios with its slider, and the list of matches beside it.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/wording.hpp"
#include "gui/heatmap/numbers.hpp"
#include "gui/matching/panels.hpp"
#include "gui/widgets/widgets.hpp"

namespace runnel::gui::matching {
namespace {

/// Heights go by the square root of a count, since the wrong matches pile up near 1.
struct Plot {
  ImRect box;
  std::int64_t tallest = 1;

  [[nodiscard]] float x(double ratio) const {
    return ImFloor(box.Min.x + static_cast<float>(ratio) * box.GetWidth());
  }
  [[nodiscard]] float y(std::int64_t count) const {
    const float share = static_cast<float>(count) / static_cast<float>(tallest);
    return ImFloor(box.Max.y - std::sqrt(share) * box.GetHeight());
  }
};

void draw_axes(const Plot& plot) {
  float last_y = plot.box.Max.y + em();
  for (std::int64_t count = 0; count <= plot.tallest;
       count = std::max<std::int64_t>(10 * count, 1)) {
    const float y = plot.y(count);
    if (last_y - y < em()) continue;
    last_y = y;
    ImGui::GetWindowDrawList()->AddLine({plot.box.Min.x, y}, {plot.box.Max.x, y}, colour::line);
    put_text({plot.box.Min.x - em(0.4F), y}, grouped(count), colour::muted, {1, 0.5F});
  }
  for (int tick = 0; tick <= 5; ++tick) {
    put_text({plot.x(tick / 5.0), plot.box.Max.y + em(0.3F)}, fmt::format("{:.1f}", tick / 5.0),
             colour::muted, {0.5F, 0});
  }
}

void draw_bars(const Plot& plot, const RatioHistogram& counts, float alpha) {
  for (int bin = 0; bin < ratio_bins; ++bin) {
    if (counts[bin] == 0) continue;
    ImGui::GetWindowDrawList()->AddRectFilled(
        {plot.x(1.0 * bin / ratio_bins), std::min(plot.y(counts[bin]), plot.box.Max.y - 1)},
        {plot.x((bin + 1.0) / ratio_bins) - 1, plot.box.Max.y},
        with_alpha(ratio_colour((bin + 0.5) / ratio_bins), alpha));
  }
}

void draw_slider(const Plot& plot, double limit, bool is_lit) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImVec2 top(plot.x(limit), plot.box.Min.y - em(0.2F));
  const ImVec2 knob(em(1.15F), em(1.15F));
  list.AddLine(top, {top.x, plot.box.Max.y}, colour::text, em() / 8);
  list.AddRectFilled(top - knob, top + ImVec2(knob.x, 0),
                     is_lit ? colour::accent : colour::accent_fill, em(0.3F));
  put_text(top - ImVec2(0, knob.y / 2), fmt::format("{:.2f}", limit), colour::text, {0.5F, 0.5F});
}

void right_aligned_cell(const std::string& words, ImU32 ink) {
  ImGui::TableNextColumn();
  const float room = ImGui::GetContentRegionAvail().x - em(0.125F);
  const std::string shown = elided(words, room);
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImFloor(room - text_size(shown).x));
  text(shown, ink);
}

}  // namespace

ImU32 ratio_colour(std::optional<double> ratio) {
  if (!ratio) return colour::accent;
  constexpr std::array stops{colour::accent, colour::series[5], colour::good, colour::series[4],
                             colour::error};
  const double place = std::clamp((*ratio - 0.2) / 0.8, 0.0, 0.999) * (stops.size() - 1);
  const auto lower = static_cast<std::size_t>(place);
  return ImGui::ColorConvertFloat4ToU32(ImLerp(ImGui::ColorConvertU32ToFloat4(stops[lower]),
                                               ImGui::ColorConvertU32ToFloat4(stops[lower + 1]),
                                               static_cast<float>(place - std::floor(place))));
}

std::string ratio_text(const Candidate& match) {
  return match.ratio() ? fmt::format("{:.3f}", *match.ratio()) : "none";
}

const char* score_title(Metric metric) {
  return metric == Metric::dot ? "Product" : "Distance";
}

double stepped_ratio(double ratio) {
  return std::clamp(std::round(ratio * 100), 1.0, 100.0) / 100;
}

std::optional<double> draw_ratio_histogram(const RatioHistogram& all, const RatioHistogram& kept,
                                           std::optional<double> limit) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size = ImMax(ImGui::GetContentRegionAvail(), {em(6), em(4)});
  ImGui::InvisibleButton("histogram", size);
  const bool is_dragged = ImGui::IsItemActive();
  const bool is_hovered = ImGui::IsItemHovered();
  Plot plot{.tallest = std::max<std::int64_t>(std::ranges::max(all), 1)};
  {
    const FontScope small(Font::small);
    const float margin = text_size(grouped(plot.tallest)).x + em(0.6F);
    plot.box = {corner + ImVec2(margin, em(1.4F)), corner + size - ImVec2(em(1.2F), em(1.2F))};
    draw_axes(plot);
    draw_bars(plot, all, 0.25F);
    draw_bars(plot, kept, 1);
    if (limit) draw_slider(plot, *limit, is_dragged || is_hovered);
  }
  const double pointed = (ImGui::GetMousePos().x - plot.box.Min.x) / plot.box.GetWidth();
  if (is_dragged) return stepped_ratio(pointed);
  if (is_hovered && plot.box.Contains(ImGui::GetMousePos())) {
    const int bin = std::min(static_cast<int>(pointed * ratio_bins), ratio_bins - 1);
    const TooltipScope scope;
    text(fmt::format("Ratios from {:.2f} to {:.2f}", 1.0 * bin / ratio_bins,
                     (bin + 1.0) / ratio_bins),
         colour::text, Font::strong);
    text(fmt::format("{}, {} kept", counted(all[bin], "query", "queries"), grouped(kept[bin])));
  }
  return std::nullopt;
}

ListEvents draw_match_list(std::span<const Candidate> kept, Metric metric) {
  ListEvents events;
  const FontScope small(Font::small);
  if (!ImGui::BeginTable("matches", 4, ImGuiTableFlags_ScrollY | ImGuiTableFlags_PadOuterX)) {
    return events;
  }
  ImGui::TableSetupScrollFreeze(0, 1);
  for (const char* const title : {"Query", "Train", score_title(metric), "Ratio"}) {
    right_aligned_cell(title, colour::muted);
  }
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(kept.size()));
  while (clipper.Step()) {
    for (int place = clipper.DisplayStart; place < clipper.DisplayEnd; ++place) {
      const Candidate& match = kept[place];
      right_aligned_cell(std::to_string(match.query), colour::text);
      right_aligned_cell(std::to_string(match.train), colour::text);
      right_aligned_cell(rounded_text(match.best, 4), colour::text);
      right_aligned_cell(ratio_text(match), ratio_colour(match.ratio()));
      ImGui::SameLine(0, 0);
      ImGui::PushID(place);
      ImGui::PushStyleColor(ImGuiCol_HeaderHovered, with_alpha(colour::text, 0.1F));
      ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImGui::GetStyle().CellPadding * 2);
      if (ImGui::Selectable("##match", false, ImGuiSelectableFlags_SpanAllColumns)) {
        events.clicked = place;
      }
      if (ImGui::IsItemHovered()) events.hovered = place;
      ImGui::PopStyleVar();
      ImGui::PopStyleColor();
      ImGui::PopID();
    }
  }
  ImGui::EndTable();
  return events;
}

}  // namespace runnel::gui::matching
