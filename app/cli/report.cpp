#include "cli/report.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <numeric>

#include "common/wording.hpp"
#include "runnel/error.hpp"

namespace runnel::cli {
namespace {

using Phases = std::vector<std::pair<std::string, double>>;

Phases phases_of(const PhaseSeconds& run, const FileSeconds& files) {
  return {{"read", files.read},     {"setup", run.setup},       {"upload", run.upload},
          {"compute", run.compute}, {"download", run.download}, {"write", files.write}};
}

std::string kernel_text(const RunRecord& run) {
  std::string text = run.method.empty() ? "" : fmt::format("method {}, ", run.method);
  text += fmt::format("variant {}, type {}", run.variant, run.type);
  if (run.decimal_places > 0) text += fmt::format(" in units of 0.{:0>{}}", 1, run.decimal_places);
  return run.symmetric ? text + ", half the matrix by symmetry" : text;
}

}  // namespace

std::string summary_line(std::string_view title, std::string_view text) {
  return fmt::format("{:11}{}\n", title, printable(text));
}

std::string place_line(const DeviceInfo& device) {
  return summary_line("Back end",
                      fmt::format("{} ({})", to_string(device.backend), device_title(device)));
}

std::string time_line(Backend backend, const PhaseSeconds& run, const FileSeconds& files,
                      std::string_view compute_name) {
  constexpr double least_shown = 0.000005;  // Less would read "0.00 ms".
  std::vector<std::string> parts;
  for (const auto& [name, seconds] : phases_of(shown_phases(backend, run), files)) {
    if (seconds >= least_shown || name == "compute")
      parts.push_back(
          fmt::format("{} {}", name == "compute" ? compute_name : name, duration(seconds)));
  }
  return summary_line("Time", fmt::to_string(fmt::join(parts, ", ")));
}

Json seconds_json(double seconds) {
  return std::round(seconds * 1e9) / 1e9;  // No clock has more digits.
}

std::string run_text(const RunRecord& run, const FileSeconds& seconds,
                     std::string_view output_path) {
  std::string text = place_line(run.device) + summary_line("Kernel", kernel_text(run));
  if (!run.method_reason.empty()) text += summary_line("Choice", run.method_reason);
  if (run.streamed_tile > 0) {
    text += summary_line("Memory", fmt::format("streamed from the host, in tiles of {} vertices",
                                               run.streamed_tile));
  }
  text += time_line(run.device.backend, run.seconds, seconds);
  if (!output_path.empty()) text += summary_line("Wrote", output_path);
  return text;
}

void throw_wrong_result(const RunRecord& run, std::string_view fault) {
  throw common::WrongResult(fmt::format("wrong result from {}, variant {}, type {}: {}",
                                        to_string(run.device.backend), run.variant, run.type,
                                        printable(fault)));
}

void add_run_members(Json::Members& members, const RunRecord& run, const FileSeconds& seconds) {
  members.emplace_back("backend", to_string(run.device.backend));
  members.emplace_back("device", run.device.name);
  members.emplace_back("variant", run.variant);
  if (!run.method.empty()) {
    members.emplace_back("method", run.method);
    members.emplace_back("method_reason", Json::text_or_null(run.method_reason));
    members.emplace_back("streamed_tile", run.streamed_tile > 0 ? Json(run.streamed_tile) : Json());
  }
  members.emplace_back("type", run.type);

  Json::Members phases;
  for (const auto& [name, taken] : phases_of(run.seconds, seconds)) {
    phases.emplace_back(name, seconds_json(taken));
  }
  members.emplace_back("seconds", Json::object(phases));
}

bool is_stdout(const std::string& path) {
  if (path == "-") return true;
  struct stat output{};
  struct stat standard{};
  return stat(path.c_str(), &output) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
         output.st_dev == standard.st_dev && output.st_ino == standard.st_ino &&
         !S_ISCHR(output.st_mode);
}

void check_stdout_is_free(const std::string& output_path, const CommonOptions& common) {
  if (common.json && is_stdout(output_path)) {
    throw InputError("--json needs standard output to itself, so give -o a file");
  }
}

void require_npy(const std::string& path, MatrixFormat format) {
  if (path.empty() || settle_format(path, format) == MatrixFormat::npy) return;
  throw InputError(fmt::format("{}: batches and indices are written as .npy", path));
}

OutputFile& open_array(OutputSet& outputs, const std::string& path) {
  OutputFile& file = outputs.open(path);
  outputs.add_labels(file, {}, false);
  return file;
}

std::int64_t batch_count(const Extents& extents) {
  return std::reduce(extents.begin(), extents.end() - 2, std::int64_t{1}, std::multiplies());
}

void print_summary(std::string_view text, const std::vector<std::string>& output_paths,
                   Console& console) {
  if (std::ranges::any_of(output_paths, is_stdout)) {
    console.remark(text);
  } else {
    console.print(text);
  }
}

ExitCode conclude(const Json::Members& members, std::string_view summary,
                  const std::vector<std::string>& output_paths, const CommonOptions& common,
                  Console& console) {
  if (common.json) console.print(Json::object(members).line());
  if (!common.json && !common.quiet) print_summary(summary, output_paths, console);
  return ExitCode::done;
}

}  // namespace runnel::cli
