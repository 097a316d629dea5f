// One job on every back end that runs kernels.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "runnel/kernel_program.hpp"

namespace runnel::common {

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

/// Calls `run_on` for each back end. Passes on InputError and Cancelled; any other Error is that
/// back end's refusal, and is thrown only if none ran.
[[nodiscard]] Comparison compare_backends(const std::function<KernelRun(Backend)>& run_on);

}  // namespace runnel::common
