// The dense method for a matrix that stays on the host, because the device has no room for it.
#pragma once

#include <cstdint>

#include "core/engine.hpp"
#include "paths/numbers/lane_matrix.hpp"
#include "paths/tiles/schedule.hpp"

namespace runnel::detail::apsp {

/// How the matrix is cut up. Both are multiples of 64.
struct StreamedCut {
  std::int64_t tile = 64;   ///< The side of a tile, and so the depth of the outer pivot.
  std::int64_t strip = 64;  ///< The rows of a strip, which is as wide as a tile.

  /// The fewest tiles, all about equal, for which the device needs no more than this many entries;
  /// or else the smallest cut.
  [[nodiscard]] static StreamedCut fitted(std::int64_t vertices, double entries, Symmetry symmetry);

  [[nodiscard]] double device_entries(Symmetry symmetry) const;
};

/// The entries that a solve holds on a device which takes the whole matrix.
[[nodiscard]] double resident_entries(std::int64_t vertices);

/// How many entries in this type a solve may put on a current device; infinity on the cpu.
[[nodiscard]] double entries_with_room(const Engine& engine, Device& device, ElementType type);

/// As Schedule::solve, for a matrix no smaller than a tile. After an exception the matrix holds the
/// lengths of some paths.
void solve_streamed(Device& device, TileKernels& kernels, LaneMatrix& matrix, StreamedCut cut,
                    Symmetry symmetry, const Monitor& monitor);

}  // namespace runnel::detail::apsp
