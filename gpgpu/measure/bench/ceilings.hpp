// The most that a back end can do on its device, measured by kernels that do nothing else.
#pragma once

#include <string>
#include <vector>

#include "runnel/context.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::measure {

struct Ceiling {
  Backend backend = Backend::cpu;
  std::string name;  ///< "bandwidth", "multiply-add", or "add-min-" and a element type.
  std::string unit;  ///< "bytes", "multiply-adds" or "relaxations".
  double per_second = 0;
};

/// For the back end that the context names.
[[nodiscard]] std::vector<Ceiling> measure_ceilings(Context& context, const Monitor& monitor);

}  // namespace runnel::detail::measure
