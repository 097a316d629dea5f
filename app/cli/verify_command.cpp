// `runnel verify`: every variant against the plain references, or a user's own files against each
// other, with a line for each verdict.
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <memory>

#include "cli/command.hpp"
#include "cli/kernel_request.hpp"
#include "cli/report.hpp"
#include "common/wording.hpp"
#include "measure/report/report.hpp"
#include "measure/verify/verify.hpp"
#include "runnel/error.hpp"
#include "runnel/output.hpp"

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
    case Status::pass:
      return start +
             (result.reason.empty() ? counted(result.checks, "check", "checks") : result.reason) +
             "\n";
    case Status::skip: return start + result.reason + "\n";
    case Status::fail: break;
  }
  if (result.job == measure::kernel_job) return start + result.reason + "\n";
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
  const bool is_seeded = report.results.front().job != measure::kernel_job;
  return fmt::format("{}{}{}\n{} passed, {} failed, {} skipped{}\n", devices,
                     devices.empty() ? "" : "\n", verdicts, report.count(Status::pass),
                     report.count(Status::fail), report.count(Status::skip),
                     is_seeded ? fmt::format("; seed {}", report.seed) : "");
}

struct VerifyRequest {
  measure::VerifyOptions options;
  KernelRequest kernels;
  std::string junit_path;
};

VerifyReport run_checks(const VerifyRequest& request, const CommonOptions& common,
                        Console& console) {
  measure::VerifyOptions options = request.options;
  options.selection.backend = common.context.backend;
  options.selection.variant = common.variant;
  options.monitor = console.monitor();
  if (!request.kernels.has_files()) {
    options.selection.job = request.kernels.built_in_job();
    return measure::verify(common.context, options);
  }
  if (options.thorough || !options.selection.case_name.empty()) {
    throw InputError("--thorough and --case are for the built-in jobs");
  }
  return measure::verify(common.context, workload_of(request.kernels, common, options.monitor),
                         options);
}

std::string want_of_checks(const VerifyReport& report) {
  if (report.succeeded() || report.count(Status::fail) > 0) return {};
  const auto ran = std::ranges::find_if(
      report.results, [](const VerifyResult& result) { return !result.device.empty(); });
  return "nothing was checked: " +
         (ran == report.results.end() ? report.results.front() : *ran).reason;
}

ExitCode run_verify(const VerifyRequest& request, const CommonOptions& common, Console& console) {
  const std::string& junit = request.junit_path;
  check_stdout_is_free(junit, common);
  if (!junit.empty()) std::ignore = find_destination(junit, request.kernels.paths());
  VerifyReport report;
  try {
    report = run_checks(request, common, console);
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    // CI must not go on to read the file of an earlier run that passed.
    if (!junit.empty()) write_text(junit, to_junit(report, error.what()));
    throw;
  }
  const std::string problem = want_of_checks(report);
  if (!junit.empty()) write_text(junit, to_junit(report, problem));

  if (common.json) {
    console.print(to_json(report) + "\n");
  } else if (!common.quiet && !is_stdout(junit)) {
    console.print(report_text(report, common.context.device));
  }
  for (const VerifyResult& result : report.results) {
    if (result.status == Status::fail && (common.json || common.quiet)) {
      console.remark(verdict_text(result, report.seed, common.context.device));
    }
  }
  if (report.count(Status::fail) > 0) return ExitCode::wrong_result;
  if (!problem.empty()) throw DeviceError(problem);
  return ExitCode::done;
}

}  // namespace

Command verify_command() {
  const auto request = std::make_shared<VerifyRequest>();
  measure::VerifyOptions& options = request->options;
  const Choices<Backend> backends = backend_choices();
  std::vector<std::string> backend_names;
  for (const auto& [name, backend] : backends) backend_names.push_back(name);
  const std::vector<Parameter> own{
      list_operand("JOB", "A job such as apsp; or your own files, and their NAME=VALUE inputs",
                   request->kernels.operands),
      word_parameter("--require", "Fail if this back end is missing; may be repeated",
                     backend_names,
                     [&options, backends](std::size_t index) {
                       options.required.push_back(backends[index].second);
                     }),
      text_flag("--junit", "OUT.xml", "Also write the verdicts for a CI service",
                request->junit_path),
      switch_flag("--thorough", "Many more sizes, values and seeds", options.thorough),
      text_flag("--case", "NAME", "Only this case, as a failure names it",
                options.selection.case_name),
      integer_flag("--seed", "Draw other inputs; 1 by default", options.seed, 0,
                   std::numeric_limits<std::int64_t>::max())};

  return {
      .name = "verify",
      .summary = "Check the built-in jobs, or your own kernels, on every back end",
      .parameters = joined({own, check_flags(request->kernels), job_flags(request->kernels)}),
      .examples = {{"verify", "Check all that runs on this machine"},
                   {"verify --require cuda --json", "In CI, where a missing GPU is a failure"},
                   {"verify --backend gl-compute --variant tiled-64 --seed 7",
                    "One variant, on other inputs"},
                   {"verify blur.kernel blur.comp blur.cu image=photo.png",
                    "Whether three sources of your own agree"}},
      .run = run_with(request, run_verify),
  };
}

}  // namespace runnel::cli
