// The sections of a benchmark's report.
#include <fmt/core.h>

#include <algorithm>

#include "cli/bench/report.hpp"
#include "common/wording.hpp"
#include "measure/kernels/workload.hpp"
#include "measure/report/report.hpp"

namespace runnel::cli {
namespace {

// What was measured, and on what.

using measure::BenchReport;
using measure::BenchResult;

std::string rate_cell(double amount, double seconds = 1) {
  if (amount <= 0 || seconds <= 0) return {};
  const double per_second = amount / seconds;
  if (per_second >= 1e12) return fmt::format("{:.2f} T", per_second / 1e12);
  if (per_second >= 1e9) return fmt::format("{:.2f} G", per_second / 1e9);
  return fmt::format("{:.2f} M", per_second / 1e6);
}

std::string backend_cell(const BenchResult& result) {
  return std::string(to_string(result.subject.backend));
}

Table times_table() {
  return {{{"back end", Align::left},
           {"variant", Align::left},
           {"type", Align::left},
           {"median ms"},
           {"iqr"},
           {"runs"},
           {"setup"},
           {"upload"},
           {"download"},
           {"total ms"},
           {"cache", Align::left}}};
}

std::vector<std::string> times_row(const BenchResult& result) {
  if (!result.timing) return {backend_cell(result), result.subject.variant, "", "WRONG"};
  const measure::Timing& timing = *result.timing;
  return {backend_cell(result),
          result.subject.variant,
          timing.run.type,
          milliseconds_cell(timing.compute.median),
          milliseconds_cell(timing.compute.iqr),
          std::to_string(timing.repeats),
          milliseconds_cell(timing.phases.setup),
          milliseconds_cell(timing.phases.upload),
          milliseconds_cell(timing.phases.download),
          milliseconds_cell(timing.total),
          timing.cold_cache ? "cold" : ""};
}

Table rates_table(const measure::Work& work) {
  return {{{"back end", Align::left},
           {"variant", Align::left},
           {work.unit + "/s"},
           {"with transfers"},
           {"bytes/s"},
           {"share"},
           {"of ceiling", Align::left}}};
}

/// Only an iterated experiment is also rated with its transfers.
std::vector<std::string> rates_row(const BenchResult& result) {
  const measure::Timing& timing = *result.timing;
  return {backend_cell(result),
          result.subject.variant,
          rate_cell(result.work.count, timing.compute.median),
          result.iterations > 1 ? rate_cell(result.work.count, timing.total) : "",
          rate_cell(result.work.bytes, timing.compute.median),
          result.ceiling_fraction ? fmt::format("{:.1f}%", 100 * *result.ceiling_fraction) : "",
          result.ceiling};
}

/// The case's name, and its iterations if there are several.
std::string case_title(const BenchResult& result) {
  if (result.iterations == 1) return result.subject.case_name;
  return fmt::format("{}, {} iterations", result.subject.case_name, grouped(result.iterations));
}

Section case_section(const BenchReport& report, const BenchResult& first) {
  Section section{case_title(first)};
  Table times = times_table();
  Table rates = rates_table(first.work);
  const BenchResult* fastest = nullptr;  // Of a user's own.
  for (const BenchResult& result : report.results) {
    if (case_title(result) != section.title) continue;
    times.rows.push_back(times_row(result));
    if (!result.timing) {
      section.note(fmt::format("{} {} is WRONG: {}", backend_cell(result), result.subject.variant,
                               result.fault));
    } else if (result.work.count > 0) {
      rates.rows.push_back(rates_row(result));
    }
    if (!result.timing || result.subject.job != measure::kernel_job) continue;
    if (result.timing->checked_rows == 0)
      section.note("There was nothing to check its results against.");
    if (fastest == nullptr || result.timing->compute.median < fastest->timing->compute.median)
      fastest = &result;
  }
  if (fastest != nullptr && rates.rows.size() > 1) {
    section.note(
        fmt::format("The fastest is {} on {}.", fastest->subject.variant, backend_cell(*fastest)));
  }
  section.tables = {times, rates};
  return section;
}

Section ceilings_section(const BenchReport& report) {
  Table table{
      {{"back end", Align::left}, {"ceiling", Align::left}, {"rate"}, {"unit", Align::left}}};
  for (const measure::Ceiling& ceiling : report.ceilings) {
    table.rows.push_back({std::string(to_string(ceiling.backend)), ceiling.name,
                          rate_cell(ceiling.per_second), ceiling.unit + "/s"});
  }
  return {"Ceilings", {table}};
}

// The answers to two questions: shader or CUDA, and new or old.

using measure::Change;
using measure::Hardware;
using measure::Rung;
using measure::Verdict;

std::string time_cell(const BenchResult* result) {
  if (result == nullptr) return {};
  return result->timing ? milliseconds_cell(result->timing->compute.median) : "WRONG";
}

/// A software renderer against a GPU says nothing of shaders, so it gets no ratio.
std::string ratio_cell(const Rung& rung) {
  const auto ratio = time_ratio(rung.shader(), rung.cuda);
  return ratio && !rung.shader()->device.software ? fmt::format("{:.2f}x", *ratio) : "";
}

/// Where the library chooses the type, the two sides may not do the same arithmetic.
std::string type_cell(const Rung& rung) {
  if (ratio_cell(rung).empty()) return {};
  const std::string& shader = rung.shader()->timing->run.type;
  const std::string& cuda = rung.cuda->timing->run.type;
  return shader == cuda ? "" : shader + "/" + cuda;
}

std::string hardware_note(const DeviceInfo& shader, const DeviceInfo* cuda) {
  const std::string_view backend = to_string(shader.backend);
  if (cuda == nullptr && !shader.software)
    return fmt::format("{} ran on {}.", backend, shader.name);
  switch (cuda == nullptr ? Hardware::software : measure::hardware_of(shader, *cuda)) {
    case Hardware::same_gpu:
      return fmt::format("{} and cuda ran on the same physical GPU, {}.", backend, cuda->name);
    case Hardware::different_gpus:
      return fmt::format(
          "{} and cuda ran on different GPUs, {} and {}, so a ratio compares the "
          "devices too.",
          backend, shader.name, cuda->name);
    case Hardware::unknown:
      return fmt::format("{} ran on {} and cuda on {}, which are not known to be the same GPU.",
                         backend, shader.name, cuda->name);
    case Hardware::software: break;
  }
  return fmt::format("{} ran on a software renderer, so its times are not a GPU's.", backend);
}

void add_hardware_notes(const measure::BenchReport& report, Section& section) {
  const DeviceInfo* const cuda = device_of(report, Backend::cuda);
  bool has_shader = false;
  for (const Backend backend : {Backend::gl_compute, Backend::gl_fragment}) {
    if (const DeviceInfo* const shader = device_of(report, backend)) {
      section.note(hardware_note(*shader, cuda));
      has_shader = true;
    }
  }
  if (cuda == nullptr && !has_shader) {
    section.note("Neither a shader nor cuda ran, so there is no ratio.");
  } else if (cuda == nullptr) {
    section.note("cuda did not run, so there is no ratio.");
  } else if (!has_shader) {
    section.note("No shader ran, so there is no ratio.");
  }
}

std::string verdict_cell(Verdict verdict) {
  switch (verdict) {
    case Verdict::faster: return "faster";
    case Verdict::slower: return "SLOWER";
    case Verdict::too_close: return "too close to call";
    case Verdict::wrong: return "not compared";
    case Verdict::only_old: return "only in the old run";
    case Verdict::only_new: return "only in the new run";
  }
  return {};
}

std::vector<std::string> change_row(const Change& change) {
  const BenchResult& result = change.either();
  const auto ratio = time_ratio(change.after, change.before);
  return {case_title(result),          std::string(to_string(result.subject.backend)),
          result.subject.variant,      time_cell(change.before),
          time_cell(change.after),     ratio ? fmt::format("{:+.1f}%", 100 * (*ratio - 1)) : "",
          verdict_cell(change.verdict)};
}

std::string tally_note(const measure::Comparison& comparison) {
  if (comparison.compared() == 0) return "Nothing was compared: no result was timed in both runs.";
  return fmt::format("{} faster, {} slower, {} too close to call.",
                     comparison.count(Verdict::faster), comparison.count(Verdict::slower),
                     comparison.count(Verdict::too_close));
}

std::string rule_note() {
  using Rule = measure::ChangeRule;
  return fmt::format(
      "A change counts if it exceeds both the sum of the two interquartile ranges and {:.0f}% of "
      "the old median ({:.0f}% with fewer than {} runs).",
      100 * Rule::least_share, 100 * Rule::least_share_of_few, Rule::enough_repeats);
}

}  // namespace

Section machine_section(const BenchReport& report, bool recorded) {
  Section section{fmt::format("{} {}", recorded ? "Recorded run of" : "Run of",
                              report.started.empty() ? "an unknown date" : report.started)};
  if (const measure::Machine& machine = report.machine; !machine.cpu.empty()) {
    section.note(fmt::format("host: {}; {}; {}", machine.cpu,
                             counted(machine.threads, "thread", "threads"), machine.system));
  }
  for (const BenchResult& result : report.results) {
    const std::string device = backend_cell(result) + ": " + device_title(result.device);
    const auto is_timed_there = [&](const BenchResult& other) {
      return other.subject.backend == result.subject.backend && other.timing;
    };
    if (result.timing) {
      const std::string& timer = result.timing->run.timer;
      section.note(timer.empty() ? device : fmt::format("{}; timer: {}", device, timer));
    } else if (std::ranges::none_of(report.results, is_timed_there)) {
      section.note(device);
    }
  }
  for (const measure::BenchSkip& skip : report.skipped) {
    section.note(fmt::format("{}: skipped: {}", to_string(skip.subject.backend), skip.reason));
  }
  return section;
}

std::vector<Section> detail_sections(const BenchReport& report) {
  std::vector<Section> sections;
  for (const BenchResult& result : report.results) {
    if (std::ranges::find(sections, case_title(result), &Section::title) == sections.end()) {
      sections.push_back(case_section(report, result));
    }
  }
  sections.push_back(ceilings_section(report));
  return sections;
}

Section shader_against_cuda(const measure::BenchReport& report) {
  Section section{"Shader against CUDA: median compute time in ms"};
  add_hardware_notes(report, section);
  Table table{{{"case", Align::left},
               {"variant", Align::left},
               {"gl-fragment"},
               {"gl-compute"},
               {"cuda"},
               {"shader/cuda"},
               {"types", Align::left}}};
  for (const Rung& rung : rungs_of(report)) {
    const bool has_two_names = rung.cuda != nullptr && rung.shader() != nullptr &&
                               rung.cuda->subject.variant != rung.shader()->subject.variant;
    table.rows.push_back({case_title(*rung.first),
                          has_two_names
                              ? rung.shader()->subject.variant + ", " + rung.cuda->subject.variant
                              : rung.first->subject.variant,
                          time_cell(rung.gl_fragment), time_cell(rung.gl_compute),
                          time_cell(rung.cuda), ratio_cell(rung), type_cell(rung)});
    if (!ratio_cell(rung).empty()) {
      section.note("Above 1x, cuda is faster. The shader is gl-compute wherever that ran.");
    }
    if (!type_cell(rung).empty()) section.note("Types are named where the two sides differ.");
  }
  section.tables = {table};
  return section;
}

Section comparison_section(const measure::Comparison& comparison) {
  const std::string& started = comparison.old_report->started;
  Section section{started.empty() ? "Against the old run" : "Against the run of " + started};
  Table table{{{"case", Align::left},
               {"back end", Align::left},
               {"variant", Align::left},
               {"old ms"},
               {"new ms"},
               {"change"},
               {"verdict", Align::left}}};
  for (const Change& change : comparison.changes) {
    table.rows.push_back(change_row(change));
    if (change.devices_differ()) {
      section.note(fmt::format("{} ran on different devices: {} then, and {} now.",
                               to_string(change.after->subject.backend), change.before->device.name,
                               change.after->device.name));
    }
  }
  section.tables = {table};
  section.note(rule_note());
  section.note(tally_note(comparison));
  return section;
}

}  // namespace runnel::cli
