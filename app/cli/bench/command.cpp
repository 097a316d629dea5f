// `runnel bench`: makes a run or reads a stored one, and then shows, writes and compares it.
#include <fmt/core.h>

#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <ranges>

#include "cli/bench/report.hpp"
#include "cli/command.hpp"
#include "cli/kernel_request.hpp"
#include "cli/report.hpp"
#include "common/wording.hpp"
#include "measure/report/report.hpp"
#include "runnel/error.hpp"
#include "runnel/output.hpp"

namespace runnel::cli {
namespace {

using measure::BenchReport;
using measure::StoredRun;
using measure::Suite;

enum class Format { json, csv, markdown };

struct BenchRequest {
  measure::BenchOptions options;
  KernelRequest kernels;
  std::string run_flag;  ///< One of the given flags that only a fresh run can honour.
  std::string stored_path;
  std::string old_path;
  bool fail_if_slower = false;
  std::string output_path;
  std::optional<Format> output_format;
};

std::int64_t parse_problem_size(const std::string& word) {
  if (const auto size = whole_number(word, 1, std::numeric_limits<std::int64_t>::max()))
    return *size;
  throw InputError(fmt::format("--size takes whole numbers from 1, not '{}'", word));
}

Parameter sizes_flag(std::vector<std::int64_t>& sizes) {
  return {.name = "--size",
          .value_names = {"N,N,..."},
          .help = "The sizes to run: vertices, or the side of a matrix or a stream",
          .store = [&sizes](std::span<const std::string> words) {
            for (const auto word : std::views::split(words.front(), ',')) {
              sizes.push_back(parse_problem_size({word.begin(), word.end()}));
            }
          }};
}

Parameter budget_flag(std::optional<double>& seconds) {
  constexpr std::int64_t an_hour = 3'600'000;
  return integer_parameter(
      "--budget-ms", "How long to repeat each measurement; 1000 by default", 0, an_hour,
      [&seconds](std::int64_t given) { seconds = static_cast<double>(given) / 1000; });
}

/// What to run. Each notes that it was given, so that --from can refuse it and not ignore it.
std::vector<Parameter> run_parameters(BenchRequest& request) {
  measure::BenchOptions& options = request.options;
  const Choices<Suite> suites = named({Suite::ladder, Suite::quick, Suite::headline, Suite::jobs});
  std::vector<Parameter> parameters{
      list_operand("JOB", "A job such as apsp; or your own files, and their NAME=VALUE inputs",
                   request.kernels.operands),
      choice("--suite", "Every variant (the default), a short run, large GPU cases or whole jobs",
             options.suite, suites),
      text_flag("--case", "NAME", "One kind of input, such as apsp-f32 or apsp-f32-4096",
                options.selection.case_name),
      sizes_flag(options.sizes),
      integer_flag("--iterations", "For mat4: products between one upload and one download",
                   options.iterations, 1),
      budget_flag(options.budget_seconds),
      integer_flag("--seed", "Draw other inputs; 1 by default", options.seed, 0,
                   std::numeric_limits<std::int64_t>::max()),
  };
  for (Parameter& parameter : parameters) {
    parameter.store = [&request, name = parameter.name, store = parameter.store](auto words) {
      request.run_flag = name;
      store(words);
    };
  }
  return parameters;
}

std::vector<Parameter> report_parameters(BenchRequest& request) {
  const Choices<Format> formats{
      {"json", Format::json}, {"csv", Format::csv}, {"markdown", Format::markdown}};
  return {
      text_flag("--from", "RUN.json", "Show a stored run, and run nothing", request.stored_path),
      text_flag("--compare", "OLD.json", "Say what is faster or slower than in a stored run",
                request.old_path),
      switch_flag("--fail-if-slower", "Exit with 1 if a result is slower, or none was compared",
                  request.fail_if_slower),
      output_flag("Write the report as .json, .csv or .md", request.output_path),
      choice("--output-format", "By default told from OUT's extension", request.output_format,
             formats),
  };
}

void check_flags(const BenchRequest& request, const CommonOptions& common) {
  if (request.fail_if_slower && request.old_path.empty()) {
    throw InputError("--fail-if-slower needs --compare OLD.json");
  }
  if (request.output_format && request.output_path.empty()) {
    throw InputError("--output-format needs -o OUT; '-o -' is standard output");
  }
  check_stdout_is_free(request.output_path, common);

  std::string run_flag = request.run_flag.empty() ? request.kernels.given_flag : request.run_flag;
  if (common.context.backend != Backend::automatic) run_flag = "--backend";
  if (!common.variant.empty()) run_flag = "--variant";
  if (!request.stored_path.empty() && !run_flag.empty()) {
    throw InputError("--from shows the whole of a stored run, so it has no use for " + run_flag);
  }
}

Format output_format(const BenchRequest& request) {
  if (request.output_format) return *request.output_format;
  const auto extension = std::filesystem::path(request.output_path).extension();
  if (extension == ".json") return Format::json;
  if (extension == ".csv") return Format::csv;
  if (extension == ".md") return Format::markdown;
  throw InputError(
      fmt::format("'{}' does not end in .json, .csv or .md", request.output_path),
      {{"output-format", "json"}, {"output-format", "csv"}, {"output-format", "markdown"}});
}

/// Called first, so that a long run is not lost to a path that cannot be written.
std::optional<Format> plan_output(const BenchRequest& request) {
  if (request.output_path.empty()) return {};
  const Format format = output_format(request);
  std::vector<std::filesystem::path> inputs = request.kernels.paths();
  inputs.insert(inputs.end(), {request.stored_path, request.old_path});
  std::ignore = find_destination(request.output_path, inputs);
  return format;
}

StoredRun fresh_run(const BenchRequest& request, const CommonOptions& common, Console& console) {
  measure::BenchOptions options = request.options;
  options.selection.backend = common.context.backend;
  options.selection.variant = common.variant;
  options.monitor = console.monitor();
  options.program = std::filesystem::read_symlink("/proc/self/exe");
  const bool has_files = request.kernels.has_files();
  if (!has_files) options.selection.job = request.kernels.built_in_job();
  if (has_files && (options.suite != Suite::ladder || !options.selection.case_name.empty() ||
                    options.iterations > 1)) {
    throw InputError("--suite, --case and --iterations are for the built-in jobs");
  }
  const BenchReport report =
      has_files ? measure::bench(common.context,
                                 workload_of(request.kernels, common, options.monitor), options)
                : measure::bench(common.context, options);
  return {report, to_json(report)};
}

/// All that there is to show, in each form that it can take.
struct Findings {
  const StoredRun& run;
  bool recorded;
  std::optional<measure::Comparison> comparison;

