#pragma once

#include <cmath>

#include "match/encoding.hpp"

namespace runnel::detail::match {

/// Rules out the rows beyond a list, where the kernels' keys only propose. It runs on the host and
/// in CUDA kernels.
///
/// Rounding a value to float32 changes it by at most u = 2⁻²⁴ of itself, and a sum of d products by
/// at most d·u of their magnitudes. Each bound below is twice that, to cover the terms in u² and
/// the rounding here, and adds `flushed` for whatever underflowed.
class Proof {
 public:
  explicit Proof(const Plan& plan)
      : metric_(plan.metric),
        dimension_(static_cast<double>(plan.encoding.form.dimension)),
        train_length_(plan.train_length),
        zero_is_exact_(plan.zero_is_exact) {}

  /// Whether `cost` is better than that of any row whose key is `key` or worse. The cost and the
  /// query's length are those of the encoded rows.
  template <typename Real>
  [[nodiscard]] constexpr bool beats_all_from(Real cost, Real query_length, Key key) const {
    const Real dimension = dimension_;
    const Real rounding = (dimension + 4) * 0x1p-23;
    const Real score = score_of(key);
    if (metric_ == Metric::l2) {
      const Real flushed = std::sqrt(dimension) * 0x1p-60;
      return std::sqrt(cost) < std::sqrt(score) * (1 - rounding) - query_length * 0x1p-22 - flushed;
    }
    // Where the rows from here on all tie at 0, the list holds the first of them.
    if (key == 0 && zero_is_exact_) return true;
    const Real flushed = dimension * 0x1p-80;
    return cost - (metric_ == Metric::cosine ? 1 : 0) <
           score - rounding * query_length * train_length_ - flushed;
  }

 private:
  Metric metric_;
  double dimension_;
  double train_length_;
  bool zero_is_exact_;
};

}  // namespace runnel::detail::match
