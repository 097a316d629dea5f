// Times variants, checks every result that it times, and measures the ceilings that bound them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "measure/bench/bench_cases.hpp"
#include "runnel/context.hpp"
#include "runnel/job.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::measure {

struct Ceiling {
  Backend backend = Backend::cpu;
  std::string name;  ///< "bandwidth", "multiply-add", or "add-min-" and an element type.
  std::string unit;  ///< "bytes", "multiply-adds" or "relaxations".
  double per_second = 0;
};

/// For the back end that the context names.
[[nodiscard]] std::vector<Ceiling> measure_ceilings(Context& context, const Monitor& monitor,
                                                    bool with_arithmetic = true);

/// The host. It holds nothing that names the machine or its owner, since reports get shared.
struct Machine {
  std::string cpu;
  int threads = 0;
  std::int64_t memory_bytes = 0;
  std::string system;  ///< Such as "Linux 6.1.0 x86_64".
};

/// Such as "2025-03-01T09:30:00Z".
[[nodiscard]] std::string utc_now();

struct Spread {
  double median = 0;
  double min = 0;
  double iqr = 0;  ///< The third quartile less the first.
};

/// Quartiles are interpolated linearly. There must be at least one sample.
[[nodiscard]] Spread spread_of(std::vector<double> samples);

/// Repeats until the noise is low or the budget is spent. Three repeats give a median worth the
/// name, so it goes on to twice the budget to get them; a slower job settles for fewer.
struct RepeatRule {
  double budget_seconds = 1;
  double low_noise = 0.01;                ///< The interquartile range over the median.
  std::int64_t fewest_quiet_repeats = 5;  ///< Fewer may agree by chance.
  std::int64_t most_repeats = 100;

  [[nodiscard]] bool wants_more(const std::vector<double>& samples, double seconds_spent) const;
  /// Whether a job is so slow that its warm-up must be its only run, lest it stall a sweep.
  [[nodiscard]] bool settles_for_warm_up(double compute_seconds) const;
};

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
  bool uses_matrix_units = false;  ///< As its variant says.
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
  std::filesystem::path program;  ///< The command line, for Suite::jobs.
  /// If there are any, they are run in place of those that the suite, case name and sizes give.
  std::vector<BenchCase> cases;
  /// If there are any, they narrow the selection, by job, back end and name.
  std::vector<VariantInfo> variants;
  /// If set, it is given the report so far after each result or skip, while no clock runs. That is
  /// what a caller can keep of a run that is cancelled. Ceilings come only with the whole report.
  std::function<void(const BenchReport&)> on_result;
};

/// A variant without the device, types or memory for a case is skipped; any other error from it is
/// a fault. Throws InputError if the options name nothing.
[[nodiscard]] BenchReport bench(Testbed& testbed, const BenchOptions& options = {});
/// On the back ends of this build.
[[nodiscard]] BenchReport bench(const ContextOptions& context, const BenchOptions& options);

/// Finds the ceiling that bounds a result: of those that apply to its work, the one that allows the
/// least speed. Leaves the result alone if it was wrong, or that ceiling was not measured.
void set_ceiling_share(BenchResult& result, std::span<const Ceiling> ceilings);

}  // namespace runnel::detail::measure
