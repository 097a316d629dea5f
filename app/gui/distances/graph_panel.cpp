#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <vector>

#include "common/wording.hpp"
#include "gui/distances/panels.hpp"
#include "gui/heatmap/heat_map.hpp"
#include "gui/widgets/frame.hpp"
#include "gui/widgets/widgets.hpp"

namespace runnel::gui {
namespace {

constexpr std::int64_t most_links_drawn = 40'000;
constexpr std::size_t most_vertices_labelled = 80;

double speed_of(const Edge& link, std::span<const Point> positions) {
  const double length = glm::distance(positions[link.source], positions[link.target]);
  return link.weight > 0 ? length / link.weight : 0;
}

/// Draws one frame of the picture. Every shape is a call of its own with a few vertices, so ImGui
/// can start a new batch whenever its 16-bit indices run out.
class Painter {
 public:
  Painter(const SolvedGraph& solved, const GraphCamera& camera, ImVec2 corner)
      : solved_(solved),
        positions_(solved.open->positions),
        camera_(camera),
        corner_(corner),
        vertices_(vertices_to_draw(camera, positions_, em(0.125F))),
        spacing_(std::min(camera.scale() / std::sqrt(positions_.size()),
                          std::sqrt(camera.width() * camera.height() / (vertices_.size() + 1)))),
        radius_(std::clamp(0.17F * spacing_, em(1) / 16, em(1) / 3.5F)) {}

  void colour_by_distance(std::int64_t source, const ColourScale& scale) {
    std::vector<double> row(positions_.size());
    solved_.distances().read_row(source, row);
    for (const double distance : row) inks_.push_back(packed(scale.colour(distance)));
  }

  /// Links that are much faster than usual, such as main roads, are thicker.
  void draw_links(double usual_speed) {
    const std::vector<Edge> links =
        links_to_draw(camera_, positions_, solved_.open->skeleton.links, most_links_drawn);
    const float crowding = static_cast<float>(links.size()) / (vertices_.size() + 1);
    const float opacity = crowding > 1.6F ? std::max(1.3F / crowding, 0.2F) : 0.8F;
    for (const Edge& link : links) {
      const bool fast = usual_speed > 0 && speed_of(link, positions_) > 2 * usual_speed;
      draw_line(link.source, link.target, with_alpha(inks_[link.target], fast ? 1 : opacity),
                fast ? std::max(1.5F * radius_, em(1) / 16) : em(1) / 16);
    }
  }

  void draw_vertices() {
    const ImVec2 half(radius_, radius_);
    for (const std::int64_t vertex : vertices_) {
      if (radius_ < 1.25F) {
        list_.AddRectFilled(place(vertex) - half, place(vertex) + half, inks_[vertex]);
        continue;
      }
      // The darkest colours need a rim to stand out from the panel.
      if (radius_ > em(1) / 5) {
        list_.AddCircleFilled(place(vertex), radius_ + em(1) / 16, colour::muted);
      }
      list_.AddCircleFilled(place(vertex), radius_, inks_[vertex], radius_ < 3 ? 6 : 0);
    }
  }

  void draw_route(std::span<const RouteStep> route) {
    for (const auto& [ink, width] :
         {std::pair(colour::bar, em(1) / 3), std::pair(colour::text, em(1) / 7)}) {
      for (std::size_t i = 1; i < route.size(); ++i) {
        draw_line(route[i - 1].vertex, route[i].vertex, ink, width);
      }
    }
    if (radius_ < em(1) / 5) return;
    for (const RouteStep& step : route) {
      list_.AddCircleFilled(place(step.vertex), radius_ + em(1) / 16, colour::text);
      list_.AddCircleFilled(place(step.vertex), radius_, inks_[step.vertex]);
    }
  }

  void draw_ring(std::int64_t vertex, ImU32 ink) {
    list_.AddCircleFilled(place(vertex), em(0.5F), colour::bar);
    list_.AddCircleFilled(place(vertex), em(0.375F), ink);
    list_.AddCircleFilled(place(vertex), em(0.25F), inks_[vertex]);
  }

