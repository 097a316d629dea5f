#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/wording.hpp"
#include "gui/heatmap/numbers.hpp"
#include "gui/matching/panels.hpp"
#include "gui/widgets/frame.hpp"
#include "gui/widgets/widgets.hpp"

namespace runnel::gui::matching {
namespace {

constexpr std::int64_t most_lines = 1000;
constexpr std::int64_t most_dots = 4000;

ImVec2 point_of(Spot spot) {
  return {static_cast<float>(spot.x), static_cast<float>(spot.y)};
}

ImRect box_of(const Region& region) {
  return {point_of(region.low), point_of(region.high)};
}

Spot mouse_spot() {
  return {ImGui::GetMousePos().x, ImGui::GetMousePos().y};
}

void draw_dot(ImVec2 middle, float radius, ImU32 ink) {
  ImGui::GetWindowDrawList()->AddCircleFilled(middle, radius, ink, 6);
}

/// The more there are the fainter, and the most distinct lie on top.
void draw_lines(std::span<const MatchLine> lines, std::span<const Candidate> kept, bool is_dimmed) {
  const float crowding = std::sqrt(static_cast<float>(lines.size()) + 1);
  const float alpha = std::clamp(9 / crowding, 0.25F, 0.9F) * (is_dimmed ? 0.5F : 1);
  for (std::int64_t place = std::ssize(lines) - 1; place >= 0; --place) {
    const MatchLine& line = lines[place];
    ImGui::GetWindowDrawList()->AddLine(point_of(line.from), point_of(line.to),
                                        with_alpha(ratio_colour(kept[line.match].ratio()), alpha),
                                        em() / 16);
  }
  const float radius = em() * std::clamp(2 / crowding, 0.11F, 0.2F);
  for (const MatchLine& line : lines) {
    for (const Spot end : {line.from, line.to}) {
      draw_dot(point_of(end), radius, ratio_colour(kept[line.match].ratio()));
    }
  }
}

void draw_match_tooltip(const Candidate& match, Metric metric) {
  const TooltipScope scope;
  text(fmt::format("Query {} → train {}", match.query, match.train), colour::text, Font::strong);
  const auto line = [](std::string_view label, const std::string& value) {
    text(label, colour::muted);
    ImGui::SameLine(em(6.5F));
    text(value);
  };
  line(score_title(metric), rounded_text(match.best, 6));
  if (!match.ratio()) return;
  line("Second best", rounded_text(match.second, 6));
  line("Ratio", ratio_text(match));
}

std::string layout_text(const Side& side) {
  if (side.keypoints.empty()) return "no keypoints: rows in index order";
  const std::string keypoints = counted(std::ssize(side.keypoints), "keypoint", "keypoints");
  if (!side.photo) return keypoints + ", no image";
  return fmt::format("{} on {} × {} pixels", keypoints, side.photo->width(), side.photo->height());
}

}  // namespace

PairPanel::PairPanel(const detail::gl::Api& gl)
    : gl_(gl),
      textures_{Texture(gl, Texture::Filter::linear), Texture(gl, Texture::Filter::linear)} {}

void PairPanel::show(const Sides& sides) {
  sides_ = sides;
  panes_ = {Pane(sides[0]), Pane(sides[1])};
  crops_ = {};
}

void PairPanel::visit(const Candidate& match) {
  panes_[0].visit(match.query);
  panes_[1].visit(match.train);
  request_frame();
}

void PairPanel::draw(std::span<const Candidate> kept, Metric metric,
                     std::optional<std::int64_t> marked) {
  draw_titles(shared_width(2));
  const ImVec2 room = ImGui::GetContentRegionAvail();
  const ImVec2 size = ImMax(room - ImVec2(0, ImGui::GetFrameHeightWithSpacing()), {em(2), em()});
  place_panes(ImGui::GetCursorScreenPos(), size);
  ImGui::InvisibleButton("pair", size);
  follow_input();

  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (const int side : {0, 1}) {
    const ImRect box = box_of(panes_[side].screen());
    list.AddRectFilled(box.Min, box.Max, colour::bar);
    list.PushClipRect(box.Min, box.Max, true);
    draw_photo(side);
    draw_rows(side);
    list.PopClipRect();
  }
  const MatchLines lines = lines_between(panes_, kept, most_lines);
  if (ImGui::IsItemHovered() && !ImGui::IsMouseDragging(ImGuiMouseButton_Left)) {
    marked = match_near(lines.drawn, mouse_spot(), em(0.4F));
    if (marked) draw_match_tooltip(kept[*marked], metric);
    if (marked && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) visit(kept[*marked]);
  }
  draw_lines(lines.drawn, kept, marked.has_value());
  if (marked) draw_marked(kept[*marked]);
  draw_footer(lines, std::ssize(kept));
}

void PairPanel::draw_titles(float width) const {
  const float left = ImGui::GetCursorPosX();
  for (const int side : {0, 1}) {
    if (side == 1) ImGui::SameLine(left + width + ImGui::GetStyle().ItemSpacing.x);
    const char* const title = side == 0 ? "Query" : "Train";
    text(title, colour::accent, Font::strong);
    ImGui::SameLine();
    elided_text(layout_text(sides_[side]), width - em(6), colour::muted);
  }
}

void PairPanel::place_panes(ImVec2 corner, ImVec2 size) {
  const float width = ImFloor((size.x - ImGui::GetStyle().ItemSpacing.x) / 2);
  const float bottom = corner.y + size.y;
  panes_[0].place({{corner.x, corner.y}, {corner.x + width, bottom}});
  panes_[1].place({{corner.x + size.x - width, corner.y}, {corner.x + size.x, bottom}});
}

void PairPanel::follow_input() {
  const ImGuiIO& io = ImGui::GetIO();
  const auto side_at = [&](ImVec2 pixel) { return pixel.x < panes_[1].screen().low.x ? 0 : 1; };
  if (ImGui::IsItemActivated()) {
    dragged_side_ = side_at(io.MousePos);
  } else if (ImGui::IsItemActive()) {
    panes_[dragged_side_].pan(io.MouseDelta.x, io.MouseDelta.y);
  }
  if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    panes_[side_at(io.MousePos)].zoom(std::pow(1.25, io.MouseWheel), mouse_spot());
  }
  for (Pane& pane : panes_) {
    if (pressed("+")) pane.zoom(1.5, pane.screen().middle());
    if (pressed("-")) pane.zoom(1 / 1.5, pane.screen().middle());
    if (pressed("F")) pane.fit();
  }
}

