// What solving in the caller's own memory asks of a back end, beyond the tile kernels. A graph that
// comes from the host needs none of this: it is inspected there, and sent in its final types.
#pragma once

#include <type_traits>

#include "core/pitched_buffer.hpp"
#include "core/registry.hpp"
#include "paths/numbers/lane_range.hpp"
#include "paths/tiles/tile_kernels.hpp"

namespace runnel::detail::apsp {

struct WeightSurvey {
  LaneRange range;    ///< Of the entries off the diagonal.
  bool valid = true;  ///< No entry is negative or NaN.
  bool symmetric = true;
};

/// What LaneKernels::normalize makes of an entry. Adding zero turns -0.0 into 0.0.
template <typename T>
[[nodiscard]] constexpr T normalized(T weight) {
  if constexpr (std::is_integral_v<T>) return weight < cap<T> ? weight : cap<T>;
  return weight + T{0};
}

/// An entry in other types, which must have room for it unless it is capped.
template <typename To, typename From>
[[nodiscard]] constexpr To recapped(From weight) {
  return weight < cap<From> ? static_cast<To>(weight) : cap<To>;
}

/// Each takes the whole of a square PitchedBuffer.
class LaneKernels : public Kernels {
 public:
  /// Changes nothing.
  [[nodiscard]] virtual WeightSurvey survey(View matrix, ElementType type) = 0;
  /// The part of a survey that a result needs.
  [[nodiscard]] virtual LaneRange range(View matrix, ElementType type) = 0;

  /// Readies weights for the tile kernels: zeros on the diagonal, no -0.0, and no integer above
  /// the cap. Float infinity stays, as these back ends add it correctly.
  virtual void normalize(View matrix, ElementType type) = 0;

  /// Packs each row of i32 into the first half of its own bytes as u16, and back. One cap becomes
  /// the other, and narrow() also normalizes.
  virtual void narrow(View matrix) = 0;
  virtual void widen(View matrix) = 0;
};

}  // namespace runnel::detail::apsp
