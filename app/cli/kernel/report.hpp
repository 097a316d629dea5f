// What `runnel kernel` prints, as plain text and as JSON.
#pragma once

#include <string>

#include "cli/json.hpp"
#include "cli/report.hpp"
#include "common/kernel_compare.hpp"

namespace runnel::cli {

using namespace runnel::common;

/// The results that have no path: all of a small one, and the first few numbers of any other.
[[nodiscard]] std::string unwritten_results_text(const KernelRun& run, const Bindings& paths);
/// What ran, and what it wrote.
[[nodiscard]] std::string kernel_job_text(const KernelJob& job, const KernelRun& run,
                                          const Bindings& paths);
[[nodiscard]] std::string kernel_run_text(const KernelRun& run, const FileSeconds& seconds);
[[nodiscard]] std::string comparison_text(const Comparison& comparison);

[[nodiscard]] Json::Members kernel_members(const KernelJob& job, const KernelRun& run,
                                           const Bindings& paths, const FileSeconds& seconds);
[[nodiscard]] Json comparison_json(const Comparison& comparison);

}  // namespace runnel::cli
