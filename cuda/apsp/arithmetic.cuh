// The min-plus step in each kind of lane.
//
// A word is what one instruction works on: one lane, or two of 16 bits. relax() is
// min(best, a + b), and relax_twice() takes two values of k at once, which lets one three-way min
// serve two sums.
#pragma once

#include <cstdint>

namespace runnel::detail::cuda {

/// Hopper does the add and the min in one instruction. Earlier GPUs take two.
struct Int32 {
  using Lane = std::int32_t;
  using Word = std::int32_t;

  static __device__ Word relax(Word best, Word a, Word b) { return __viaddmin_s32(a, b, best); }
  static __device__ Word relax_twice(Word best, Word a0, Word b0, Word a1, Word b1) {
    return relax(relax(best, a0, b0), a1, b1);
  }
};

/// Two lanes a word. No lane exceeds 32,767, so no sum carries into its neighbour.
struct PairOfUint16 {
  using Lane = std::uint16_t;
  using Word = std::uint32_t;

  static __device__ Word relax(Word best, Word a, Word b) { return __viaddmin_u16x2(a, b, best); }
  static __device__ Word relax_twice(Word best, Word a0, Word b0, Word a1, Word b1) {
    return relax(relax(best, a0, b0), a1, b1);
  }
};

/// Floats that are not negative are ordered as their bits are. So the adds go to the float units
/// while the integer units, which have a three-way min, do the comparing.
struct NonNegativeFloat {
  using Lane = float;
  using Word = float;

  static __device__ Word relax(Word best, Word a, Word b) { return fminf(best, a + b); }
  static __device__ Word relax_twice(Word best, Word a0, Word b0, Word a1, Word b1) {
    return __int_as_float(
        __vimin3_s32(__float_as_int(best), __float_as_int(a0 + b0), __float_as_int(a1 + b1)));
  }
};

/// Floats of either sign.
template <typename T>
struct Floating {
  using Lane = T;
  using Word = T;

  static __device__ Word relax(Word best, Word a, Word b) {
    if constexpr (sizeof(T) == 4) return fminf(best, a + b);
    // There is no instruction for a double's min, and fmin() spends several on NaN.
    return a + b < best ? a + b : best;
  }
  static __device__ Word relax_twice(Word best, Word a0, Word b0, Word a1, Word b1) {
    return relax(relax(best, a0, b0), a1, b1);
  }
};

template <typename Arithmetic>
inline constexpr int lanes_per_word =
    sizeof(typename Arithmetic::Word) / sizeof(typename Arithmetic::Lane);

/// Four neighbours in a row, moved by one wide load or store.
template <typename T>
struct alignas(sizeof(T) == 2 ? 8 : 16) Quad {
  T at[4];
};

}  // namespace runnel::detail::cuda
