#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "cli/bench/report.hpp"
#include "common/wording.hpp"

namespace runnel::cli {
namespace {

using Escape = std::string (*)(std::string_view);
using Line = std::vector<std::string>;

constexpr std::size_t terminal_width = 100;

std::string markdown_escaped(std::string_view text) {
  constexpr std::string_view markup = "\\|*_`<[";
  std::string escaped;
  for (const char letter : printable(text)) {
    if (markup.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

/// The headings and then the rows, with the cells of each column padded to one width.
struct Grid {
  std::vector<Line> lines;
  Line rule;  ///< What Markdown puts under the headings.
};

Grid lay_out(const Table& table, Escape escape) {
  Grid grid{std::vector<Line>(table.rows.size() + 1)};
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const auto& [heading, align] = table.columns[index];
    std::vector<std::string> cells{escape(heading)};
    std::size_t width = 0;
    for (const Line& row : table.rows) {
      cells.push_back(index < row.size() ? escape(row[index]) : "");
      width = std::max(width, cells.back().size());
    }
    if (width == 0) continue;
    width = std::max(width, cells.front().size());
    for (std::size_t line = 0; line < cells.size(); ++line) {
      grid.lines[line].push_back(align == Align::left ? fmt::format("{:<{}}", cells[line], width)
                                                      : fmt::format("{:>{}}", cells[line], width));
    }
    grid.rule.push_back(std::string(width + 1, '-') + (align == Align::left ? '-' : ':'));
  }
  return grid;
}

std::string terminal_table(const Table& table) {
  std::string text;
  for (const Line& line : lay_out(table, printable).lines) {
    text += fmt::format("  {}", fmt::join(line, "  "));
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

/// Breaks at spaces, and indents the lines that continue the note.
std::string terminal_note(std::string_view note) {
  std::string text;
  std::string_view indent = "  ";
  while (indent.size() + note.size() > terminal_width) {
    const std::size_t space = note.rfind(' ', terminal_width - indent.size());
    if (space == std::string_view::npos) break;
    text += fmt::format("{}{}\n", indent, note.substr(0, space));
    note.remove_prefix(space + 1);
    indent = "    ";
  }
  return text + fmt::format("{}{}\n", indent, note);
}

std::string markdown_table(const Table& table) {
  const Grid grid = lay_out(table, markdown_escaped);
  std::string text;
  for (const Line& line : grid.lines) {
    text += fmt::format("| {} |\n", fmt::join(line, " | "));
    if (&line == &grid.lines.front()) text += fmt::format("|{}|\n", fmt::join(grid.rule, "|"));
  }
  return text;
}

}  // namespace

void Section::note(std::string text) {
  if (std::ranges::find(notes, text) == notes.end()) notes.push_back(std::move(text));
}

std::string terminal_text(std::span<const Section> sections) {
  std::vector<std::string> parts;
  for (const Section& section : sections) {
    std::vector<std::string> blocks;
    for (const Table& table : section.tables) {
      if (!table.rows.empty()) blocks.push_back(terminal_table(table));
    }
    if (!section.notes.empty()) blocks.emplace_back();
    for (const std::string& note : section.notes) blocks.back() += terminal_note(printable(note));
    if (blocks.empty()) continue;
    parts.push_back(fmt::format("{}\n{}", printable(section.title), fmt::join(blocks, "\n")));
  }
  return fmt::format("{}", fmt::join(parts, "\n"));
}

std::string markdown_text(std::span<const Section> sections) {
  std::vector<std::string> parts;
  for (const Section& section : sections) {
    std::vector<std::string> blocks;
    for (const Table& table : section.tables) {
      if (!table.rows.empty()) blocks.push_back(markdown_table(table));
    }
    if (!section.notes.empty()) blocks.emplace_back();
    for (const std::string& note : section.notes) {
      blocks.back() += fmt::format("- {}\n", markdown_escaped(note));
    }
    if (blocks.empty()) continue;
    parts.push_back(
        fmt::format("## {}\n\n{}", markdown_escaped(section.title), fmt::join(blocks, "\n")));
  }
  return fmt::format("{}", fmt::join(parts, "\n"));
}

std::string milliseconds_cell(double seconds) {
  // Finer than this, no timer here means anything.
  constexpr int most_decimals = 4;
  const double milliseconds = 1000 * seconds;
  if (milliseconds == 0) return "0";
  int decimals = 0;
  for (double scaled = milliseconds; scaled < 100 && decimals < most_decimals; scaled *= 10) {
    ++decimals;
  }
  return fmt::format("{:.{}f}", milliseconds, decimals);
}

}  // namespace runnel::cli
