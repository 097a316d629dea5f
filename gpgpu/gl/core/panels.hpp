// No one GL buffer or texture can hold a large matrix, so a Buffer here is a grid of square panels.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "core/pieces.hpp"

namespace runnel::detail::gl {

/// The geometry of the grid.
class PanelGrid : public Buffer {
 public:
  PanelGrid(Shape shape, std::int64_t side) : Buffer(shape), side_(side) {}

  /// Of every panel but those at the bottom and right edges.
  [[nodiscard]] std::int64_t side() const override { return side_; }

 private:
  std::int64_t side_;
};

/// A piece of a view: its panel, and its corner within that.
template <typename Panel>
struct Piece {
  const Panel& panel;
  std::int64_t row;
  std::int64_t column;
};

template <typename Panel>
class PanelledBuffer final : public PanelGrid {
 public:
  /// `make_panel` takes a panel's rows and columns.
  template <typename MakePanel>
  PanelledBuffer(Shape shape, std::int64_t side, MakePanel make_panel) : PanelGrid(shape, side) {
    for (std::int64_t top = 0; top < shape.rows; top += side) {
      for (std::int64_t left = 0; left < shape.columns; left += side) {
        panels_.push_back(
            make_panel(std::min(side, shape.rows - top), std::min(side, shape.columns - left)));
      }
    }
  }

  /// The view must lie in one panel of a buffer of this type.
  [[nodiscard]] static Piece<Panel> locate(const View& view) {
    const auto& buffer = static_cast<const PanelledBuffer&>(*view.buffer);
    const std::int64_t side = buffer.side();
    const std::int64_t across = ceil_div(buffer.shape().columns, side);
    return {buffer.panels_[view.row / side * across + view.column / side], view.row % side,
            view.column % side};
  }

 private:
  std::vector<Panel> panels_;
};

}  // namespace runnel::detail::gl
