// Loops over lanes in host memory.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "core/parallel.hpp"
#include "core/wide_loop.hpp"
#include "graph/value_range.hpp"
#include "paths/numbers/cap.hpp"
#include "paths/numbers/lane_range.hpp"

namespace runnel::detail::apsp {

/// Cuts a number off at the cap. Adding zero turns -0.0, which is negative when read as an
/// integer, into 0.0.
template <typename T>
[[nodiscard]] T to_lane(double value) {
  return static_cast<T>(value < cap<T> ? value : cap<T>) + T{0};
}

template <typename T>
RUNNEL_WIDE_LOOP void to_lanes(const double* values, T* lanes, std::int64_t count) {
  for (std::int64_t j = 0; j < count; ++j) lanes[j] = to_lane<T>(values[j]);
}

/// The cap reads as infinity.
template <typename T>
RUNNEL_WIDE_LOOP void from_lanes(const T* lanes, double* values, std::int64_t count) {
  for (std::int64_t j = 0; j < count; ++j) {
    const auto value = static_cast<double>(lanes[j]);
    values[j] = value < cap<T> ? value : infinity;
  }
}

template <typename T>
[[nodiscard]] RUNNEL_WIDE_LOOP LaneRange range_of(const T* lanes, std::int64_t count) {
  T largest = 0;
  T highest = 0;
#pragma omp simd reduction(max : largest, highest)
  for (std::int64_t j = 0; j < count; ++j) {
    const T lane = lanes[j];
    const T if_finite = lane < cap<T> ? lane : T{0};
    largest = if_finite > largest ? if_finite : largest;
    highest = lane > highest ? lane : highest;
  }
  return {static_cast<double>(largest), highest >= cap<T>};
}

/// Whether holds(upper, lower) for each entry above the diagonal and its mirror image. It goes
/// square by square, so that the strided side stays in the cache, and gives up soon after a
/// failure.
template <typename T, typename Predicate>
bool all_mirrored_pairs(T* matrix, std::int64_t pitch, std::int64_t n, int threads,
                        Predicate holds) {
  constexpr std::int64_t side = 64;
  const std::int64_t stride = pitch / static_cast<std::int64_t>(sizeof(T));
  std::atomic<bool> all_hold = true;
  parallel_for(threads, n, side, [&](std::int64_t first_row, std::int64_t last_row) {
    for (std::int64_t left = first_row; left < n && all_hold; left += side) {
      const std::int64_t right = std::min(left + side, n);
      bool square_holds = true;
      for (std::int64_t i = first_row; i < last_row; ++i) {
        for (std::int64_t j = std::max(left, i + 1); j < right; ++j) {
          square_holds &= holds(matrix[i * stride + j], matrix[j * stride + i]);
        }
      }
      if (!square_holds) all_hold = false;
    }
  });
  return all_hold;
}

}  // namespace runnel::detail::apsp