  /// The answers come last, where they stay on the screen.
  [[nodiscard]] std::string for_terminal() const {
    std::vector<Section> sections = detail_sections(run.report);
    sections.insert(sections.begin(), machine_section(run.report, recorded));
    add_answers(sections);
    return terminal_text(sections);
  }

  /// The answers come first, where a reader starts.
  [[nodiscard]] std::string as_markdown() const {
    std::vector<Section> sections{machine_section(run.report, recorded)};
    add_answers(sections);
    for (Section& section : detail_sections(run.report)) sections.push_back(std::move(section));
    return markdown_text(sections);
  }

  [[nodiscard]] std::string as(Format format) const {
    if (format == Format::markdown) return as_markdown();
    if (format == Format::csv) return csv_text(run.report, comparison ? &*comparison : nullptr);
    return (comparison ? with_comparison(run.json, *comparison) : run.json) + "\n";
  }

  void add_answers(std::vector<Section>& sections) const {
    sections.push_back(shader_against_cuda(run.report));
    if (comparison) sections.push_back(comparison_section(*comparison));
  }
};

void remark_on_faults(const BenchReport& report, Console& console) {
  for (const measure::BenchResult& result : report.results) {
    if (result.timing) continue;
    const measure::BenchSubject& subject = result.subject;
    console.remark(
        printable(fmt::format("{}: {} {} is WRONG: {}", subject.case_name,
                              to_string(subject.backend), subject.variant, result.fault)) +
        "\n");
  }
}

[[noreturn]] void fail_for_want_of_results(const BenchReport& report, bool recorded) {
  if (recorded) throw InputError("nothing was timed in the stored run");
  const measure::BenchSkip& skip = report.skipped.front();
  const std::string message = "nothing was timed: " + skip.reason;
  if (skip.unsupported) throw UnsupportedError(message);
  throw DeviceError(message);
}

/// Why --fail-if-slower fails, or nothing if it passes.
std::string regression(const measure::Comparison& comparison) {
  if (comparison.compared() == 0) return "nothing was compared: no result was timed in both runs";
  const std::int64_t slower = comparison.count(measure::Verdict::slower);
  return slower == 0 ? "" : counted(slower, "result is", "results are") + " slower than before";
}

ExitCode run_bench(const BenchRequest& request, const CommonOptions& common, Console& console) {
  check_flags(request, common);
  const std::optional<Format> output = plan_output(request);
  std::optional<StoredRun> old_run;
  if (!request.old_path.empty()) {
    old_run = measure::read_stored_run(request.old_path, console.monitor());
  }

  const bool recorded = !request.stored_path.empty();
  const StoredRun run = recorded ? measure::read_stored_run(request.stored_path, console.monitor())
                                 : fresh_run(request, common, console);
  Findings findings{run, recorded};
  if (old_run) findings.comparison = compare(old_run->report, run.report);

  const bool shows_tables = !common.json && !common.quiet && !is_stdout(request.output_path);
  if (common.json) console.print(findings.as(Format::json));
  if (shows_tables) console.print(findings.for_terminal());
  if (!shows_tables) remark_on_faults(run.report, console);
  if (run.report.results.empty()) fail_for_want_of_results(run.report, recorded);
  if (output) write_text(request.output_path, findings.as(*output));

  const std::string failure = request.fail_if_slower ? regression(*findings.comparison) : "";
  if (!failure.empty()) console.remark("runnel: " + failure + "\n");
  return run.report.succeeded() && failure.empty() ? ExitCode::done : ExitCode::wrong_result;
}

}  // namespace

Command bench_command() {
  const auto request = std::make_shared<BenchRequest>();
  return {
      .name = "bench",
      .summary = "Time variants or your own kernels side by side, checking every result",
      .parameters = joined({run_parameters(*request), report_parameters(*request),
                            check_flags(request->kernels), job_flags(request->kernels)}),
      .examples = {{"bench --suite quick", "A first look, in under a minute"},
                   {"bench apsp --backend cuda --size 2048,4096", "What each technique buys"},
                   {"bench mat4 --iterations 1000", "The classic experiment on 4x4 products"},
                   {"bench --suite headline -o run.json",
                    "Record the tuned kernels on large inputs"},
                   {"bench blur.kernel blur.comp blur.cu image=photo.png",
                    "Which of your own is fastest"},
                   {"bench --from run.json --compare old.json", "What changed between two runs"}},
      .run = run_with(request, run_bench),
  };
}

}  // namespace runnel::cli
