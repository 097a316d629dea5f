// The lowest rung: for each pivot vertex, one pass over the matrix, its rows shared among threads.
// Every entry travels from memory and back for a single add and min.
#include <algorithm>

#include "core/parallel.hpp"
#include "core/pitched_buffer.hpp"
#include "cpu/backend.hpp"
#include "cpu/core/device.hpp"
#include "paths/tiles/ladder.hpp"

namespace runnel::detail::cpu {
namespace {

class PerPivotKernels final : public apsp::TileKernels {
 public:
  explicit PerPivotKernels(int threads) : threads_(threads) {}

  [[nodiscard]] apsp::Tiling tiling() const override { return apsp::per_pivot_tiling; }

  /// A single vertex is closed already.
  void close(View /*tile*/) override {}

  void relax(View c, View a, View b, std::span<const apsp::Region> regions) override {
    const auto* to_pivot = row_of<std::int32_t>(a);
    const auto* from_pivot = row_of<std::int32_t>(b);
    for (const apsp::Region& region : regions) {
      const auto relax_rows = [&](std::int64_t first, std::int64_t last) {
        const std::int64_t end = region.column + region.columns;
        for (std::int64_t i = region.row + first; i < region.row + last; ++i) {
          auto* row = row_of<std::int32_t>(c, i);
          const std::int32_t first_leg = to_pivot[i];
          for (std::int64_t j = region.upper_only ? i : region.column; j < end; ++j) {
            row[j] = std::min(row[j], first_leg + from_pivot[j]);
          }
        }
      };
      parallel_for(threads_, region.rows, rows_per_task(region.columns), relax_rows);
    }
  }

 private:
  int threads_;
};

}  // namespace

std::unique_ptr<Kernels> build_per_pivot(Device& device) {
  return std::make_unique<PerPivotKernels>(threads_of(device));
}

}  // namespace runnel::detail::cpu