  /// On the first side of the vertex that is in sight and free, if there is one.
  void draw_label(std::int64_t vertex, std::string_view prefix, ImU32 ink) {
    const ImRect panel(corner_, corner_ + ImVec2(camera_.width(), camera_.height()));
    if (!panel.Contains(place(vertex))) return;
    const std::string words = elided(std::string(prefix) + solved_.label(vertex), em(8));
    const ImVec2 padding(em(0.25F), em(0.0625F));
    const ImVec2 size = text_size(words) + padding * 2;
    const float gap = em(0.55F);
    for (const ImVec2 offset : {ImVec2(gap, -size.y / 2), ImVec2(-gap - size.x, -size.y / 2),
                                ImVec2(-size.x / 2, gap), ImVec2(-size.x / 2, -gap - size.y)}) {
      const ImVec2 start = ImFloor(place(vertex) + offset);
      const ImRect box(start, start + size);
      const auto is_in_the_way = [&](const ImRect& other) { return other.Overlaps(box); };
      if (!panel.Contains(box) || std::ranges::any_of(taken_, is_in_the_way)) continue;
      taken_.push_back(box);
      list_.AddRectFilled(box.Min, box.Max, with_alpha(colour::bar, 0.75F), em(0.25F));
      list_.AddText(start + padding, ink, words.c_str());
      return;
    }
  }

  void draw_labels_if_few() {
    if (vertices_.size() > most_vertices_labelled || spacing_ < em(2.5F)) return;
    const ImVec2 half(radius_, radius_);
    for (const std::int64_t vertex : vertices_) {
      taken_.emplace_back(place(vertex) - half, place(vertex) + half);
    }
    for (const std::int64_t vertex : vertices_) {
      if (std::ranges::count(labelled_, vertex) == 0) draw_label(vertex, "", colour::muted);
    }
  }

  void draw_end(std::int64_t vertex, std::string_view prefix) {
    draw_ring(vertex, colour::text);
    draw_label(vertex, prefix, colour::text);
    labelled_.push_back(vertex);
  }

 private:
  [[nodiscard]] ImVec2 place(std::int64_t vertex) const {
    const Point pixel = camera_.to_pixel(positions_[vertex]);
    return corner_ + ImVec2(pixel.x, pixel.y);
  }

  void draw_line(std::int64_t one, std::int64_t other, ImU32 ink, float width) {
    const ImVec2 added_by_imgui(0.5F, 0.5F);
    list_.AddLine(place(one) - added_by_imgui, place(other) - added_by_imgui, ink, width);
  }

