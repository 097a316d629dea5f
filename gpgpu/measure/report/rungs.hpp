// Shader against CUDA: the results of one report, lined up by case and variant.
#pragma once

#include <optional>
#include <vector>

#include "measure/bench/bench.hpp"

namespace runnel::detail::measure {

/// One variant on one case, on each GPU back end that ran it. It points into a report.
struct Rung {
  const BenchResult* first = nullptr;  ///< Whichever of the three the report lists first.
  const BenchResult* gl_compute = nullptr;
  const BenchResult* gl_fragment = nullptr;
  const BenchResult* cuda = nullptr;

  /// The compute shader, or the fragment shader where only that ran.
  [[nodiscard]] const BenchResult* shader() const {
    return gl_compute != nullptr ? gl_compute : gl_fragment;
  }
};

/// In the report's order.
[[nodiscard]] std::vector<Rung> rungs_of(const BenchReport& report);

/// One median compute time over another, if both results are there and right.
[[nodiscard]] std::optional<double> time_ratio(const BenchResult* result, const BenchResult* base);

enum class Hardware {
  same_gpu,
  different_gpus,
  unknown,   ///< A driver gave no UUID. Names prove nothing: a machine may hold two of a model.
  software,  ///< The shader ran on no GPU at all.
};

[[nodiscard]] Hardware hardware_of(const DeviceInfo& shader, const DeviceInfo& cuda);

}  // namespace runnel::detail::measure
