#include "gui/heatmap/heat_map.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/wording.hpp"
#include "gui/heatmap/annotations.hpp"
#include "gui/heatmap/painter.hpp"
#include "gui/shell/view.hpp"
#include "gui/widgets/widgets.hpp"

namespace runnel::gui {
namespace {

constexpr float legend_gap_ems = 1;

ImVec2 requested_size(ImVec2 size) {
  const ImVec2 left = ImGui::GetContentRegionAvail();
  return ImFloor(ImMax(
      {size.x > 0 ? size.x : left.x + size.x, size.y > 0 ? size.y : left.y + size.y}, {1, 1}));
}

/// What the axes and the legend leave for the matrix.
ImRect map_area(const ImRect& whole, const Pyramid& pyramid, const Legend& legend,
                const HeatMapOptions& options) {
  ImRect area(whole.Min + axis_margins(pyramid, options), whole.Max);
  if (options.legend == LegendPlace::right)
    area.Max.x -= em(legend_gap_ems) + legend.upright_width();
  if (options.legend == LegendPlace::below) area.Max.y -= em(0.5F) + legend_height();
  return {ImFloor(area.Min), ImFloor(area.Max)};
}

/// The legend stays beside the matrix, even while that is smaller than its area.
void place_legend(const Legend& legend, LegendPlace place, const HeatMapCanvas& canvas,
                  const ImRect& area) {
  const auto [min, max] = canvas.visible();
  if (place == LegendPlace::right) {
    const float height = std::min(std::max(max.y - min.y, em(14)), area.GetHeight());
    const float top = std::floor(area.GetCenter().y - height / 2);
    legend.draw_upright({max.x + em(legend_gap_ems), top}, height);
  } else if (place == LegendPlace::below) {
    const float width = std::min(std::max(max.x - min.x, em(14)), area.GetWidth());
    legend.draw_across({std::floor(area.GetCenter().x - width / 2), max.y + em(0.5F)}, width);
  }
}

Viewport after_keys(const MapFrame& frame, Viewport viewport, ImVec2 pointer) {
  if (pressed("F")) return {};
  if (pressed("+")) viewport = frame.zoomed(viewport, 2, pointer.x, pointer.y);
  if (pressed("-")) viewport = frame.zoomed(viewport, 0.5, pointer.x, pointer.y);
  const auto way = [](std::string_view back, std::string_view on) {
    return (pressed(back) ? 0.2 : 0) - (pressed(on) ? 0.2 : 0);
  };
  const double across = way("Shift+Left", "Shift+Right") * frame.width;
  const double down = way("Shift+Up", "Shift+Down") * frame.height;
  return across == 0 && down == 0 ? viewport : frame.panned(viewport, across, down);
}

void draw_cell_tooltip(const Pyramid& pyramid, Cell cell, const HeatMapOptions& options) {
  const TooltipScope scope;
  const double value = pyramid.matrix().at(cell.row, cell.column);
  if (options.tooltip) {
    options.tooltip(cell, value);
    return;
  }
  const auto named = [](const std::string& name, const char* fallback) {
    return name.empty() ? fallback : name;
  };
  const std::array names{named(options.row_title, "Row"), named(options.column_title, "Column"),
                         named(options.legend_text.title, "Value")};
  const std::array values{row_label(options, cell.row), column_label(options, cell.column),
                          with_commas(entry_text(value, pyramid, options.legend_text))};
  float indent = 0;
  for (const std::string& name : names) indent = std::max(indent, text_size(name).x);
  indent += ImGui::GetCursorPosX() + em(0.75F);
  for (std::size_t i = 0; i < names.size(); ++i) {
    text(names[i], colour::muted);
    ImGui::SameLine(indent);
    text(elided(values[i], em(24)), colour::text,
         i + 1 == names.size() ? Font::strong : Font::body);
  }
}

std::optional<Cell> if_inside(const Pyramid& pyramid, std::optional<Cell> cell) {
  const bool is_inside = cell && cell->row >= 0 && cell->row < pyramid.rows() &&
                         cell->column >= 0 && cell->column < pyramid.columns();
  return is_inside ? cell : std::nullopt;
}

/// The way back for someone who has zoomed in and knows no keys. Gives the room that it took.
ImRect fit_button(const HeatMapCanvas& canvas, Viewport& viewport) {
  if (viewport.zoom <= 1) return {};
  const ImVec2 size(em(2.75F), ImGui::GetFrameHeight());
  const ImVec2 corner = canvas.visible().max - size - ImVec2(em(0.5F), em(0.5F));
  ImGui::SetCursorScreenPos(corner);
  if (button("Fit", {.width = size.x, .hint = "Show the whole matrix (F)"})) viewport = {};
  return {corner, corner + size};
}

}  // namespace

ScreenRectangle HeatMapCanvas::rectangle(Cell cell) const {
  const Cell place = pyramid.place_of(cell);
  return rectangle(picture::Area{place.row, place.column, 1, 1});
}

ScreenRectangle HeatMapCanvas::rectangle(const picture::Area& places) const {
  // An edge far out of sight is brought nearer, where a float still tells pixels apart.
  const auto pixel = [](const MapAxis& axis, std::int64_t place) {
    constexpr double far = 1 << 16;
    return static_cast<float>(first_pixel_from(std::clamp(axis.pixel_of(place), -far, far)));
  };
  const auto& [x, y] = projection;
  return {corner + ImVec2(pixel(x, places.first_column), pixel(y, places.first_row)),
          corner + ImVec2(pixel(x, places.first_column + places.columns),
                          pixel(y, places.first_row + places.rows))};
}

ScreenRectangle HeatMapCanvas::visible() const {
  const auto& [x, y] = projection;
  return {corner + ImVec2(first_pixel_from(x.begin()), first_pixel_from(y.begin())),
          corner + ImVec2(first_pixel_from(x.end()), first_pixel_from(y.end()))};
}

struct HeatMap::State {
  Services& services;
  std::shared_ptr<const Pyramid> pyramid;
  std::unique_ptr<MapPainter> painter;  ///< Made when it is first needed.
  bool has_failed = false;
  std::optional<Cell> zoom_target;
  bool is_dragging = false;

