// The sections of a benchmark's report that say what was measured, and on what.
#include <fmt/core.h>

#include <algorithm>

#include "cli/bench/report.hpp"
#include "cli/wording.hpp"

namespace runnel::cli {
namespace {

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

Section case_section(const BenchReport& report, const BenchResult& first) {
  Section section{case_title(first)};
  Table times = times_table();
  Table rates = rates_table(first.work);
  for (const BenchResult& result : report.results) {
    if (case_title(result) != section.title) continue;
    times.rows.push_back(times_row(result));
    if (!result.timing) {
      section.note(fmt::format("{} {} is WRONG: {}", backend_cell(result), result.subject.variant,
                               result.fault));
    } else if (result.work.count > 0) {
      rates.rows.push_back(rates_row(result));
    }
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

}  // namespace

std::string case_title(const BenchResult& result) {
  if (result.iterations == 1) return result.subject.case_name;
  return fmt::format("{}, {} iterations", result.subject.case_name, grouped(result.iterations));
}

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

}  // namespace runnel::cli
