#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "io/bytes/numbers.hpp"
#include "io/bytes/text.hpp"
#include "io/tables/column_names.hpp"

namespace runnel::detail::io {
namespace {

using Rows = std::span<const SampleRow>;

bool spans(const SampleRow& row, std::size_t width) {
  return row.cells.size() >= width && row.filled_size <= width && row.filled_size >= 2;
}

bool has_text_above_numbers(const SampleRow& row, const Heading& below) {
  for (std::size_t column = 0; column < std::min(below.width, row.cells.size()); ++column) {
    const std::string& cell = row.cells[column];
    if (is_text(cell) && !may_be_missing(cell) && below.is_numeric(column)) return true;
  }
  return false;
}

/// Where the header is, among rows of which the first spans the table.
std::optional<std::size_t> find_header(Rows rows, std::size_t width) {
  const auto below = [&](std::size_t index) {
    return Heading{.line = rows[index].line, .width = width, .rows = rows.subspan(index + 1)};
  };
  // Whether a name in this row is in any below that one.
  const auto comes_again = [&](const SampleRow& row, std::size_t index) {
    return std::ranges::any_of(below(index).rows, [&](const SampleRow& later) {
      const auto is_same_name = [](const auto& a, const auto& b) { return a == b && is_text(a); };
      return std::ranges::find_first_of(row.cells, later.cells, is_same_name) != row.cells.end();
    });
  };
  // A title can have as many words as the table has columns; usual names below give it away.
  constexpr std::size_t most_titles = 8;
  for (std::size_t index = 0; index < std::min(rows.size(), most_titles); ++index) {
    const auto is_title = [&](const SampleRow& row) {
      return row.filled_size < 2 || has_text_above_numbers(row, below(index)) ||
             (!comes_again(row, index) && std::ranges::any_of(row.cells, is_text));
    };
    if (spans(rows[index], width) && has_usual_names(rows[index].cells) &&
        std::ranges::all_of(rows.first(index), is_title)) {
      return index;
    }
  }
  const auto cells = std::span(rows[0].cells).first(width);
  // pandas' 0,1,2 is known for a header only beside an index, or above ends that are text.
  const bool is_default =
      are_default_names(cells) &&
      (!is_number(cells[0]) || !(below(0).is_numeric(0) || below(0).is_numeric(1)));
  // "Origin,City" is a header, but "source,a" is an edge if either comes again.
  const bool names_an_end = std::ranges::any_of(cells, names_end) &&
                            std::ranges::none_of(cells, is_number) && !comes_again(rows[0], 0);
  const bool is_header =
      rows.size() > 1 && (is_default || names_an_end || has_text_above_numbers(rows[0], below(0)));
  return is_header ? std::optional<std::size_t>(0) : std::nullopt;
}

/// R's write.table puts no cell above the row names, which it quotes or counts from 1.
bool lacks_corner(const SampleRow& header, const Heading& below) {
  const bool is_quoted =
      trim(below.line.text()).starts_with('"') && trim(header.line.text()).starts_with('"');
  const bool are_row_names =
      below.is_numeric(0) &&
      (is_quoted || (has_usual_names(header.cells) && !below.is_numeric(1)) ||
       (below.counts_up(0) && below.rows[0].cells[0] == "1" &&
        (below.width > 3 || !below.is_numeric(1))));
  return header.cells.size() + 1 == below.width && below.width > 2 && are_row_names &&
         std::ranges::all_of(header.cells, is_text);
}

/// The words of a line, whichever separators it uses.
std::vector<std::string> loose_words(std::string_view line) {
  std::string spaced(line);
  for (const char separator : {',', ';', ':', '|', '"'})
    std::ranges::replace(spaced, separator, ' ');
  Fields words;
  words.split(spaced);
  return {words.begin(), words.end()};
}

std::optional<CountsLine> as_counts(const Lines& line) {
  std::vector<std::int64_t> counts;
  for (const std::string& word : loose_words(line.text()))
    counts.push_back(parse_count(word).value_or(-1));
  if (counts.size() < 2 || counts.size() > 3 || std::ranges::min(counts) < 0) return std::nullopt;
  return CountsLine{.line = line, .vertices = counts[0], .edges = counts[1]};
}

/// Reads what SNAP and KONECT declare in comments, and a header in the last of them.
void read_comments(const Table& table, bool may_name_columns, Preamble& preamble) {
  Heading& heading = preamble.heading;
  bool is_konect = false;
  std::optional<Lines> before_last;  // Empty lines and rules such as "# ----" do not count.
  for (Lines before = table.start, lines = before;
       lines.next() && lines.number() < heading.line.number(); before = lines) {
    if (lines.text().find_first_not_of("#%/-=_*+~,;| \t") == std::string_view::npos) continue;
    before_last = is_comment(trim(lines.text())) ? std::optional(before) : std::nullopt;
    const std::string text = lower_case(comment_text(lines.text()));
    std::vector<std::string> words = loose_words(text);
    words.resize(std::max<std::size_t>(words.size(), 4));
    const std::string kind = lines.number() == 1 && lines.text().starts_with('%') ? words[0] : "";
    if (kind == "bip")
      lines.file().refuse("KONECT's bipartite graphs number each side apart, and cannot be read");
    if (text.starts_with("undirected graph") || text == "undirected" || kind == "sym") {
      preamble.direction = Direction::undirected;
    } else if (text.starts_with("directed graph") || kind == "asym") {
      preamble.direction = Direction::directed;
    }
    is_konect = is_konect || kind == "sym" || kind == "asym";
    const bool is_snap_size = words[0] == "nodes" && words[2] == "edges";
    if (const auto edges = parse_count(words[is_snap_size ? 3 : 0]);
        edges && before_last && (is_snap_size || (is_konect && lines.number() == 2))) {
      preamble.commented_counts = CountsLine{.line = lines, .edges = *edges};
    }
  }
  if (!heading.names.empty()) return;
  if (is_konect && heading.width == 4) heading.names = {"from", "to", "weight", "timestamp"};
  Lines last = before_last.value_or(table.start);
  if (!before_last || !last.next()) return;

  Fields fields(table.separator);
  const bool fits = fields.split(comment_text(last.text())) && fields.size() == heading.width;
  const auto names = fits ? std::vector<std::string>(fields.begin(), fields.end())
                          : loose_words(comment_text(last.text()));
  if (names.size() == heading.width && names_both_ends(names)) {
    if (!may_name_columns) return;
    heading.names = names;
    heading.line = last;
    --preamble.skipped_lines;
  } else if (last.number() + 1 == heading.line.number() &&
             trim(last.text()).substr(1) == comment_text(last.text())) {
    // "#ai,#ml,4" may be an edge, so it is judged as a comment among the rows is.
    preamble.body = *before_last;
    --preamble.skipped_lines;
  }
}

/// Above a header, any line is a title. Above bare rows it may be a row that has lost a field, or
/// part of an unknown format, so it must have nothing of a row about it.
void read_titles(const Table& table, Rows titles, FirstLine first_line, Preamble& preamble) {
  const Heading& heading = preamble.heading;
  int spaced_titles = 0;
  for (const SampleRow& title : titles) {
    if (!preamble.counts && first_line != FirstLine::edge) {
      preamble.counts = as_counts(title.line);
      preamble.skipped_lines -= preamble.counts ? 1 : 0;
      if (preamble.counts) continue;
    }
    const std::vector<std::string> words = loose_words(title.line.text());
    const bool is_spaced = table.separator == whitespace;
    const bool is_no_row =
        (title.filled_size == 1 || (is_spaced && heading.is_numeric(0) && heading.is_numeric(1))) &&
        (words.size() < 2 || !is_number(words[0])) && !has_usual_names(title.cells);
    if (!heading.names.empty() || (is_no_row && (!is_spaced || ++spaced_titles == 1))) continue;
    title.line.fail(
        fmt::format(
            "this line has {} fields, but the rows from line {} have {} and no header; if it is an "
            "edge, mend it or put its labels in quotes",
            title.filled_size, heading.line.number(), heading.width),
        {{"skip-lines", "N"}});
  }
}

}  // namespace

Preamble read_preamble(const Table& table, FirstLine first_line) {
  table.require_one_separator();
  const Rows sample = table.sample;
  std::size_t width = 0;  // Without any columns at the end that are empty all the way down.
  for (const SampleRow& row : sample) {
    if (row.cells.size() == table.width) width = std::max(width, row.filled_size);
  }
  std::size_t top = 0;
  while (top < sample.size() && !spans(sample[top], width)) ++top;
  if (top == sample.size()) {
    sample.back().line.fail(fmt::format("an edge needs a source and a target, but this line is {}",
                                        excerpt(sample.back().line.text())));
  }

  Heading heading{.line = sample[top].line, .width = width, .rows = sample.subspan(top)};
  const bool is_r_table =
      first_line != FirstLine::edge && top > 0 && lacks_corner(sample[top - 1], heading);
  std::optional<std::size_t> header =
      first_line == FirstLine::edge ? std::nullopt : find_header(heading.rows, width);
  if (header || first_line == FirstLine::header) header = top + header.value_or(0);
  if (is_r_table) header = top - 1;
  if (header) {
    top = *header;
    heading = {.line = sample[top].line,
               .names = sample[top].cells,
               .width = width,
               .rows = sample.subspan(top + 1)};
    if (is_r_table) heading.names.insert(heading.names.begin(), "");
    heading.names.resize(width);
  } else if (width == 2 && sample[top].cells.size() > 2) {
    heading.width = 3;  // An empty third column may have lost its weights: it is no hop count.
  }
  for (std::size_t column = 0; column < heading.width; ++column) {
    const std::vector<std::string_view> cells = heading.cells_in(column);
    heading.first_row.emplace_back(cells.empty() ? "" : cells.front());
  }

  Preamble preamble{.heading = heading,
                    .body = header ? sample[top].line : sample[top].before,
                    .skipped_lines = sample[top].before.number()};
  read_comments(table, first_line != FirstLine::edge, preamble);
  read_titles(table, sample.first(top), first_line, preamble);
  // Unknown words with spaces between them may be a title, which counts can follow.
  const bool may_be_title = first_line != FirstLine::header && !heading.rows.empty() &&
                            table.separator == whitespace && !has_usual_names(sample[top].cells);
  if ((!header || may_be_title) && !preamble.counts && first_line != FirstLine::edge) {
    preamble.counts = as_counts(heading.rows[0].line);
    if (preamble.counts) preamble.counts->could_be_edge = true;
  }
  if (first_line == FirstLine::counts && !preamble.counts) {
    heading.line.fail("expected the counts of vertices and edges", {{"first-line", "edge"}});
  }
  if (first_line == FirstLine::automatic && preamble.heading.names.empty() && width > 2 &&
      table.separator != whitespace && heading.rows.size() > 1 &&
      are_default_names(heading.first_row)) {
    heading.fail_as_header_or_edge("this line could be pandas' header or an edge");
  }
  return preamble;
}

}  // namespace runnel::detail::io
