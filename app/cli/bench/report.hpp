// What `runnel bench` says of a run: sections of notes and tables for people, laid out for a
// terminal or as Markdown, and CSV for programs.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "measure/bench/bench.hpp"
#include "measure/report/report.hpp"

namespace runnel::cli {

enum class Align : bool { left, right };

struct Column {
  std::string heading;
  Align align = Align::right;
};

/// A column with nothing in it is left out, and so is a table without rows. A row may be short.
struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;
};

struct Section {
  std::string title;
  std::vector<Table> tables;
  std::vector<std::string> notes;

  /// Adds a note, unless the section has it already.
  void note(std::string text);
};

// Both make any text safe to show, since a stored run can hold anything.

[[nodiscard]] std::string terminal_text(std::span<const Section> sections);
[[nodiscard]] std::string markdown_text(std::span<const Section> sections);

/// Seconds as a number of milliseconds, with three digits or more: "0.0421", "4.21" or "4210".
[[nodiscard]] std::string milliseconds_cell(double seconds);

namespace measure = detail::measure;

/// When and where it ran: the host, each device with its timer, and what was skipped.
[[nodiscard]] Section machine_section(const measure::BenchReport& report, bool recorded);
/// The times and rates of each case, and then the ceilings.
[[nodiscard]] std::vector<Section> detail_sections(const measure::BenchReport& report);

[[nodiscard]] Section shader_against_cuda(const measure::BenchReport& report);
[[nodiscard]] Section comparison_section(const measure::Comparison& comparison);

/// A row for each result. Without a comparison, its columns are empty.
[[nodiscard]] std::string csv_text(const measure::BenchReport& report,
                                   const measure::Comparison* comparison);

}  // namespace runnel::cli
