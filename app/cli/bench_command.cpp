// `runnel bench`: variants timed side by side, in a table for each case.
#include <fmt/core.h>

#include <charconv>
#include <limits>
#include <memory>
#include <ranges>

#include "command.hpp"
#include "measure/bench.hpp"
#include "measure/json_report.hpp"
#include "runnel/error.hpp"
#include "wording.hpp"

namespace runnel::cli {
namespace {

namespace measure = detail::measure;
using measure::BenchReport;
using measure::BenchResult;
using measure::Suite;

constexpr std::string_view row_format = "  {:12} {:13} {:4} {:>11} {:>11} {:>9} {:>5} {:>11}  {}\n";

std::int64_t parse_size(const std::string& word) {
  std::int64_t size = 0;
  const char* const end = word.data() + word.size();
  if (std::from_chars(word.data(), end, size).ptr != end || size < 1) {
    throw InputError(fmt::format("--size takes whole numbers from 1, not '{}'", word));
  }
  return size;
}

Parameter sizes_flag(std::vector<std::int64_t>& sizes) {
  return {.name = "--size",
          .value_names = {"N,N,..."},
          .help = "The sizes to run: vertices, or the side of a matrix or a stream",
          .store = [&sizes](std::span<const std::string> words) {
            for (const auto word : std::views::split(words.front(), ',')) {
              sizes.push_back(parse_size({word.begin(), word.end()}));
            }
          }};
}

Parameter budget_flag(std::optional<double>& seconds) {
  constexpr std::int64_t an_hour = 3'600'000;
  return integer_parameter(
      "--budget-ms", "How long to repeat each measurement; 1000 by default", 0, an_hour,
      [&seconds](std::int64_t given) { seconds = static_cast<double>(given) / 1000; });
}

std::string rate_text(double per_second) {
  if (per_second >= 1e12) return fmt::format("{:.2f} T", per_second / 1e12);
  return fmt::format("{:.2f} G", per_second / 1e9);
}

/// The last columns of a table. An iterated experiment is also rated with its transfers.
std::string rate_columns(const BenchResult& result, std::string_view work, std::string_view bytes,
                         std::string_view overall) {
  if (result.work.bytes == 0) return std::string(work);
  if (result.iterations == 1) return fmt::format("{:>12} {:>10}", work, bytes);
  return fmt::format("{:>12} {:>10} {:>28}", work, bytes, overall);
}

std::string row_text(const BenchResult& result) {
  const std::string_view backend = to_string(result.subject.backend);
  if (!result.timing) {
    return fmt::format("  {:12} {:13} WRONG: {}\n", backend, result.subject.variant, result.fault);
  }
  const measure::Timing& timing = *result.timing;
  const auto milliseconds = [](double seconds) { return fmt::format("{:.3f}", 1000 * seconds); };
  return fmt::format(row_format, backend, result.subject.variant, timing.run.type,
                     milliseconds(timing.compute.median), milliseconds(timing.compute.min),
                     milliseconds(timing.compute.iqr), timing.repeats, milliseconds(timing.total),
                     rate_columns(result, rate_text(result.work.count / timing.compute.median),
                                  rate_text(result.work.bytes / timing.compute.median),
                                  rate_text(result.work.count / timing.total)));
}

std::string tables_text(const BenchReport& report) {
  std::string text;
  std::string_view case_name;
  for (const BenchResult& result : report.results) {
    if (result.subject.case_name != case_name) {
      case_name = result.subject.case_name;
      text += fmt::format(
          "\n{}{}\n", case_name,
          result.iterations > 1 ? fmt::format(", {} iterations", grouped(result.iterations)) : "");
      const std::string rate = result.work.unit + "/s";
      text +=
          fmt::format(row_format, "back end", "variant", "type", "compute ms", "min", "iqr", "runs",
                      "total ms", rate_columns(result, rate, "bytes/s", rate + " with transfers"));
    }
    text += row_text(result);
  }
  return text;
}

/// A line for each back end: its device and timer, or why it was skipped.
std::string notes_text(const BenchReport& report) {
  std::string text;
  const auto add_once = [&](const std::string& line) {
    if (text.find(line) == std::string::npos) text += line;
  };
  for (const BenchResult& result : report.results) {
    if (!result.timing) continue;
    add_once(fmt::format("{}: {}; timer: {}\n", to_string(result.subject.backend),
                         device_title(result.device), result.timing->run.timer));
  }
  for (const measure::BenchSkip& skip : report.skipped) {
    add_once(fmt::format("{}: skipped: {}\n", to_string(skip.subject.backend), skip.reason));
  }
  return text;
}

ExitCode run_bench(measure::BenchOptions options, const CommonOptions& common, Console& console) {
  options.selection.backend = common.context.backend;
  options.selection.variant = common.variant;
  options.monitor = console.monitor();
  measure::Testbed testbed(detail::builtin_registry(), common.context);
  const BenchReport report = measure::bench(testbed, options);

  if (common.json) {
    console.print(to_json(report) + "\n");
  } else if (!common.quiet) {
    console.print(notes_text(report) + tables_text(report));
  }
  for (const BenchResult& result : report.results) {
    if (!result.timing && (common.json || common.quiet)) {
      console.remark(result.subject.case_name + row_text(result));
    }
  }
  if (report.results.empty()) {
    const measure::BenchSkip& skip = report.skipped.front();
    const std::string message = "nothing was timed: " + skip.reason;
    if (skip.unsupported) throw UnsupportedError(message);
    throw DeviceError(message);
  }
  return report.succeeded() ? ExitCode::done : ExitCode::wrong_result;
}

}  // namespace

Command bench_command() {
  const auto options = std::make_shared<measure::BenchOptions>();
  Choices<Suite> suites;
  for (const Suite suite : {Suite::ladder, Suite::quick, Suite::headline}) {
    suites.emplace_back(to_string(suite), suite);
  }
  return {
      .name = "bench",
      .summary = "Time variants side by side, checking every result",
      .parameters =
          {
              operand("JOB", "Only this job, such as apsp or mat4", options->selection.job),
              choice("--suite", "Every variant (the default), a short run, or the large GPU cases",
                     options->suite, suites),
              text_flag("--case", "NAME", "One kind of input, such as apsp-f32 or apsp-f32-4096",
                        options->selection.case_name),
              sizes_flag(options->sizes),
              integer_flag("--iterations", "For mat4: products between one upload and one download",
                           options->iterations, 1),
              budget_flag(options->budget_seconds),
              integer_flag("--seed", "Draw other inputs; 1 by default", options->seed, 0,
                           std::numeric_limits<std::int64_t>::max()),
          },
      .examples = {{"bench --suite quick", "A first look, in under a minute"},
                   {"bench apsp --backend cuda --size 2048,4096", "What each technique buys"},
                   {"bench mat4 --iterations 1000", "The classic experiment on 4x4 products"},
                   {"bench --suite headline --json", "The tuned kernels on large inputs"}},
      .run = [options](const CommonOptions& common,
                       Console& console) { return run_bench(*options, common, console); },
  };
}

}  // namespace runnel::cli