void PairPanel::draw_photo(int side) {
  const Photo* const photo = sides_[side].photo.get();
  if (photo == nullptr || sides_[side].keypoints.empty()) return;
  const Pane& pane = panes_[side];
  GLint largest_side = 0;
  gl_.GetIntegerv(GL_MAX_TEXTURE_SIZE, &largest_side);
  const Crop crop = photo->crop_for(pane.seen(), pane.scale(), largest_side);
  if (crop.empty()) return;
  if (crop != crops_[side]) {
    const Bitmap bitmap = photo->cut(crop);
    textures_[side].upload(bitmap.width, bitmap.height, bitmap.pixels);
    crops_[side] = crop;
  }
  const double pitch = std::ldexp(1.0, crop.level);
  const ImRect box = box_of({pane.to_screen(pitch * Spot(crop.left, crop.top)),
                             pane.to_screen(pitch * Spot(crop.right, crop.bottom))});
  // Dimmed a little, so that the lines show on white.
  ImGui::GetWindowDrawList()->AddImage(textures_[side].id(), box.Min, box.Max, {0, 0}, {1, 1},
                                       rgb(0xd0d0d0));
}

/// Every row in sight, matched or not; of very many, a sample.
void PairPanel::draw_rows(int side) const {
  const Pane& pane = panes_[side];
  std::vector<Spot> dots;
  for (std::int64_t row = 0; row < pane.rows(); ++row) {
    if (const auto pixel = pane.pixel_of(row)) dots.push_back(*pixel);
  }
  const std::int64_t count = std::min<std::int64_t>(std::ssize(dots), most_dots);
  const float radius = em() * (count > 1500 ? 0.06F : 0.1F);
  for (std::int64_t dot = 0; dot < count; ++dot) {
    draw_dot(point_of(dots[dot * std::ssize(dots) / count]), radius,
             with_alpha(colour::text, 0.5F));
  }
}

void PairPanel::draw_marked(const Candidate& match) const {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const std::array ends{panes_[0].pixel_of(match.query), panes_[1].pixel_of(match.train)};
  for (const auto& [ink, width] : {std::pair{colour::bar, em() / 4}, {colour::text, em() / 8}}) {
    if (ends[0] && ends[1]) list.AddLine(point_of(*ends[0]), point_of(*ends[1]), ink, width);
    for (const std::optional<Spot>& end : ends) {
      if (end) list.AddCircle(point_of(*end), em(0.45F), ink, 0, width);
    }
  }
}

void PairPanel::draw_footer(const MatchLines& lines, std::int64_t kept) {
  const float fit_width = em(3);
  const float width = ImGui::GetContentRegionAvail().x - fit_width;
  const std::int64_t drawn = std::ssize(lines.drawn);
  const bool is_thinned = drawn < lines.in_sight;
  std::string words = "Scroll to zoom a side, drag to pan, and double-click a match to go to it";
  if (is_thinned) {
    words = fmt::format("Thinned to {} of {} lines; zoom in for the rest", grouped(drawn),
                        grouped(lines.in_sight));
  } else if (drawn < kept) {
    words = fmt::format("{} of {} with both ends in sight", grouped(drawn),
                        counted(kept, "match", "matches"));
  }
  const float left = ImGui::GetCursorPosX();
  ImGui::AlignTextToFramePadding();
  elided_text(words, width - em(), is_thinned ? colour::warning : colour::muted);
  if (!panes_[0].is_zoomed() && !panes_[1].is_zoomed()) return;
  ImGui::SameLine(left + width);
  if (button("Fit", {.width = fit_width, .hint = "Show the whole of both sides (F)"})) {
    for (Pane& pane : panes_) pane.fit();
    request_frame();
  }
}

}  // namespace runnel::gui::matching
