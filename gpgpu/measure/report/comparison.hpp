// One run against an older one: which results changed by more than the noise.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "measure/bench/bench.hpp"

namespace runnel::detail::measure {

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

}  // namespace runnel::detail::measure
