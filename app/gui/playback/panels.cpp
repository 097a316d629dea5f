#include "gui/playback/panels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/wording.hpp"
#include "gui/playback/replay.hpp"
#include "gui/widgets/widgets.hpp"

namespace runnel::gui {
namespace {

using detail::apsp::Phase;

constexpr ImU32 pivot_tile_ink = rgb(0xff5c8a);
constexpr ImU32 pivot_cross_ink = colour::series[1];
constexpr ImU32 first_path_ink = colour::series[0];
constexpr ImU32 shorter_path_ink = colour::series[3];
constexpr ImU32 reachable_ink = colour::series[2];

/// The line lies outside the cells, on a dark one that parts it from any colour of the map.
void outline(ImDrawList& list, ImRect box, ImU32 ink, bool bold) {
  const float width = std::max(1.0F, em(bold ? 0.14F : 0.07F));
  const ImVec2 margin(width / 2, width / 2);
  list.AddRect(box.Min - margin * 2, box.Max + margin * 2, rgb(0, 140), 0, 0, 2 * width);
  list.AddRect(box.Min - margin, box.Max + margin, ink, 0, 0, width);
}

/// Leaves room for a small square at the cursor, puts `words` after it, and returns the square.
ImRect key_entry(std::string_view words) {
  const ImVec2 corner = ImGui::GetCursorScreenPos() + ImVec2(0, em(0.125F));
  ImGui::Dummy({em(0.75F), em()});
  ImGui::SameLine();
  text(words, colour::muted);
  return {corner, corner + ImVec2(em(0.75F), em(0.75F))};
}

void draw_key(const Replay& replay, MarkStyle marks) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const bool one_vertex = replay.recording.pivot_depth == 1;
  outline(list, key_entry(one_vertex ? "Pivot vertex" : "Pivot tile"), pivot_tile_ink, true);
  outline(list, key_entry("Pivot row and column"), pivot_cross_ink, true);
  if (marks == MarkStyle::none) return;

  // One colour of the map, as it looks with the mark and without.
  const auto swatch = [&](std::string_view words, bool marked) {
    const picture::Rgb ink = picture::block_colour(picture::Block::of(0.6, marked), {}, marks);
    const ImRect box = key_entry(words);
    list.AddRectFilled(box.Min, box.Max, packed(ink));
  };
  const bool spotlight = marks == MarkStyle::spotlight;
  swatch(spotlight ? "Bright: changed in this step" : "Pale: changed in this step", true);
  swatch(spotlight ? "Dim: unchanged" : "Plain: unchanged", false);
}

/// A bar for each round, of which those still to come are faint.
class RoundChart {
 public:
  /// `top` names the value at the top of the plot.
  RoundChart(const char* title, const std::string& top, int rounds, int current, float height)
      : list_(*ImGui::GetWindowDrawList()), rounds_(rounds), current_(current) {
    const FontScope small(Font::small);
    const float width = ImGui::GetContentRegionAvail().x;
    const float line = ImGui::GetTextLineHeight() + em(0.25F);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    ImGui::InvisibleButton(title, {width, height});
    plot_ = {corner + ImVec2(0, line), corner + ImVec2(width, height - line)};

    const auto write = [&](const std::string& words, float share, float y, ImU32 ink) {
      const float x = std::round(corner.x + share * (width - text_size(words).x));
      put_text({x, std::round(y)}, words, ink);
    };
    write(title, 0, corner.y, colour::text);
    write(top, 1, corner.y, colour::muted);
    write("round 1", 0, plot_.Max.y + em(0.2F), colour::muted);
    if (rounds > 1) write(grouped(rounds), 1, plot_.Max.y + em(0.2F), colour::muted);
    list_.AddLine(plot_.Min, {plot_.Max.x, plot_.Min.y}, colour::line);
    list_.AddLine({plot_.Min.x, plot_.Max.y}, plot_.Max, colour::faint);
    if (current > 0) bar(current, 0, 1, with_alpha(colour::text, 0.18F));
  }