  HeatMapEvents take_input(const MapFrame& frame, const ImRect& area, Viewport& viewport);
  void draw_colours(const HeatMapCanvas& canvas, const ColourScale& scale, MarkStyle marks);
  HeatMapEvents draw(const ImRect& whole, Viewport& viewport, const ColourScale& scale,
                     const HeatMapOptions& options);
};

HeatMapEvents HeatMap::State::take_input(const MapFrame& frame, const ImRect& area,
                                         Viewport& viewport) {
  ImGui::SetCursorScreenPos(area.Min);
  overlappable([&] {
    ImGui::InvisibleButton("map", area.GetSize(),
                           ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonMiddle);
  });
  const ImGuiIO& io = ImGui::GetIO();
  // The middle of the pixel, which is where its colour comes from.
  const ImVec2 pointer = ImFloor(io.MousePos - area.Min) + ImVec2(0.5F, 0.5F);
  if (ImGui::IsItemActivated()) is_dragging = false;
  if (ImGui::IsItemActive()) {
    const int held =
        ImGui::IsMouseDown(ImGuiMouseButton_Left) ? ImGuiMouseButton_Left : ImGuiMouseButton_Middle;
    const ImVec2 moved = is_dragging ? io.MouseDelta : ImGui::GetMouseDragDelta(held);
    if (moved.x != 0 || moved.y != 0) {
      is_dragging = true;
      viewport = frame.panned(viewport, moved.x, moved.y);
    }
    if (is_dragging) {
      ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeAll);
      return {};
    }
  }
  if (!ImGui::IsItemHovered()) return {};
  if (io.MouseWheel != 0) {
    viewport = frame.zoomed(viewport, std::pow(1.4, io.MouseWheel), pointer.x, pointer.y);
  }
  if (io.MouseWheelH != 0) viewport = frame.panned(viewport, io.MouseWheelH * em(3), 0);
  viewport = after_keys(frame, viewport, pointer);

  const std::optional<Cell> place = frame.project(viewport).place_at(pointer.x, pointer.y);
  if (!place) return {};
  HeatMapEvents events{.hovered = pyramid->cell_at(*place)};
  if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) {
    zoom_target = events.hovered;
    is_dragging = true;  // The release must not pick whatever has moved under the pointer.
    ImGui::ClearActiveID();
  } else if (ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
             !is_dragging) {
    events.clicked = events.hovered;
  }
  return events;
}

void HeatMap::State::draw_colours(const HeatMapCanvas& canvas, const ColourScale& scale,
                                  MarkStyle marks) {
  if (has_failed) return;
  try {
    if (!painter) {
      painter = std::make_unique<MapPainter>(services.gl);
      painter->show(pyramid);
    }
    if (!painter->paint(canvas.projection, scale, marks)) request_frame();
  } catch (const std::exception& exception) {
    has_failed = true;
    services.messages.error("Could not draw the heat map", exception);
    return;
  }
  const auto [min, max] = canvas.visible();
  const ImVec2 size(canvas.projection.x.length, canvas.projection.y.length);
  canvas.draw_list.AddRect(min - ImVec2(1, 1), max + ImVec2(1, 1), colour::line);
  canvas.draw_list.AddImage(texture_id(painter->texture()), min, max, (min - canvas.corner) / size,
                            (max - canvas.corner) / size);
}

