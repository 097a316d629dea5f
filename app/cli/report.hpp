// The parts that the summaries of all jobs share, as plain text and as JSON.
#pragma once

#include <string>
#include <string_view>

#include "cli/json.hpp"
#include "runnel/job.hpp"

namespace runnel::cli {

/// The phases that the front end times itself.
struct FileSeconds {
  double read = 0;
  double write = 0;
};

/// One line of a plain summary.
[[nodiscard]] std::string summary_line(std::string_view title, std::string_view text);

/// Where and how a job ran, how long each phase took, and what it wrote, if anything.
[[nodiscard]] std::string run_text(const RunRecord& run, const FileSeconds& seconds,
                                   std::string_view output_path);
void add_run_members(Json::Members& members, const RunRecord& run, const FileSeconds& seconds);

/// The line for stderr when --verify finds a fault.
[[nodiscard]] std::string wrong_result_text(const RunRecord& run, std::string_view fault);

}  // namespace runnel::cli
