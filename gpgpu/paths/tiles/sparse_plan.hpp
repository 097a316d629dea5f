// Floyd-Warshall in two sweeps, for a graph whose vertices are in nested-dissection order. It is
// the sparse method where a hierarchy will not do: on a device that runs no passes, on the rungs of
// the ladder, and for separators so wide that their triangles are better taken as dense products.
//
// The vertices are cut into pivots. The border of a pivot is the later vertices that it reaches, or
// is reached from, through earlier ones alone. On a road network that is a few hundred at most.
//
// Upward, each pivot is closed and lets paths among its border pass through it. The border's own
// entries then stand for every path through earlier vertices. Downward, from the last pivot, all
// the later vertices know their distances, and any path from the pivot to one of them first meets
// the border. So a pivot's row and column need a product only as deep as its border, not n deep.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "graph/links.hpp"
#include "paths/tiles/schedule.hpp"
#include "runnel/graph.hpp"

namespace runnel::detail::apsp {

/// Ranges of vertices, in ascending order.
using Runs = std::vector<Pivot>;

/// D(rows, columns) = min(D(rows, columns), D(rows, through) ⊗ D(through, columns)).
struct SparseProduct {
  const Runs& rows;
  const Runs& columns;
  const Runs& through;
};

/// What a sweep asks for, in order.
struct SparseSteps {
  std::function<void(Pivot)> close;
  std::function<void(const SparseProduct&)> relax;
  std::function<void(Pivot)> mirror_row;  ///< Copies the pivot's row, past it, to its column.
};

/// How finely a device should follow a graph's structure.
struct Grain {
  std::int64_t pivot = 0;  ///< Vertices; a multiple of SparsePlan::alignment.
  std::int64_t gap = 0;    ///< Two runs of a border that are no farther apart are taken as one.
};

/// A copy costs a core little more than its bytes, but costs a GPU a launch.
inline constexpr Grain cpu_grain{.pivot = 64, .gap = 4};
inline constexpr Grain gpu_grain{.pivot = 256, .gap = 64};

/// Launches bound a large graph too. On an H200, 50,000 junctions take 0.62, 0.36 and 0.24 s on
/// gl-compute with pivots of 256, 512 and 1,024, and 0.092, 0.076 and 0.075 s on cuda.
[[nodiscard]] constexpr std::int64_t gpu_pivot(std::int64_t vertices) {
  return gpu_grain.pivot * (vertices < 16'000 ? 1 : (vertices < 32'000 ? 2 : 4));
}

/// A nested dissection in which each half is a whole number of tiles.
[[nodiscard]] Vertices tile_order(const Links& links, std::int64_t tile, const Monitor& monitor);

class SparsePlan {
 public:
  /// Every variant's close_size divides this.
  static constexpr std::int64_t alignment = 64;

  /// Orders the vertices, and finds the border of each pivot.
  SparsePlan(const Graph& graph, std::int64_t pivot_size, const Monitor& monitor);

  /// The vertices in their new order.
  [[nodiscard]] const std::vector<std::int32_t>& order() const { return order_; }
  /// The new number of each vertex.
  [[nodiscard]] std::span<const std::int32_t> places() const { return places_; }

  void sweep(std::int64_t gap, Symmetry symmetry, const SparseSteps& steps) const;

  struct Cost {
    double relaxations = 0;
    double copied_entries = 0;
    double launches = 0;
  };
  [[nodiscard]] Cost cost(std::int64_t gap, Symmetry symmetry) const;

 private:
  std::int64_t pivot_size_;
  std::vector<std::int32_t> order_;
  std::vector<std::int32_t> places_;
  std::vector<Runs> borders_;
};

}  // namespace runnel::detail::apsp