  /// From one share of the height to another.
  void bar(int round, double from, double to, ImU32 ink) {
    const ImVec2 size = plot_.Max - plot_.Min;
    const auto edge = [&](int after) { return std::round(plot_.Min.x + size.x * after / rounds_); };
    const auto level = [&](double share) { return std::round(plot_.Max.y - size.y * share); };
    const float gap = size.x / rounds_ > em(0.25F) ? 1 : 0;
    const float left = edge(round - 1);
    const float right = std::max(edge(round) - gap, left + 1);
    list_.AddRectFilled(
        ImVec2(left, level(to)), ImVec2(right, level(from)),
        round > current_ ? ImAlphaBlendColors(colour::panel, with_alpha(ink, 0.3F)) : ink);
  }

  /// Shows the figures of the round under the pointer, and returns its end if it is pressed.
  [[nodiscard]] std::optional<std::size_t> interact(const std::vector<RoundTotal>& totals) const {
    if (!ImGui::IsItemHovered()) return std::nullopt;
    const float share = (ImGui::GetMousePos().x - plot_.Min.x) / (plot_.Max.x - plot_.Min.x);
    const int index = std::clamp(static_cast<int>(share * rounds_), 0, rounds_ - 1);
    const RoundTotal& total = totals[index];
    const bool is_pressed = ImGui::IsItemActive();
    const TooltipScope tip;
    text(fmt::format("Round {}", index + 1), colour::text, Font::strong);
    text(counted(total.connected, "first path", "first paths"), first_path_ink);
    text(counted(total.changed - total.connected, "shorter path", "shorter paths"),
         shorter_path_ink);
    text(counted(total.reachable, "pair has a path", "pairs have a path"), reachable_ink);
    return is_pressed ? std::optional(total.last_frame) : std::nullopt;
  }

 private:
  ImDrawList& list_;
  int rounds_;
  int current_;
  ImRect plot_;
};

std::optional<std::size_t> draw_charts(const Replay& replay, int current) {
  const std::vector<RoundTotal> totals = replay.round_totals();
  if (totals.size() < 2) return std::nullopt;
  const float spacing = ImGui::GetStyle().ItemSpacing.y;
  const float room = ImGui::GetContentRegionAvail().y - em(1.25F) - 2 * spacing;
  const float height = std::floor(std::clamp(room / 2, em(4), em(24)));

  const std::int64_t most = std::ranges::max(totals, {}, &RoundTotal::changed).changed;
  RoundChart changes("Cells changed", "up to " + grouped(most), replay.rounds(), current, height);
  for (int round = 1; round <= replay.rounds() && most > 0; ++round) {
    const double connected = static_cast<double>(totals[round - 1].connected) / most;
    changes.bar(round, 0, connected, first_path_ink);
    changes.bar(round, connected, static_cast<double>(totals[round - 1].changed) / most,
                shorter_path_ink);
  }
  const std::optional<std::size_t> picked = changes.interact(totals);
  for (const bool is_first : {true, false}) {
    if (!is_first) ImGui::SameLine(0, em());
    const ImRect box = key_entry(is_first ? "First path" : "Shorter path");
    ImGui::GetWindowDrawList()->AddRectFilled(box.Min, box.Max,
                                              is_first ? first_path_ink : shorter_path_ink);
  }

  const auto n = static_cast<double>(replay.graph.vertex_count());
  RoundChart reach("Pairs with a path", "0 to 100%", replay.rounds(), current, height);
  for (int round = 1; round <= replay.rounds(); ++round) {
    reach.bar(round, 0, totals[round - 1].reachable / (n * (n - 1)), reachable_ink);
  }
  const std::optional<std::size_t> also_picked = reach.interact(totals);
  return picked ? picked : also_picked;
}

/// A paragraph that takes at least so many lines, so that what follows holds still during play.
void steady_paragraph(std::string_view words, ImU32 ink, int lines) {
  const float next =
      ImGui::GetCursorPosY() + lines * ImGui::GetTextLineHeight() + ImGui::GetStyle().ItemSpacing.y;
  paragraph(words, ink);
  ImGui::SetCursorPosY(std::max(ImGui::GetCursorPosY(), next));
}

/// An arrowhead that points to the side of `direction`, against a bar if it goes `to_end`.
bool arrow_button(const char* id, float direction, bool to_end, std::string_view hint) {
  const bool is_pressed = button(id, {.width = em(2.25F), .hint = hint});
  const ImVec2 middle = (ImGui::GetItemRectMin() + ImGui::GetItemRectMax()) / 2;
  const float half = em(0.3F);
  const ImVec2 tip = middle + ImVec2(direction * half * 0.8F, 0);
  const ImVec2 base = middle - ImVec2(direction * half * 0.8F, 0);
  const ImVec2 wing(0, direction * half);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddTriangleFilled(tip, base + wing, base - wing, colour::text);
  if (to_end)
    list.AddRectFilled(tip - wing, tip + wing + ImVec2(direction * em(0.125F), 0), colour::text);
  ImGui::SameLine(0, em(0.25F));
  return is_pressed;
}

}  // namespace

