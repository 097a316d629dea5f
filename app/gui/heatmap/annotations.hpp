// The text and lines that go on and around a heat map's colours, and its legend.
#pragma once

#include <optional>
#include <string>

#include "gui/heatmap/heat_map.hpp"

namespace runnel::gui {

[[nodiscard]] std::string row_label(const HeatMapOptions& options, std::int64_t row);
[[nodiscard]] std::string column_label(const HeatMapOptions& options, std::int64_t column);
/// Exact, or the legend's name for it where it is not a number.
[[nodiscard]] std::string entry_text(double value, const Pyramid& pyramid, const LegendText& names);

/// The room that the axes take to the left of the map and above it, whatever is in view.
[[nodiscard]] ImVec2 axis_margins(const Pyramid& pyramid, const HeatMapOptions& options);
/// The labels of `focus` stand out, and push their neighbours aside.
void draw_axes(const HeatMapCanvas& canvas, const HeatMapOptions& options,
               std::optional<Cell> focus);

/// Lines between cells, once those are large.
void draw_cell_borders(const HeatMapCanvas& canvas);
/// The numbers of the cells in view: exact where all of them fit, else rounded, else none. A number
/// that the map's edge or `covered` would cut is left out.
void draw_cell_numbers(const HeatMapCanvas& canvas, const ColourScale& scale, MarkStyle marks,
                       const ImRect& covered);
/// A size of cell that has room for the exact numbers around this place.
[[nodiscard]] float readable_cell(const Pyramid& pyramid, Cell place);

/// A frame that shows on any colour, and can be seen however small the cell.
void frame_cell(const HeatMapCanvas& canvas, Cell cell, bool is_selected);

[[nodiscard]] constexpr ImU32 packed(picture::Rgb colour) {
  return IM_COL32(colour.red, colour.green, colour.blue, 255);
}

struct Legend {
  const ColourScale& scale;
  const picture::Census& census;
  const LegendText& text;
  MarkStyle marks = MarkStyle::none;  ///< The swatches look as unmarked entries do.

  /// What draw_upright() needs, which seldom changes with the range.
  [[nodiscard]] float upright_width() const;
  void draw_upright(ImVec2 corner, float height) const;
  /// It takes legend_height().
  void draw_across(ImVec2 corner, float width) const;
};

}  // namespace runnel::gui
