// Blocked Floyd-Warshall, written once for every back end and variant.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>

#include "apsp/tile_kernels.hpp"
#include "core/pacer.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {

enum class Symmetry : bool { none, symmetric };

/// Owns the two pivot panels, and orders the work on a matrix around them.
class Schedule {
 public:
  /// For a matrix, or a product, of this shape, over `depth` values of k.
  Schedule(Device& device, TileKernels& kernels, Shape shape, std::int64_t depth);

  /// Replaces the weights in `matrix`, whose diagonal is zero, by distances. A symmetric matrix
  /// takes half the work, and its result is symmetric to the bit.
  void solve(View matrix, Symmetry symmetry, const Monitor& monitor);

  /// c = min(c, a ⊗ b).
  void multiply(View c, View a, View b, const Monitor& monitor);

  /// An upper bound on the entries of the panels for a matrix of this size.
  [[nodiscard]] static double panel_entries(std::int64_t rows, std::int64_t columns,
                                            std::int64_t depth);

 private:
  /// The pivot vertices of a round are [first, last).
  struct Pivot {
    std::int64_t first;
    std::int64_t last;
    [[nodiscard]] std::int64_t depth() const { return last - first; }
  };

  void close(View matrix, std::int64_t depth, Symmetry symmetry, Pacer& pacer);
  void spread(View matrix, Pivot pivot, Pacer& pacer);
  void spread_symmetric(View matrix, Pivot pivot, Pacer& pacer);
  void mirror(View matrix);
  void relax(View c, View a, View b, std::initializer_list<Region> regions, Pacer& pacer);

  Device& device_;
  Queue& queue_;
  TileKernels& kernels_;
  Tiling tiling_;
  std::unique_ptr<Buffer> column_panel_;
  std::unique_ptr<Buffer> row_panel_;
};

}  // namespace runnel::detail::apsp
