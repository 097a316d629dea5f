// One job on every back end that runs kernels.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernel_run.hpp"

namespace runnel::cli {

/// How far some results are from the reference's, over all their numbers.
struct Difference {
  std::int64_t count = 0;
  double largest = 0;  ///< Infinite where only one of the two is NaN.
};

struct Contender {
  Backend backend = Backend::cuda;
  std::string refusal;  ///< Why it did not run; if it did, empty.
  DeviceInfo device;
  KernelSeconds seconds;
  Difference difference;
};

struct Comparison {
  KernelRun reference;  ///< Of the first back end that ran.
  std::vector<Contender> contenders;
  double largest_value =
      0;  ///< The reference's greatest finite magnitude, to judge differences by.
};

/// Throws for a fault of the job itself, and if no back end can run it.
[[nodiscard]] Comparison compare_backends(const KernelJob& job, ContextOptions options,
                                          const Monitor& monitor);

}  // namespace runnel::cli
