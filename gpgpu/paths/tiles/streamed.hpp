// The dense method for a matrix that stays on the host, because the device has no room for it.
#pragma once

#include <cstdint>

#include "paths/bands/passes.hpp"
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

/// As Schedule::solve, for a matrix no smaller than a tile. After an exception the matrix holds the
/// lengths of some paths.
void solve_streamed(Device& device, TileKernels& kernels, const StoredMatrix& matrix,
                    StreamedCut cut, Symmetry symmetry, const Monitor& monitor);

}  // namespace runnel::detail::apsp
