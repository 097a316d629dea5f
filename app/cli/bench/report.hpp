// What `runnel bench` says of a run: sections for people, and CSV for programs.
#pragma once

#include <string>
#include <vector>

#include "cli/bench/page.hpp"
#include "measure/bench/bench.hpp"
#include "measure/report/comparison.hpp"

namespace runnel::cli {

namespace measure = detail::measure;

// What was measured, in bench_sections.cpp.

/// When and where it ran: the host, each device with its timer, and what was skipped.
[[nodiscard]] Section machine_section(const measure::BenchReport& report, bool recorded);
/// The times and rates of each case, and then the ceilings.
[[nodiscard]] std::vector<Section> detail_sections(const measure::BenchReport& report);
/// The case's name, and its iterations if there are several.
[[nodiscard]] std::string case_title(const measure::BenchResult& result);

// What follows from it, in bench_verdicts.cpp.

[[nodiscard]] Section shader_against_cuda(const measure::BenchReport& report);
[[nodiscard]] Section comparison_section(const measure::Comparison& comparison);

/// A row for each result. Without a comparison, its columns are empty.
[[nodiscard]] std::string csv_text(const measure::BenchReport& report,
                                   const measure::Comparison* comparison);

}  // namespace runnel::cli
