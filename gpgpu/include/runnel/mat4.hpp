// Many products of 4 × 4 matrices at once.
#pragma once

#include <span>

#include "runnel/array.hpp"
#include "runnel/job.hpp"

namespace runnel {

enum class Mat4Form {
  plain,          ///< c[i] = a[i] · b[i]
  pretransposed,  ///< c[i] = a[i] · b[i]ᵀ
};

/// Multiplies matrices in pairs, in float32. A matrix is 16 floats in row-major order.
///
/// `a` and `b` hold equally many, or one of them holds a single matrix that meets each of the
/// other's. `c` has room for exactly the products. It may be `a` or `b` itself, but may not overlap
/// them in any other way. Throws InputError otherwise, and UnsupportedError for a precision other
/// than float32. After any other exception, `c` may be partly written.
RunRecord mat4_products(Context& context, std::span<const float> a, std::span<const float> b,
                        std::span<float> c, Mat4Form form = Mat4Form::plain,
                        const JobOptions& options = {});

/// The same for arrays of f32 and of shape (…, 4, 4), which all lie in one place, and are
/// multiplied there. On the host they have no gaps. On a CUDA device, each row is aligned to 16
/// bytes.
RunRecord mat4_products(Context& context, const Array& a, const Array& b, Array& c,
                        Mat4Form form = Mat4Form::plain, const JobOptions& options = {});

}  // namespace runnel
