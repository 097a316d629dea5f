#include "measure/bench/ceiling_share.hpp"

#include <algorithm>
#include <string>

namespace runnel::detail::measure {

void set_ceiling_share(BenchResult& result, std::span<const Ceiling> ceilings) {
  if (!result.timing) return;
  const RunRecord& run = result.timing->run;
  const auto bound_by = [&](const std::string& name, double work) {
    const auto ceiling = std::ranges::find_if(ceilings, [&](const Ceiling& some) {
      return some.backend == result.subject.backend && some.name == name;
    });
    if (ceiling == ceilings.end()) return false;
    const double share = work / ceiling->per_second / result.timing->compute.median;
    if (share > result.ceiling_fraction.value_or(0)) {
      result.ceiling = name;
      result.ceiling_fraction = share;
    }
    return true;
  };

  if (result.work.unit == "relaxations") {
    bound_by("add-min-" + run.type, result.work.count / (run.symmetric ? 2 : 1));
  } else if (result.subject.job == "match") {
    // Matrix units and instructions for bytes do many multiply-adds at once, and have no ceiling.
    const bool on_matrix_units =
        result.subject.backend == Backend::cuda && result.subject.variant == tuned_variant;
    if (run.type == "f32" && !on_matrix_units) bound_by("multiply-add", result.work.count);
  } else if (bound_by("bandwidth", result.work.bytes)) {
    bound_by("multiply-add", result.work.count / 2);
  }
}

}  // namespace runnel::detail::measure
