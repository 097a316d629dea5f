// What is made of a report: its JSON, which docs/measuring.md describes field by field, the same
// read back, a comparison with an older run, and shaders lined up against CUDA.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "measure/bench/bench.hpp"
#include "measure/verify/verify.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::measure {

/// Stored reports must stay readable. Fields may be added under one number, but none may be removed
/// or change its type or meaning.
inline constexpr int bench_schema = 1;

[[nodiscard]] std::string to_json(const VerifyReport& report);
[[nodiscard]] std::string to_json(const BenchReport& report);
/// `error` is what ended the run early, if anything did.
[[nodiscard]] std::string to_junit(const VerifyReport& report, std::string_view error = {});

struct StoredRun {
  BenchReport report;
  /// The object as it was recorded, with its own version and any fields that `report` has no place
  /// for, but without the verdicts of a comparison.
  std::string json;
};

/// Unknown fields are ignored, and all but those that identify and time a result may be absent.
/// Throws InputError, beginning with `name`, if the text is no report or has a newer schema.
[[nodiscard]] StoredRun parse_stored_run(std::string_view text, const std::string& name);

/// "-" is standard input.
[[nodiscard]] StoredRun read_stored_run(const std::filesystem::path& path,
                                        const Monitor& monitor = {});

/// A median must move by more than the two runs' interquartile ranges together, and by more than
/// a share of the old median, since clocks drift between runs in ways that neither spread shows.
struct ChangeRule {
  static constexpr double least_share = 0.03;
  /// With fewer repeats than this a spread says little, and the share is larger.
  static constexpr std::int64_t enough_repeats = 3;
  static constexpr double least_share_of_few = 0.10;
};

enum class Verdict { faster, slower, too_close, wrong, only_old, only_new };

/// "faster", "slower", "too-close", "wrong", "only-old" or "only-new".
[[nodiscard]] std::string_view to_string(Verdict verdict);

/// What became of one result. It points into both reports.
struct Change {
  const BenchResult* before = nullptr;
  const BenchResult* after = nullptr;
  Verdict verdict = Verdict::too_close;  ///< `wrong` if either result was.
  std::optional<double> margin;          ///< In seconds, if the two times were compared.

  [[nodiscard]] const BenchResult& either() const { return after != nullptr ? *after : *before; }
  /// By name, so that another card of the same model counts as the same.
  [[nodiscard]] bool devices_differ() const {
    return before != nullptr && after != nullptr && before->device.name != after->device.name;
  }
};

struct Comparison {
  const BenchReport* old_report = nullptr;
  /// One for each new result in order, and then the results that only the old run has.
  std::vector<Change> changes;

  [[nodiscard]] std::int64_t count(Verdict verdict) const;
  /// The results that both runs timed.
  [[nodiscard]] std::int64_t compared() const;
};

/// Results match if they have the same case, back end, variant and iterations.
[[nodiscard]] Comparison compare(const BenchReport& old_report, const BenchReport& new_report);

/// The JSON of the new report, with the verdicts added as `comparison`.
[[nodiscard]] std::string with_comparison(std::string_view report_json,
                                          const Comparison& comparison);

/// One variant on one case, on each GPU back end that ran it. A user's own blur.comp and blur.cu
/// are one too. It points into a report.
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

/// Null if the back end has no result.
[[nodiscard]] const DeviceInfo* device_of(const BenchReport& report, Backend backend);

}  // namespace runnel::detail::measure
