#include "measure/report/rungs.hpp"

#include <algorithm>

namespace runnel::detail::measure {

std::vector<Rung> rungs_of(const BenchReport& report) {
  std::vector<Rung> rungs;
  for (const BenchResult& result : report.results) {
    const BenchSubject& subject = result.subject;
    if (subject.backend == Backend::cpu) continue;
    auto rung = std::ranges::find_if(rungs, [&](const Rung& known) {
      return known.first->subject.case_name == subject.case_name &&
             known.first->subject.variant == subject.variant;
    });
    if (rung == rungs.end()) rung = rungs.insert(rung, {.first = &result});
    if (subject.backend == Backend::gl_compute) rung->gl_compute = &result;
    if (subject.backend == Backend::gl_fragment) rung->gl_fragment = &result;
    if (subject.backend == Backend::cuda) rung->cuda = &result;
  }
  return rungs;
}

std::optional<double> time_ratio(const BenchResult* result, const BenchResult* base) {
  if (result == nullptr || base == nullptr || !result->timing || !base->timing) return {};
  if (base->timing->compute.median <= 0) return {};
  return result->timing->compute.median / base->timing->compute.median;
}

Hardware hardware_of(const DeviceInfo& shader, const DeviceInfo& cuda) {
  if (shader.software) return Hardware::software;
  if (shader.uuid.empty() || cuda.uuid.empty()) return Hardware::unknown;
  return shader.uuid == cuda.uuid ? Hardware::same_gpu : Hardware::different_gpus;
}

}  // namespace runnel::detail::measure
