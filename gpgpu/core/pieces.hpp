// A device may cut a buffer into square panels. Work on a view is then done a piece at a time: a
// piece is a part that lies in one panel.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "core/device.hpp"

namespace runnel::detail {

/// Where an axis of a view must be cut: wherever `offset` plus the position is a multiple of
/// `side`.
struct Cuts {
  std::int64_t offset;
  std::int64_t side;
};

[[nodiscard]] inline Cuts row_cuts(const View& view) {
  return {view.row, view.buffer->side()};
}

[[nodiscard]] inline Cuts column_cuts(const View& view) {
  return {view.column, view.buffer->side()};
}

struct Run {
  std::int64_t first;
  std::int64_t count;
};

/// Splits [0, length) at all of the cuts.
[[nodiscard]] inline std::vector<Run> split(std::int64_t length, std::initializer_list<Cuts> cuts) {
  std::vector<Run> runs;
  for (std::int64_t first = 0; first < length; first += runs.back().count) {
    std::int64_t count = length - first;
    for (const Cuts& cut : cuts)
      count = std::min(count, cut.side - (cut.offset + first) % cut.side);
    runs.push_back({first, count});
  }
  return runs;
}

/// Calls visit(piece, offset) for each piece of a view, with the piece's offset in bytes within a
/// host copy of the view whose rows are `pitch` apart.
template <typename Visit>
void for_each_piece(const View& view, std::int64_t pitch, Visit visit) {
  for (const Run rows : split(view.rows, {row_cuts(view)})) {
    for (const Run columns : split(view.columns, {column_cuts(view)})) {
      visit(view.part(rows.first, columns.first, rows.count, columns.count),
            rows.first * pitch + columns.first * view.buffer->shape().element_bytes);
    }
  }
}

/// Calls visit(to_piece, from_piece) for the pieces of a copy, none wider or taller than `most`.
template <typename Visit>
void for_each_copy_piece(const View& to, const View& from, Transpose transpose, std::int64_t most,
                         Visit visit) {
  const bool flip = transpose == Transpose::yes;
  const Cuts down = flip ? column_cuts(from) : row_cuts(from);
  const Cuts across = flip ? row_cuts(from) : column_cuts(from);
  for (const Run rows : split(to.rows, {row_cuts(to), down, {0, most}})) {
    for (const Run columns : split(to.columns, {column_cuts(to), across, {0, most}})) {
      visit(to.part(rows.first, columns.first, rows.count, columns.count),
            flip ? from.part(columns.first, rows.first, columns.count, rows.count)
                 : from.part(rows.first, columns.first, rows.count, columns.count));
    }
  }
}

}  // namespace runnel::detail
