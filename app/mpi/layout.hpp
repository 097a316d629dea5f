// The matrix is cut into square blocks, which are dealt out over a grid of ranks in turn, both down
// and across. With six ranks in a grid of 2 x 3:
//
//     0 1 2 0 1     A rank keeps its blocks side by side, as one matrix: its share. Every rank has
//     3 4 5 3 4     a like amount of work in every round, and the pivot's row and column pass from
//     0 1 2 0 1     one row and column of ranks to the next.
//     3 4 5 3 4
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/device.hpp"
#include "mpi/cluster.hpp"

namespace runnel::mpi {

/// Blocks are multiples of this, the widest tile that any back end closes.
inline constexpr std::int64_t smallest_block = 64;

/// The rows, or the columns, of a share: the vertices that one of several owners has.
struct Side {
  std::int64_t vertices = 0;  ///< In the whole matrix.
  std::int64_t block = smallest_block;
  int owners = 1;
  int owner = 0;

  [[nodiscard]] std::int64_t blocks() const { return detail::ceil_div(vertices, block); }
  [[nodiscard]] std::int64_t width_of(std::int64_t index) const {
    return std::min(block, vertices - index * block);
  }
  [[nodiscard]] int owner_of(std::int64_t index) const { return static_cast<int>(index % owners); }
  [[nodiscard]] bool owns(std::int64_t index) const {
    return index >= 0 && index < blocks() && owner_of(index) == owner;
  }
  /// Where a block starts in its owner's share.
  [[nodiscard]] std::int64_t start_of(std::int64_t index) const { return index / owners * block; }

  [[nodiscard]] std::int64_t size() const {
    const std::int64_t cycle = block * owners;
    return vertices / cycle * block +
           std::clamp<std::int64_t>(vertices % cycle - owner * block, 0, block);
  }
  [[nodiscard]] std::int64_t vertex_at(std::int64_t place) const {
    return (place / block * owners + owner) * block + place % block;
  }
  /// For a vertex that this owner has.
  [[nodiscard]] std::int64_t place_of(std::int64_t vertex) const {
    return start_of(vertex / block) + vertex % block;
  }
  [[nodiscard]] Side of(int other) const { return {vertices, block, owners, other}; }
};

/// One rank's part of the matrix, and its neighbours in the grid.
struct Layout {
  Side rows;
  Side columns;
  Team across;  ///< The ranks that have the same rows, in the order of their columns.
  Team down;    ///< Those that have the same columns.
};

}  // namespace runnel::mpi