void draw_pivot(const HeatMapCanvas& canvas, const detail::apsp::Frame& frame) {
  if (frame.round == 0) return;
  const std::int64_t n = canvas.pyramid.rows();
  const std::int64_t first = frame.pivot.first;
  const std::int64_t depth = frame.pivot.depth();
  const auto mark = [&](const picture::Area& area, ImU32 ink, bool bold) {
    outline(canvas.draw_list, canvas.rectangle(area), ink, bold);
  };
  mark({first, 0, depth, n}, pivot_cross_ink, frame.phase == Phase::row_and_column);
  mark({0, first, n, depth}, pivot_cross_ink, frame.phase == Phase::row_and_column);
  mark({first, first, depth, depth}, pivot_tile_ink, true);
}

std::optional<std::size_t> draw_story(const Replay& replay, std::size_t frame, MarkStyle marks) {
  const int lines = ImGui::GetContentRegionAvail().x < em(22) ? 3 : 2;
  text(round_title(replay, frame), colour::text, Font::heading);
  text(phase_title(replay, frame), colour::accent, Font::strong);
  steady_paragraph(frame_purpose(replay, frame), colour::muted, lines);
  steady_paragraph(frame_outcome(replay, frame), colour::text, lines);
  ImGui::Separator();
  draw_key(replay, marks);
  ImGui::Separator();
  return draw_charts(replay, replay.frames()[frame].round);
}

void draw_transport(Player& player, Stride stride) {
  if (arrow_button("##first", -1, true, "First (Home)")) player.seek(0);
  if (arrow_button("##back", -1, false, "Back (Left)")) player.back(stride);
  if (button(player.playing() ? "Pause###play" : "Play###play",
             {.width = em(4.5F), .primary = true, .hint = "Play or pause (Space)"})) {
    player.toggle(ImGui::GetTime());
  }
  ImGui::SameLine(0, em(0.25F));
  if (arrow_button("##forward", 1, false, "Forward (Right)")) player.forward(stride);
  if (arrow_button("##last", 1, true, "Last (End)")) player.seek(player.last());

  ImGui::SameLine(0, em(0.75F));
  auto position = static_cast<int>(player.position());
  ImGui::SetNextItemWidth(-em(7.5F));
  if (ImGui::SliderInt("##scrubber", &position, 0, static_cast<int>(player.last()), "",
                       ImGuiSliderFlags_NoInput)) {
    player.seek(position);
  }
  ImGui::SameLine(0, em(0.75F));
  ImGui::AlignTextToFramePadding();
  text(fmt::format("Step {} of {}", player.position(), player.last()), colour::muted);
}

}  // namespace runnel::gui
