// Products of 4 × 4 matrices in SIMD registers.
//
// A vector holds one, two or four rows of A, a row in each of its 128-bit blocks. Every block of
// another vector holds the same row k of B. Spreading entry k over each block of the first and
// multiplying the two gives term k of all those rows, so with AVX-512 a whole product is four
// shuffles and four multiply-adds, and memory is the limit.
//
// Highway compiles this file once for each instruction set, and picks one at run time.
#include "cpu/mat4/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/mat4/tuned.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace runnel::detail::cpu::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

/// This target's vectors have one lane.
void multiply_in_vectors(const mat4::Products& products) {
  multiply_plain(products);
}

#else

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, mat4::matrix_floats>;
using Vector = hn::Vec<Tag>;

/// Two rounds of interleaving transpose the matrix that lies across each block of the four.
HWY_INLINE void transpose(Vector& row0, Vector& row1, Vector& row2, Vector& row3) {
  const Tag tag;
  const Vector even_left = hn::InterleaveLower(tag, row0, row2);
  const Vector even_right = hn::InterleaveUpper(tag, row0, row2);
  const Vector odd_left = hn::InterleaveLower(tag, row1, row3);
  const Vector odd_right = hn::InterleaveUpper(tag, row1, row3);
  row0 = hn::InterleaveLower(tag, even_left, odd_left);
  row1 = hn::InterleaveUpper(tag, even_left, odd_left);
  row2 = hn::InterleaveLower(tag, even_right, odd_right);
  row3 = hn::InterleaveUpper(tag, even_right, odd_right);
}

/// All of B is read before any of C is written, so `c` may be `a` or `b`.
HWY_INLINE void multiply_one(const float* a, const float* b, float* c, Mat4Form form) {
  const Tag tag;
  Vector b0 = hn::LoadDup128(tag, b);
  Vector b1 = hn::LoadDup128(tag, b + 4);
  Vector b2 = hn::LoadDup128(tag, b + 8);
  Vector b3 = hn::LoadDup128(tag, b + 12);
  if (form == Mat4Form::pretransposed) transpose(b0, b1, b2, b3);

  for (std::size_t first = 0; first < mat4::matrix_floats; first += hn::Lanes(tag)) {
    const Vector rows = hn::LoadU(tag, a + first);
    Vector sum = hn::Mul(hn::Broadcast<0>(rows), b0);
    sum = hn::MulAdd(hn::Broadcast<1>(rows), b1, sum);
    sum = hn::MulAdd(hn::Broadcast<2>(rows), b2, sum);
    sum = hn::MulAdd(hn::Broadcast<3>(rows), b3, sum);
    hn::StoreU(sum, tag, c + first);
  }
}

void multiply_in_vectors(const mat4::Products& products) {
  const auto [a, b, c, form] = products;
  const std::int64_t count = products.count();
  for (std::int64_t matrix = 0; matrix < count; ++matrix) {
    multiply_one(&a[matrix * step_of(a)], &b[matrix * step_of(b)], &c[matrix * mat4::matrix_floats],
                 form);
  }
}

#endif

}  // namespace
}  // namespace runnel::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace runnel::detail::cpu {

HWY_EXPORT(multiply_in_vectors);

void multiply_tuned(const mat4::Products& products) {
  HWY_DYNAMIC_DISPATCH(multiply_in_vectors)(products);
}

}  // namespace runnel::detail::cpu
#endif
