// Times variants, and checks every result that it times.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "measure/bench/bench_cases.hpp"
#include "measure/bench/ceilings.hpp"
#include "measure/bench/machine.hpp"
#include "measure/bench/timing.hpp"
#include "measure/problems/testbed.hpp"
#include "runnel/job.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::measure {

/// Which variant ran which case.
struct BenchSubject {
  std::string case_name;
  std::string job;
  std::int64_t size = 0;
  Backend backend = Backend::cpu;
  std::string variant;
};

/// All times are in seconds.
struct Timing {
  RunRecord run;            ///< Of the last run that `compute` counts.
  Spread compute;           ///< All of the job's work on the device.
  bool in_place = false;    ///< Whether `compute` is of the in-place entry.
  bool cold_cache = false;  ///< Whether the cache was evicted before each run that it counts.
  std::int64_t repeats = 0;
  double total = 0;     ///< The median from host memory to host memory.
  PhaseSeconds phases;  ///< Medians of those same runs, but `setup` is the warm-up's.
  std::int64_t checked_rows = 0;
};

struct BenchResult {
  BenchSubject subject;
  DeviceInfo device;
  Work work;  ///< Of all the iterations.
  std::int64_t iterations = 1;
  std::optional<Timing> timing;  ///< Only if every run gave the right result.
  std::string fault;             ///< Otherwise, what was wrong.
  /// The name of the back end's ceiling that bounds it, and the share of that which it reached.
  std::string ceiling;
  std::optional<double> ceiling_fraction;
};

struct BenchSkip {
  BenchSubject subject;
  std::string reason;
  bool unsupported = false;  ///< The variant lacks the type, rather than a device or memory.
};

struct BenchReport {
  Suite suite = Suite::ladder;
  std::uint64_t seed = 0;
  std::string started;  ///< In UTC, as ISO 8601.
  Machine machine;
  std::vector<BenchResult> results;
  std::vector<BenchSkip> skipped;
  std::vector<Ceiling> ceilings;  ///< Of each back end that has a result.

  /// Something was timed, and nothing was wrong.
  [[nodiscard]] bool succeeded() const;
};

struct BenchOptions {
  Suite suite = Suite::ladder;
  Selection selection;
  std::vector<std::int64_t> sizes;
  std::optional<double> budget_seconds;  ///< For each measurement; by default, the suite's.
  /// Above 1, only streaming cases run: an upload, this many passes, and a download.
  std::int64_t iterations = 1;
  std::uint64_t seed = 1;
  Monitor monitor;
  /// If there are any, they are run in place of those that the suite, case name and sizes give.
  std::vector<BenchCase> cases;
  /// If set, it narrows the selection to the variants that it accepts.
  std::function<bool(const Variant&)> accepts;
  /// If set, it is given the report so far after each result or skip, while no clock runs. That is
  /// what a caller can keep of a run that is cancelled. Ceilings come only with the whole report.
  std::function<void(const BenchReport&)> on_result;
};

/// A variant without the device, types or memory for a case is skipped; any other error from it is
/// a fault. Throws InputError if the options name nothing.
[[nodiscard]] BenchReport bench(Testbed& testbed, const BenchOptions& options = {});

}  // namespace runnel::detail::measure
