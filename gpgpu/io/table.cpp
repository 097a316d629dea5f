#include "io/table.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "io/numbers.hpp"
#include "io/text.hpp"

namespace runnel::detail::io {
namespace {

constexpr std::size_t most_sample_rows = 200;
/// Wide matrices show their shape in fewer rows.
constexpr std::size_t fewest_sample_rows = 16;
constexpr std::size_t enough_sample_bytes = 1 << 18;

/// How well a separator cuts the sample into rows of one width.
struct Fit {
  char separator = whitespace;
  std::size_t width = 1;
  std::size_t rows = 0;
  bool fits_last_row = false;  ///< That row is the least likely to be a title.

  [[nodiscard]] auto score() const { return std::pair(rows, fits_last_row); }
};

Fit fit_of(const std::vector<SampleRow>& sample, char separator) {
  Fields fields(separator);
  std::map<std::size_t, std::size_t> rows_by_width;
  Fit fit{.separator = separator};
  std::size_t width = 0;
  for (const SampleRow& row : sample) {
    width = fields.split(row.line.text()) ? fields.size() : 0;
    if (width < 2 || ++rows_by_width[width] < fit.rows) continue;
    fit.width = width;
    fit.rows = rows_by_width[width];
  }
  fit.fits_last_row = width == fit.width;
  return fit;
}

/// Whether a line such as "1 2<tab>5" or "a b 2,5" is really cut by its spaces.
bool is_spaced_out(std::string_view line) {
  Fields words;
  if (!words.split(line) || words.size() < 3) return false;
  const std::string_view last = words[words.size() - 1];
  const bool lone_decimal_comma = std::ranges::count(line, ',') == 1 &&
                                  std::ranges::count(last, ',') == 1 && is_number(last) &&
                                  line.find_first_of("\t;|") == std::string_view::npos;
  const auto is_whole_word_number = [](std::string_view word) {
    return is_number(word) && !word.ends_with(',') && !word.starts_with(',');
  };
  return lone_decimal_comma || std::ranges::all_of(words, is_whole_word_number);
}

/// Of separators that fit equally, the one least likely to be part of a label or a number wins.
Fit best_fit(const std::vector<SampleRow>& sample) {
  Fit best;
  for (const char separator : {'\t', ';', '|', ','}) {
    const Fit fit = fit_of(sample, separator);
    // A label may as well hold a semicolon as a bar, so between those two the wider table wins.
    const bool wider = separator == '|' && best.separator == ';' && fit.width > best.width;
    if (fit.score() > best.score() || (wider && fit.score() == best.score())) best = fit;
  }
  const Fit spaces = fit_of(sample, whitespace);
  const bool tied = spaces.score() == best.score() && spaces.width > best.width;
  return spaces.score() > best.score() || (tied && is_spaced_out(sample.back().line.text()))
             ? spaces
             : best;
}

}  // namespace

std::string_view comment_text(std::string_view line) {
  return trim(line.substr(std::min(line.find_first_not_of("#%/ \t"), line.size())));
}

Table sample_table(const InputFile& file, const Monitor& monitor, const ReadOptions& /*options*/) {
  Table table{.start = Lines(file, monitor)};
  std::size_t bytes = 0;
  for (Lines before = table.start, lines = before; lines.next(); before = lines) {
    const std::string_view text = trim(lines.text());
    if (text.find_first_not_of(",;| \t") == std::string_view::npos || is_comment(text)) continue;
    table.sample.push_back({.before = before, .line = lines});
    bytes += text.size();
    const std::size_t enough = bytes < enough_sample_bytes ? most_sample_rows : fewest_sample_rows;
    if (table.sample.size() >= enough) break;
  }
  if (table.sample.empty()) file.fail("the file holds no data");

  const Fit fit = best_fit(table.sample);
  table.separator = fit.separator;
  table.width = fit.width;
  Fields fields(table.separator);
  for (SampleRow& row : table.sample) {
    if (!fields.split(row.line.text())) row.line.fail(bad_quotes);
    row.cells.assign(fields.begin(), fields.end());
    row.filled_size = fields.filled_size();
  }
  return table;
}

}  // namespace runnel::detail::io
