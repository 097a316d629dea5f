// The schedule over plain kernels with tiny tiles, which hold it to the terms of TileKernels. Small
// matrices then reach its deepest nesting.
#include "paths/tiles/schedule.hpp"

#include <gtest/gtest.h>

#include <random>

#include "core/engine.hpp"
#include "core/pitched_buffer.hpp"

namespace runnel::detail::apsp {
namespace {

constexpr int side = 2;

class StrictKernels final : public TileKernels {
 public:
  [[nodiscard]] std::int64_t relaxations() const { return relaxations_; }
  [[nodiscard]] Tiling tiling() const override { return {.pivot_depth = 64, .close_size = side}; }

  void close(View tile) override {
    ASSERT_LE(tile.rows, side);  // Two vertices have no path but their edges.
  }

  void relax(View c, View a, View b, std::span<const Region> regions) override {
    ASSERT_LE(regions.size(), max_regions);
    ASSERT_TRUE(a.buffer != c.buffer && b.buffer != c.buffer && a.column == 0 && b.column == 0);
    for (const Region& region : regions) {
      ASSERT_TRUE(region.rows > 0 && region.columns > 0);
      ASSERT_TRUE(region.row % side == 0 && region.column % side == 0);
      const std::int64_t right = region.column + region.columns;
      ASSERT_TRUE(right % side == 0 || c.column + right == c.buffer->shape().columns);
      for (std::int64_t i = region.row; i < region.row + region.rows; ++i) {
        for (std::int64_t j = region.column; j < right; ++j) relax_entry(c, a, b, region, i, j);
      }
    }
  }

 private:
  /// An entry that may be skipped is spoiled instead, to show that nothing depends on it.
  void relax_entry(View c, View a, View b, const Region& region, std::int64_t i, std::int64_t j) {
    int& best = row_of<int>(c, i)[j];
    if (region.upper_only && j / side < i / side) {
      best = -1'000'000;
      return;
    }
    for (std::int64_t k = 0; k < a.rows; ++k) {
      best = std::min(best, row_of<int>(a, k)[i] + row_of<int>(b, k)[j]);
    }
    relaxations_ += a.rows;
  }

  std::int64_t relaxations_ = 0;
};

/// Solves a random sparse graph, checks it, and returns the relaxations done as a share of n³.
double solve_and_check(std::int64_t n, Symmetry symmetry) {
  SCOPED_TRACE(testing::Message() << "n and seed " << n);
  std::mt19937 random(n);
  std::vector<int> matrix(n * n, cap<int>);
  for (std::int64_t edge = 0; edge < 3 * n; ++edge) {
    const auto i = random() % n;
    const auto j = random() % n;
    matrix[i * n + j] = static_cast<int>(random() % 100);
    if (symmetry == Symmetry::symmetric) matrix[j * n + i] = matrix[i * n + j];
  }
  for (std::int64_t i = 0; i < n; ++i) matrix[i * n + i] = 0;
  std::vector<int> expected = matrix;
  for (std::int64_t k = 0; k < n; ++k) {
    for (std::int64_t entry = 0; entry < n * n; ++entry) {
      const int through = expected[entry / n * n + k] + expected[k * n + entry % n];
      expected[entry] = std::min(expected[entry], through);
    }
  }

  Engine engine({}, builtin_registry(), {.batch_work = 100'000});
  Device& device = engine.device(Backend::cpu);
  StrictKernels kernels;
  const auto buffer = device.borrow(matrix.data(), {n, n, 4}, n * 4);
  Schedule(device, kernels, buffer->shape(), n).solve(buffer->view(), symmetry, {});
  EXPECT_EQ(matrix, expected);
  return static_cast<double>(kernels.relaxations()) / static_cast<double>(n * n * n);
}

TEST(Schedule, IsRightAtEverySizeAroundItsPivots) {
  for (std::int64_t n = 1; n <= 135; ++n) {
    solve_and_check(n, Symmetry::none);
    solve_and_check(n, Symmetry::symmetric);
  }
}

TEST(Schedule, DoesEachRelaxationOnceAndHalfOfThemWhenSymmetric) {
  EXPECT_NEAR(solve_and_check(211, Symmetry::none), 1.0, 0.01);
  EXPECT_NEAR(solve_and_check(211, Symmetry::symmetric), 0.5, 0.01);
}

}  // namespace
}  // namespace runnel::detail::apsp
