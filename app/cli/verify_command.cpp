// `runnel verify`: every variant against the plain references, with a line for each verdict.
#include <fmt/core.h>

#include <limits>
#include <memory>

#include "cli/command.hpp"
#include "common/wording.hpp"
#include "measure/report/report.hpp"
#include "measure/verify/verify.hpp"
#include "runnel/error.hpp"

namespace runnel::cli {
namespace {

namespace measure = detail::measure;
using measure::Status;
using measure::VerifyReport;
using measure::VerifyResult;

std::string repeat_command(const VerifyResult& result, std::uint64_t seed, int device) {
  return fmt::format("runnel verify --backend {}{} --variant {} --case {} --seed {}",
                     to_string(result.backend),
                     device == 0 ? "" : fmt::format(" --device {}", device), result.variant,
                     result.failed_case, seed);
}

std::string verdict_text(const VerifyResult& result, std::uint64_t seed, int device) {
  const std::string start =
      fmt::format("{}  {:8} {:12} {:13} {:4} ", to_string(result.status), result.job,
                  to_string(result.backend), result.variant, result.type);
  switch (result.status) {
    case Status::pass: return start + counted(result.checks, "check", "checks") + "\n";
    case Status::skip: return start + result.reason + "\n";
    case Status::fail: break;
  }
  return fmt::format("{}{}: {}\n      {}\n", start, result.failed_case, result.reason,
                     repeat_command(result, seed, device));
}

std::string report_text(const VerifyReport& report, int device) {
  std::string devices;
  std::string verdicts;
  for (const VerifyResult& result : report.results) {
    const std::string line = fmt::format("{}: {}\n", to_string(result.backend), result.device);
    if (!result.device.empty() && devices.find(line) == std::string::npos) devices += line;
    verdicts += verdict_text(result, report.seed, device);
  }
  return fmt::format("{}{}{}\n{} passed, {} failed, {} skipped; seed {}\n", devices,
                     devices.empty() ? "" : "\n", verdicts, report.count(Status::pass),
                     report.count(Status::fail), report.count(Status::skip), report.seed);
}

ExitCode run_verify(measure::VerifyOptions options, const CommonOptions& common, Console& console) {
  options.selection.backend = common.context.backend;
  options.selection.variant = common.variant;
  options.monitor = console.monitor();
  const VerifyReport report = measure::verify(common.context, options);

  if (common.json) {
    console.print(to_json(report) + "\n");
  } else if (!common.quiet) {
    console.print(report_text(report, common.context.device));
  }
  for (const VerifyResult& result : report.results) {
    if (result.status == Status::fail && (common.json || common.quiet)) {
      console.remark(verdict_text(result, report.seed, common.context.device));
    }
  }
  if (report.count(Status::fail) > 0) return ExitCode::wrong_result;
  if (!report.succeeded()) {
    throw DeviceError("nothing was checked: " + report.results.front().reason);
  }
  return ExitCode::done;
}

}  // namespace

Command verify_command() {
  const auto options = std::make_shared<measure::VerifyOptions>();
  const Choices<Backend> backends = backend_choices();
  std::vector<std::string> backend_names;
  for (const auto& [name, backend] : backends) backend_names.push_back(name);

  return {
      .name = "verify",
      .summary = "Check every variant on every back end against the references",
      .parameters =
          {
              operand("JOB", "Only this job, such as apsp or mat4", options->selection.job),
              word_parameter("--require", "Fail if this back end is missing; may be repeated",
                             backend_names,
                             [options, backends](std::size_t index) {
                               options->required.push_back(backends[index].second);
                             }),
              switch_flag("--thorough", "Many more sizes, values and seeds", options->thorough),
              text_flag("--case", "NAME", "Only this case, as a failure names it",
                        options->selection.case_name),
              integer_flag("--seed", "Draw other inputs; 1 by default", options->seed, 0,
                           std::numeric_limits<std::int64_t>::max()),
          },
      .examples = {{"verify", "Check all that runs on this machine"},
                   {"verify --require cuda --json", "In CI, where a missing GPU is a failure"},
                   {"verify --backend gl-compute --variant tiled-64 --seed 7",
                    "One variant, on other inputs"}},
      .run = [options](const CommonOptions& common,
                       Console& console) { return run_verify(*options, common, console); },
  };
}

}  // namespace runnel::cli
