// The one way in which anything is timed, for the built-in jobs and for users' kernels alike.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "measure/bench/bench.hpp"
#include "measure/problems/testbed.hpp"

namespace runnel::detail::measure {

/// Repeats a trial by the rule. Throws at the first wrong result.
[[nodiscard]] Spread compute_seconds(const Trial& trial, const RepeatRule& rule);

/// A report as it is made.
class BenchRun {
 public:
  BenchRun(Testbed& testbed, const BenchOptions& options);

  /// Adds the result with its timing, or with its fault, or as a skip if memory is short.
  void time(BenchResult result, const std::function<const Problem&()>& problem,
            const JobOptions& options, bool in_place);
  /// With the ceilings that bound its results. They are measured last, when the devices are as warm
  /// as they were for those.
  [[nodiscard]] BenchReport finish() &&;

  BenchReport report;

 private:
  Testbed& testbed_;
  const BenchOptions& options_;
  RepeatRule rule_;
};

}  // namespace runnel::detail::measure
