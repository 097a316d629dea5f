#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "gl/core/panels.hpp"
#include "paths/tiles/tile_kernels.hpp"

namespace runnel::detail::gl {

/// A part of a TileKernels::relax in which each of the three views lies in one panel.
struct RelaxPiece {
  View c;
  View a;
  View b;
  std::vector<apsp::Region> regions;  ///< Counted from the corner of `c`.
  /// Added to a column of `c`, gives the row of `c` where that column meets the matrix's diagonal.
  std::int64_t diagonal_shift = 0;
};

/// Calls visit(piece) for each piece that has work in it, none wider or taller than `most`. Pieces
/// with the same `c` differ in their k, and must run one after another.
template <typename Visit>
void for_each_relax_piece(View c, View a, View b, std::span<const apsp::Region> regions,
                          std::int64_t most, Visit visit) {
  for (const Run rows : split(c.rows, {row_cuts(c), column_cuts(a), {0, most}})) {
    for (const Run columns : split(c.columns, {column_cuts(c), column_cuts(b), {0, most}})) {
      RelaxPiece piece{.c = c.part(rows.first, columns.first, rows.count, columns.count),
                       .diagonal_shift = columns.first - rows.first};
      for (const apsp::Region& region : regions) {
        const auto top = std::max<std::int64_t>(region.row - rows.first, 0);
        const auto left = std::max<std::int64_t>(region.column - columns.first, 0);
        const auto bottom = std::min(region.row + region.rows - rows.first, rows.count);
        const auto right = std::min(region.column + region.columns - columns.first, columns.count);
        if (top >= bottom || left >= right) continue;
        if (region.upper_only && right + piece.diagonal_shift <= top) continue;
        // A region wholly above the diagonal has nothing to skip.
        const bool upper_only = region.upper_only && left + piece.diagonal_shift < bottom;
        piece.regions.push_back({top, left, bottom - top, right - left, upper_only});
      }
      if (piece.regions.empty()) continue;
      for (const Run depth : split(a.rows, {row_cuts(a), row_cuts(b)})) {
        piece.a = a.part(depth.first, rows.first, depth.count, rows.count);
        piece.b = b.part(depth.first, columns.first, depth.count, columns.count);
        visit(piece);
      }
    }
  }
}

}  // namespace runnel::detail::gl