HeatMapEvents HeatMap::State::draw(const ImRect& whole, Viewport& viewport,
                                   const ColourScale& scale, const HeatMapOptions& options) {
  const MarkStyle marks = pyramid->layers().marks.rows() > 0 ? options.marks : MarkStyle::none;
  const Legend legend{scale, pyramid->statistics().census, options.legend_text, marks};
  ImRect area = map_area(whole, *pyramid, legend, options);
  // Where room is scarce, the matrix has all of it.
  const bool is_bare = area.GetWidth() < em(4) || area.GetHeight() < em(4);
  if (is_bare) area = {ImFloor(whole.Min), ImFloor(whole.Max)};
  if (area.GetWidth() < em() || area.GetHeight() < em()) return {};
  const MapFrame frame{
      pyramid->rows(), pyramid->columns(), area.GetWidth(), area.GetHeight(), em(12), em(1.5F)};

  const Viewport before = viewport;
  const HeatMapEvents events = take_input(frame, area, viewport);
  if (const auto target = if_inside(*pyramid, std::exchange(zoom_target, std::nullopt))) {
    const Cell place = pyramid->place_of(*target);
    // A small map keeps a few neighbours in sight, and rounds their numbers if it must.
    const float most = std::max(em(3.5F), std::min(area.GetWidth(), area.GetHeight()) / 3);
    viewport = frame.centred(viewport, place, std::min(readable_cell(*pyramid, place), most));
  }

  const HeatMapCanvas canvas{*ImGui::GetWindowDrawList(), *pyramid, frame.project(viewport),
                             area.Min};
  const std::optional<Cell> selected = if_inside(*pyramid, options.selected);
  const std::optional<Cell> pointed =
      events.hovered ? events.hovered : if_inside(*pyramid, options.echo);
  draw_colours(canvas, scale, marks);
  canvas.draw_list.PushClipRect(canvas.visible().min, canvas.visible().max, true);
  draw_cell_borders(canvas);
  if (options.overlay) options.overlay(canvas);
  if (pointed) frame_cell(canvas, *pointed, false);
  if (selected) frame_cell(canvas, *selected, true);
  canvas.draw_list.PopClipRect();
  draw_cell_numbers(canvas, scale, marks, fit_button(canvas, viewport));
  if (options.axes && !is_bare) draw_axes(canvas, options, pointed ? pointed : selected);
  if (!is_bare) place_legend(legend, options.legend, canvas, area);
  if (events.hovered) draw_cell_tooltip(*pyramid, *events.hovered, options);
  // Linked maps that were drawn before this one have yet to follow.
  if (viewport != before) request_frame();
  return events;
}

HeatMap::HeatMap(Services& services) : state_(std::make_unique<State>(State{services})) {}
HeatMap::HeatMap(HeatMap&&) noexcept = default;
HeatMap& HeatMap::operator=(HeatMap&&) noexcept = default;
HeatMap::~HeatMap() = default;

void HeatMap::show(std::shared_ptr<const Pyramid> pyramid) {
  if (pyramid == state_->pyramid) return;
  if (state_->painter) state_->painter->show(pyramid);
  state_->pyramid = std::move(pyramid);
  state_->has_failed = false;
}

const std::shared_ptr<const Pyramid>& HeatMap::pyramid() const {
  return state_->pyramid;
}

void HeatMap::zoom_to(Cell cell) {
  state_->zoom_target = cell;
  request_frame();
}

HeatMapEvents HeatMap::draw(Viewport& viewport, const ColourScale& scale,
                            const HeatMapOptions& options) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size = requested_size(options.size);
  const std::shared_ptr<const Pyramid> shown = state_->pyramid;
  HeatMapEvents events;
  ImGui::PushID(state_.get());
  ImGui::BeginGroup();
  ImGui::Dummy(size);
  if (shown && shown->rows() > 0 && shown->columns() > 0) {
    events = state_->draw({corner, corner + size}, viewport, scale, options);
  }
  ImGui::EndGroup();
  ImGui::PopID();
  return events;
}

std::vector<Shortcut> with_heat_map_shortcuts(std::vector<Shortcut> shortcuts) {
  shortcuts.insert(shortcuts.end(), {{"Wheel, + or -", "Zoom the picture under the pointer"},
                                     {"Drag or Shift+arrows", "Pan"},
                                     {"Double click", "Zoom to a cell's number"},
                                     {"F", "Fit the whole picture"}});
  return shortcuts;
}

}  // namespace runnel::gui