  ImDrawList& list_ = *ImGui::GetWindowDrawList();
  const SolvedGraph& solved_;
  std::span<const Point> positions_;
  const GraphCamera& camera_;
  ImVec2 corner_;
  std::vector<std::int64_t> vertices_;
  float spacing_;  ///< Pixels between neighbours, were the vertices spread evenly.
  float radius_;
  std::vector<ImU32> inks_;
  std::vector<ImRect> taken_;  ///< Where no label may go.
  std::vector<std::int64_t> labelled_;
};

void draw_vertex_tooltip(const SolvedGraph& solved, VertexPair pair) {
  const TooltipScope scope;
  text(elided(solved.label(pair.target), em(24)), colour::text, Font::strong);
  const double distance = solved.distances().at(pair.source, pair.target);
  text(fmt::format("{} from {}",
                   std::isinf(distance) ? "No path" : "Distance " + solved.digits(distance),
                   elided(solved.label(pair.source), em(16))));
  text("Click to go here, right-click to start here", colour::muted, Font::small);
}

/// The line below the picture. Says whether the user asked for coordinates.
bool draw_placement(const OpenGraph& open) {
  const std::int64_t vertices = open.loaded.graph.vertex_count();
  const std::string count = counted(vertices, "vertex", "vertices");
  const std::string words = open.placed == 0 ? "Laid out from its distances"
                            : open.placed == vertices
                                ? "Coordinates place all " + count
                                : "Coordinates place " + grouped(open.placed) + " of " + count;
  const float width = em(7.25F);
  const bool clicked =
      button("Coordinates…",
             {.width = width,
              .hint = "Place the vertices by a DIMACS .co file, a TNTP node file or a CSV table"});
  ImGui::SameLine();
  const FontScope small(Font::small);
  ImGui::SetCursorPosY(ImGui::GetCursorPosY() + em(0.0625F));
  elided_text(words, 0, colour::muted);
  return clicked;
}

}  // namespace

void GraphPanel::reset(const OpenGraph& open) {
  camera_.fit(open.positions);
  usual_speed_ = 0;
  if (open.placed == 0 || open.skeleton.links.empty()) return;
  std::vector<double> speeds;
  speeds.reserve(open.skeleton.links.size());
  for (const Edge& link : open.skeleton.links) speeds.push_back(speed_of(link, open.positions));
  const auto median = speeds.begin() + std::ssize(speeds) / 2;
  std::ranges::nth_element(speeds, median);
  usual_speed_ = *median;
}

GraphEvents GraphPanel::draw(const SolvedGraph& solved, const ColourScale& scale,
                             const GraphMarks& marks) {
  const std::int64_t source = marks.hovered_cell.value_or(marks.ends).source;
  draw_heading(solved, source);
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size = ImMax(
      ImGui::GetContentRegionAvail() - ImVec2(0, ImGui::GetFrameHeightWithSpacing()), ImVec2(1, 1));
  camera_.resize(size.x, size.y, em(0.75F));
  ImGui::InvisibleButton("picture", size,
                         ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight);
  const ImVec2 mouse = ImGui::GetMousePos() - corner;
  GraphEvents events = steer(solved, marks.ends, {mouse.x, mouse.y});
  events.wants_coordinates = draw_placement(*solved.open);

  const FontScope small(Font::small);
  ImGui::PushClipRect(corner, corner + size, true);
  Painter painter(solved, camera_, corner);
  painter.colour_by_distance(source, scale);
  painter.draw_links(usual_speed_);
  painter.draw_vertices();
  painter.draw_route(marks.route);
  painter.draw_end(marks.ends.source, "from ");
  if (marks.ends.target != marks.ends.source) painter.draw_end(marks.ends.target, "to ");
  painter.draw_labels_if_few();
  if (marks.hovered_cell) {
    painter.draw_ring(marks.hovered_cell->source, colour::warning);
    painter.draw_ring(marks.hovered_cell->target, colour::warning);
  }
  for (const auto& vertex : {marks.hovered_step, events.hovered}) {
    if (vertex) painter.draw_ring(*vertex, colour::warning);
  }
  ImGui::PopClipRect();
  return events;
}

void GraphPanel::draw_heading(const SolvedGraph& solved, std::int64_t source) {
  const OpenGraph& open = *solved.open;
  ImGui::AlignTextToFramePadding();
  text("Graph", colour::text, Font::strong);
  tooltip(std::string(open.placed == 0
                          ? "Laid out from its distances: near vertices lie close together."
                          : "Drawn at its own coordinates. Thick edges are fast ones.") +
          (open.skeleton.thinned ? " Only the lightest edges of each vertex are shown." : ""));
  ImGui::SameLine();
  const bool zoomed = camera_.magnification() > 1;
  const float button_room = zoomed ? em(3) + ImGui::GetStyle().ItemSpacing.x : 0;
  elided_text("coloured by distance from " + solved.label(source),
              std::max(em(), ImGui::GetContentRegionAvail().x - button_room), colour::muted);
  if (!zoomed) return;
  ImGui::SameLine(ImGui::GetContentRegionMax().x - em(3));
  if (button("Fit", {.width = em(3), .hint = "Show the whole graph (F)"})) {
    camera_.fit(open.positions);
  }
}

GraphEvents GraphPanel::steer(const SolvedGraph& solved, VertexPair ends, Point pixel) {
  const ImGuiIO& io = ImGui::GetIO();
  if (ImGui::IsItemActivated()) dragged_ = false;
  if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left)) {
    const ImVec2 moved = dragged_ ? io.MouseDelta : ImGui::GetMouseDragDelta();
    dragged_ = true;
    camera_.pan(moved.x, moved.y);
    return {};
  }
  if (!ImGui::IsItemHovered()) return {};
  const float steps = io.MouseWheel + (pressed("+") ? 2 : 0) - (pressed("-") ? 2 : 0);
  if (steps != 0) camera_.zoom(std::pow(1.25, steps), pixel);
  if (pressed("F") || pressed("Home")) camera_.fit(solved.open->positions);

  GraphEvents events{vertex_near(camera_, solved.open->positions, pixel, em(0.75F))};
  if (!events.hovered) return events;
  draw_vertex_tooltip(solved, {ends.source, *events.hovered});
  if (ImGui::IsItemDeactivated() && !dragged_) {
    const bool is_start = io.KeyShift || ImGui::IsMouseReleased(ImGuiMouseButton_Right);
    (is_start ? ends.source : ends.target) = *events.hovered;
    events.picked = ends;
  }
  return events;
}

}  // namespace runnel::gui
