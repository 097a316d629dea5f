// What CUDA gives every source, for the host's compiler. It comes before the rest of the prelude.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the names are CUDA's.
#define __host__
#define __device__
#define __shared__ static thread_local
#define __align__(bytes) __attribute__((aligned(bytes)))

// <cmath> would take longer to compile than all the rest.
extern "C" {
using Unary = float(float) noexcept;
using Binary = float(float, float) noexcept;
Unary sinf, cosf, tanf, asinf, acosf, atanf, sinhf, coshf, tanhf, asinhf, acoshf, atanhf, expf,
    logf, exp2f, log2f, sqrtf, floorf, ceilf, truncf, rintf, fabsf;
Binary atan2f, powf, fminf, fmaxf;
float fmaf(float, float, float) noexcept;
}

inline float rsqrtf(float x) {
  return 1 / sqrtf(x);
}
inline int __popc(unsigned bits) {
  return __builtin_popcount(bits);
}
inline int __ffs(int bits) {
  return __builtin_ffs(bits);
}
inline int __clz(int bits) {
  return bits == 0 ? 32 : __builtin_clz(bits);
}
inline unsigned __brev(unsigned bits) {
  unsigned reversed = 0;
  for (int place = 0; place < 32; ++place) reversed |= (bits >> place & 1) << (31 - place);
  return reversed;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
