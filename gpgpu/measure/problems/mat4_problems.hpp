// Problems for the mat4 job.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "measure/problems/problem.hpp"
#include "runnel/mat4.hpp"

namespace runnel::detail::measure {

/// The counts are equal, or one of them is 1.
struct Mat4Shape {
  std::int64_t a_count = 0;
  std::int64_t b_count = 0;
  Mat4Form form = Mat4Form::plain;
  bool as_arrays = false;  ///< On the device, if that runs passes.

  [[nodiscard]] std::int64_t count() const { return a_count == 1 ? b_count : a_count; }
};

/// Every entry is drawn apart, from -1 to 1, so that any mix-up of rows and columns shows.
[[nodiscard]] std::vector<float> random_mat4s(std::int64_t count, std::uint64_t seed,
                                              int threads = 0);

/// Random factors. Every product is checked, however many there are.
[[nodiscard]] std::unique_ptr<Problem> mat4_problem(const Mat4Shape& shape,
                                                    const Sampling& sampling);

}  // namespace runnel::detail::measure
