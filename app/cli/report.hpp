// The parts that the summaries of all jobs share, as plain text and as JSON, and where they go.
#pragma once

#include <string>
#include <string_view>

#include "cli/command.hpp"
#include "cli/json.hpp"
#include "runnel/job.hpp"
#include "runnel/output.hpp"

namespace runnel::cli {

/// The phases that the front end times itself.
struct FileSeconds {
  double read = 0;
  double write = 0;
};

/// One line of a plain summary.
[[nodiscard]] std::string summary_line(std::string_view title, std::string_view text);

/// The back end and its device.
[[nodiscard]] std::string place_line(const DeviceInfo& device);
[[nodiscard]] std::string time_line(Backend backend, const PhaseSeconds& run,
                                    const FileSeconds& files,
                                    std::string_view compute_name = "compute");
[[nodiscard]] Json seconds_json(double seconds);

/// Where and how a job ran, how long each phase took, and what it wrote, if anything.
[[nodiscard]] std::string run_text(const RunRecord& run, const FileSeconds& seconds,
                                   std::string_view output_path);
void add_run_members(Json::Members& members, const RunRecord& run, const FileSeconds& seconds);

/// For when --verify finds a fault.
[[noreturn]] void throw_wrong_result(const RunRecord& run, std::string_view fault);

/// Whether text on stdout would end up inside this output. A terminal or /dev/null keeps nothing.
[[nodiscard]] bool is_stdout(const std::string& path);

/// Throws InputError if the result and the JSON object would both go to stdout.
void check_stdout_is_free(const std::string& output_path, const CommonOptions& common);

/// Throws InputError unless an output that only .npy can hold is one, or is not given.
void require_npy(const std::string& path, MatrixFormat format = MatrixFormat::automatic);
/// For an array with no labels, which may not leave those of an older result beside it.
[[nodiscard]] OutputFile& open_array(OutputSet& outputs, const std::string& path);
/// How many matrices an array of these extents holds.
[[nodiscard]] std::int64_t batch_count(const Extents& extents);

/// Prints on stdout, or on stderr when one of the results has gone to stdout.
void print_summary(std::string_view text, const std::vector<std::string>& output_paths,
                   Console& console);

/// Ends a job with its JSON object, its summary or nothing, as the common flags ask.
[[nodiscard]] ExitCode conclude(const Json::Members& members, std::string_view summary,
                                const std::vector<std::string>& output_paths,
                                const CommonOptions& common, Console& console);

}  // namespace runnel::cli
