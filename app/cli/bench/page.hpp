// A page of headings, notes and tables, laid out for a terminal or as Markdown.
#pragma once

#include <span>
#include <string>
#include <vector>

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

}  // namespace runnel::cli
