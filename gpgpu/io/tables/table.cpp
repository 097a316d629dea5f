#include "io/tables/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "io/bytes/numbers.hpp"
#include "io/bytes/text.hpp"

namespace runnel::detail::io {
namespace {

constexpr std::size_t most_sample_rows = 200;
/// Wide matrices show their shape in fewer rows.
constexpr std::size_t fewest_sample_rows = 16;
constexpr std::size_t enough_sample_bytes = 1 << 18;

/// In the order of the Separator enumeration, after `automatic`.
constexpr std::string_view separators = ",;\t| ";
constexpr std::array separator_names{"comma", "semicolon", "tab", "bar", "space"};

/// How well a separator cuts the sample into rows of one width.
struct Fit {
  char separator = whitespace;
  std::size_t width = 1;
  std::size_t rows = 0;
  std::vector<std::string> last_row;  ///< The row that is least likely to be a title, if it fits.

  [[nodiscard]] auto score() const { return std::pair(rows, !last_row.empty()); }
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
  if (width == fit.width) fit.last_row.assign(fields.begin(), fields.end());
  return fit;
}

/// Whether `fit` leaves nothing for `other`'s separator to do, though both cut every row alike.
bool outranks(const Fit& fit, const Fit& other) {
  const auto& cells = fit.last_row;
  const auto is_plain = [](const std::string& cell) {
    return cell.find(',') == std::string::npos ||
           (is_number(cell) && cell.front() != ',' && cell.back() != ',');
  };
  // The commas of "a;b;2,5" and "a b 2,5" are decimal, and the tab of "1 2<tab>5" is a space.
  const bool is_spaced = fit.separator == whitespace;
  if (other.separator == ',' && std::ranges::all_of(cells, is_plain))
    return !is_spaced || fit.width > 2;
  if (is_spaced) {
    return other.separator == '\t' && fit.width > other.width &&
           std::ranges::all_of(cells, is_number);
  }
  if (other.separator != whitespace) {
    return std::ranges::any_of(cells, is_number) && std::ranges::none_of(other.last_row, is_number);
  }
  // Other spaces belong to labels, but "a b<tab>5" may have two ends or three fields.
  const bool may_be_three =
      fit.separator == '\t' && fit.width == 2 && other.width == 3 && is_number(cells.back());
  return !outranks(other, fit) && !may_be_three;
}

/// The separators that fit best. There is always one.
std::vector<Fit> best_fits(const std::vector<SampleRow>& sample) {
  std::vector<Fit> fits;
  for (const char separator : std::string_view("\t;|, ")) fits.push_back(fit_of(sample, separator));
  const auto best = std::ranges::max(fits, {}, &Fit::score).score();
  if (best.first == 0) return {Fit{}};
  std::erase_if(fits, [&](const Fit& fit) { return fit.score() < best; });
  std::vector<Fit> left = fits;
  std::erase_if(left, [&](const Fit& fit) {
    return best.second && std::ranges::any_of(fits, [&](const Fit& other) {
             return other.separator != fit.separator && outranks(other, fit);
           });
  });
  return left.empty() ? fits : left;
}

}  // namespace

std::string_view comment_text(std::string_view line) {
  return trim(line.substr(std::min(line.find_first_not_of("#%/ \t"), line.size())));
}

void Table::require_one_separator() const {
  if (rival_separator == 0) return;
  const char* const one = separator_names[separators.find(separator)];
  const char* const other = separator_names[separators.find(rival_separator)];
  sample.back().line.fail(
      fmt::format("a {} or a {} could be what separates the fields", one, other),
      {{"separator", one}, {"separator", other}});
}

Table sample_table(const InputFile& file, const Monitor& monitor, const ReadOptions& options) {
  Table table{.start = Lines(file, monitor), .decimal = options.decimal};
  while (table.start.number() < options.skip_lines && table.start.next()) {
  }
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

  const std::vector<Fit> fits =
      options.separator == Separator::automatic
          ? best_fits(table.sample)
          : std::vector{fit_of(table.sample, separators[static_cast<int>(options.separator) - 1])};
  table.separator = fits.front().separator;
  table.width = fits.front().width;
  if (fits.size() > 1) table.rival_separator = fits[1].separator;
  Fields fields(table.separator);
  for (SampleRow& row : table.sample) {
    if (!fields.split(row.line.text())) row.line.fail(bad_quotes);
    row.cells.assign(fields.begin(), fields.end());
    row.filled_size = fields.filled_size();
  }
  return table;
}

}  // namespace runnel::detail::io
