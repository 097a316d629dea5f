#include "io/descriptors/descriptor_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <span>
#include <unordered_set>
#include <utility>

#include "core/host_memory.hpp"
#include "io/bytes/numbers.hpp"
#include "io/tables/table.hpp"
#include "match/descriptors.hpp"

namespace runnel::detail::io {
namespace {

/// Gathers the values of a text, and stores them in the narrowest type that holds them exactly.
class Values {
 public:
  Values(char separator, std::int64_t dimension)
      : parser_(separator, "value"), dimension_(dimension) {}

  [[nodiscard]] std::int64_t rows() const { return rows_; }

  /// Fails at the current line unless it is a finite number.
  double parse(std::string_view text, const Lines& lines) {
    if (const std::optional<std::int64_t> count = parse_count(text)) {
      return static_cast<double>(*count);
    }
    text = trim(text);
    if (text.empty()) lines.fail(fmt::format("row {} (counting from 0) lacks a value", rows_));
    if (!is_digit(text.back()) && text.find_first_of("nN") != std::string_view::npos &&
        is_number(text)) {
      lines.fail(fmt::format("row {} (counting from 0) holds {}", rows_, excerpt(text)));
    }
    return parser_.parse(text, lines);
  }

  void add(std::string_view text, const Lines& lines) {
    constexpr std::size_t memory_check_from = 1 << 23;
    if (values_.size() == values_.capacity() && values_.size() >= memory_check_from) {
      require_host_memory(lines.file().name(),
                          2.0 * sizeof(double) * static_cast<double>(values_.size()));
    }
    values_.push_back(parse(text, lines));
  }
  void end_row() { ++rows_; }

  [[nodiscard]] Descriptors take(const InputFile& file) {
    parser_.finish(file);
    Descriptors wide(rows_, dimension_, std::move(values_));
    const DescriptorRange& range = wide.data()->range;
    const std::span all(static_cast<const double*>(wide.array().data()), rows_ * dimension_);
    if (range.all_bytes()) {
      return {rows_, dimension_, std::vector<std::uint8_t>(all.begin(), all.end())};
    }
    if (range.fits_float32) return {rows_, dimension_, std::vector<float>(all.begin(), all.end())};
    return wide;
  }

 private:
  WeightParser parser_;
  std::int64_t dimension_;
  std::int64_t rows_ = 0;
  std::vector<double> values_;
};

/// Moves to the next line that is neither empty nor a comment, and splits it at its spaces.
bool next_words(Lines& lines, Fields& words) {
  if (!next_statement(lines)) return false;
  if (!words.split(trim(lines.text()))) lines.fail(bad_quotes);
  return true;
}

/// The first line of Lowe's and COLMAP's files.
struct FeatureCounts {
  Lines line;
  std::int64_t count = 0;
  std::int64_t dimension = 0;
  bool is_lowe = false;
};

/// Before its descriptor, a feature has two coordinates, a scale and an angle.
constexpr std::size_t keypoint_fields = 4;

std::optional<FeatureCounts> find_feature_counts(Lines lines) {
  const bool named_lowe = is_one_of(lines.file().extension(), {".key", ".sift"});
  Fields words;
  next_statement(lines);
  if (!words.split(lines.text()) || words.size() != 2 || !parse_count(words[0]) ||
      !parse_count(words[1])) {
    if (named_lowe) lines.fail("expected the count of keypoints and their dimension");
    return std::nullopt;
  }
  FeatureCounts counts{lines, *parse_count(words[0]), *parse_count(words[1]), named_lowe};
  if (named_lowe) return counts;

  // Two numbers could also start a table of two columns.
  if (!next_words(lines, words)) {
    const bool is_usual = counts.dimension == 128 || (counts.count == 0 && counts.dimension >= 32);
    return is_usual ? std::optional(counts) : std::nullopt;
  }
  counts.is_lowe = words.size() == keypoint_fields;
  return words.size() > 2 ? std::optional(counts) : std::nullopt;
}

/// COLMAP gives a feature one line, which starts with x and y. Lowe starts with y and x, and wraps
/// the rest over as many lines as it needs.
DescriptorFile read_features(const FeatureCounts& counts) {
  Lines lines = counts.line;
  if (counts.dimension == 0 && counts.count > 0) lines.fail("the dimension cannot be 0");
  const std::size_t width = keypoint_fields + counts.dimension;
  DescriptorFile result{.format = counts.is_lowe ? "lowe" : "colmap"};
  Values values(whitespace, counts.dimension);
  std::array<float, keypoint_fields> keypoint{};
  std::size_t done = 0;  // Of the fields of this feature.
  for (Fields words; next_words(lines, words);) {
    if (values.rows() == counts.count) {
      lines.fail(fmt::format("there are more features than the {} that line {} declares",
                             counts.count, counts.line.number()));
    }
    if (counts.is_lowe ? done + words.size() > width : words.size() != width) {
      lines.fail(fmt::format("expected {} more numbers for row {} (counting from 0), but found {}",
                             width - done, values.rows(), words.size()));
    }
    for (const std::string_view word : words) {
      if (done < keypoint_fields) {
        keypoint[done] = static_cast<float>(values.parse(word, lines));
      } else {
        values.add(word, lines);
      }
      ++done;
    }
    if (done < width) continue;
    if (counts.is_lowe) std::swap(keypoint[0], keypoint[1]);
    result.keypoints.push_back({keypoint[0], keypoint[1]});
    values.end_row();
    done = 0;
  }
  if (values.rows() < counts.count) {
    lines.fail(fmt::format("the file is cut short: it declares {} features and holds {}",
                           counts.count, values.rows()));
  }
  result.descriptors = values.take(lines.file());
  return result;
}

enum class ColumnUse { value, x, y, other };

/// The top of a table.
struct Columns {
  Lines body;  ///< Its next line starts the rows.
  std::vector<ColumnUse> roles;
  bool named = false;
  std::vector<std::size_t> order;  ///< In which to read the columns.
};

bool names_label(std::string_view name) {
  return is_one_of(name, {"", "id", "idx", "index", "row", "name", "label", "unnamed: 0"});
}

bool names_keypoint_property(std::string_view name) {
  return is_one_of(name, {"size", "scale", "angle", "orientation", "response", "octave"});
}

/// Where most columns are numbered, as d0 to d127 are, only those hold the descriptor.
/// `rows` starts with the header.
std::vector<ColumnUse> roles_of(std::span<const std::string> names,
                                std::span<const SampleRow> rows) {
  const Lines& header = rows[0].line;
  const auto has_numbers = [&](std::size_t column) {
    return std::ranges::any_of(rows.subspan(1), [&](const SampleRow& row) {
      return column < row.cells.size() && is_number(row.cells[column]);
    });
  };
  const auto is_numbered = [](std::string_view name) {
    const std::size_t last = name.find_last_not_of(")]");
    return last != std::string_view::npos && is_digit(name[last]);
  };
  const bool mostly_numbered = 2 * std::ranges::count_if(names, is_numbered) > std::ssize(names);
  std::vector<ColumnUse> roles;
  std::unordered_set<std::string_view> seen;
  for (const std::string& cell : names) {
    const std::string name = lower_case(cell);
    if (!seen.insert(cell).second || (name.empty() && !roles.empty())) {
      header.fail(fmt::format("column {} has neither a number nor a name of its own: {}",
                              roles.size() + 1, excerpt(cell)));
    }
    const bool is_extra = mostly_numbered && !is_numbered(name);
    if (names_label(name) ||
        (is_extra && (names_keypoint_property(name) || !has_numbers(roles.size())))) {
      roles.push_back(ColumnUse::other);
    } else if (!is_extra) {
      roles.push_back(ColumnUse::value);
    } else if (name == "x" || name == "y") {
      roles.push_back(name == "x" ? ColumnUse::x : ColumnUse::y);
    } else {
      header.fail(fmt::format(
          "the column {} may not belong to the descriptor; remove it, or number it like the others",
          excerpt(cell)));
    }
  }
  if (std::ranges::count(roles, ColumnUse::value) == 0) header.fail("no column holds descriptors");
  return roles;
}

/// From left to right, unless the descriptor's names differ only by a number. They then go by it,
/// so that d0, d1, d10, d2, as a sort by name leaves them, is not another descriptor.
std::vector<std::size_t> reading_order(std::span<const std::string> names,
                                       const std::vector<ColumnUse>& roles) {
  std::vector<std::size_t> order(roles.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::int64_t> numbers(roles.size());
  std::unordered_set<std::string_view> stems;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (roles[column] != ColumnUse::value) continue;
    const std::string_view name = names[column];
    const std::size_t stem_size = name.find_last_not_of("0123456789") + 1;
    stems.insert(name.substr(0, stem_size));
    numbers[column] = parse_count(name.substr(stem_size)).value_or(0);
  }
  if (stems.size() == 1) {
    std::ranges::stable_sort(order, {}, [&](std::size_t column) { return numbers[column]; });
  }
  return order;
}

/// Whether the cells are 0, 1, 2 and so on, as pandas names columns.
bool counts_from_zero(std::span<const std::string> cells) {
  for (std::size_t index = 0; index < cells.size(); ++index) {
    if (cells[index] != std::to_string(index)) return false;
  }
  return !cells.empty();
}

/// `rows` starts with the row in question.
bool is_header(std::span<const SampleRow> rows) {
  const std::span cells = std::span(rows[0].cells).first(rows[0].filled_size);
  const auto is_missing = [](const std::string& cell) {
    return is_one_of(lower_case(cell), {"na", "n/a", "#n/a", "null", "none"});
  };
  if (std::ranges::any_of(cells, is_missing)) return false;
  if (std::ranges::none_of(cells, is_number)) return true;
  const auto numbers = cells.subspan(std::ranges::find_if(cells, is_number) - cells.begin());
  if (!counts_from_zero(numbers) || cells.size() < 2) return false;
  if (numbers.size() < cells.size()) return true;

  // No real descriptor counts up for this long, but a made-up one does, on into the next row.
  constexpr std::size_t beyond_chance = 16;
  if (cells.size() >= beyond_chance && rows.size() > 1 &&
      rows[1].cells[0] != std::to_string(cells.size())) {
    return true;
  }
  rows[0].line.fail(
      "this line could number the columns or be a descriptor; remove it if it is a header, or "
      "else write its 0 as 0.0");
}

Columns find_columns(const Table& table) {
  // A spreadsheet pads every row to its widest.
  const std::size_t width = std::min(
      table.width, std::ranges::max(table.sample, {}, &SampleRow::filled_size).filled_size);
  const auto lacks_corner = [&](const SampleRow& row) {  // As R writes a header.
    return width > 2 && row.cells.size() + 1 == width && std::ranges::all_of(row.cells, is_text) &&
           is_digit(row.cells.back().back());
  };
  const auto is_title = [&](const SampleRow& row) {
    const std::size_t numbers = std::ranges::count_if(row.cells, is_number);
    return row.filled_size != width && is_text(row.cells[0]) && 2 * numbers < width &&
           !lacks_corner(row);
  };
  const std::span rows(std::ranges::find_if_not(table.sample, is_title), table.sample.end());
  if (rows.empty()) table.start.file().fail("the file holds no descriptors");
  if (!is_header(rows)) {
    const bool has_titles = rows.size() < table.sample.size();
    const std::vector roles(width, ColumnUse::value);
    return {has_titles ? rows[0].before : table.start, roles, false, reading_order({}, roles)};
  }
  std::vector<std::string> names = rows[0].cells;
  names.resize(rows[0].filled_size);
  if (lacks_corner(rows[0])) names.emplace(names.begin());
  const std::vector<ColumnUse> roles = roles_of(names, rows);
  return {rows[0].line, roles, true, reading_order(names, roles)};
}

/// Moves to the next row of a table. Fails rather than pass over a line that may stand for a row,
/// since every later row would then get another's index.
bool next_row(Lines& lines, Fields& fields, std::size_t width) {
  std::optional<Lines> empty_row;
  while (lines.next()) {
    const bool is_split = fields.split(lines.text());
    if (is_comment(trim(lines.text()))) {
      const std::size_t numbers = std::count_if(fields.begin(), fields.end(), is_number);
      if (is_split && fields.filled_size() == width && width > 1 && numbers + 1 == width) {
        lines.fail("this comment is shaped like a row; mend it or remove it");
      }
      continue;
    }
    if (!is_split) lines.fail(bad_quotes);
    if (fields.filled_size() == 0) {
      if (fields.size() > 1 && !empty_row) empty_row = lines;
      continue;
    }
    if (empty_row) empty_row->fail("this row has no values; fill it in or remove it");
    if (fields.size() < width || fields.filled_size() > width) {
      lines.fail(fmt::format("expected {} fields, but found {}", width, fields.filled_size()));
    }
    return true;
  }
  return false;
}

DescriptorFile read_table_rows(const Table& table) {
  auto [lines, roles, named, order] = find_columns(table);
  const bool has_positions =
      std::ranges::count(roles, ColumnUse::x) == 1 && std::ranges::count(roles, ColumnUse::y) == 1;
  DescriptorFile result{.format = "csv"};
  Values values(table.separator, std::ranges::count(roles, ColumnUse::value));
  std::array<bool, 2> counts_from{true, true};  // Whether the first column does, from 0 or 1.
  for (Fields fields(table.separator); next_row(lines, fields, roles.size()); values.end_row()) {
    Keypoint keypoint;
    for (const std::size_t column : order) {
      switch (roles[column]) {
        case ColumnUse::value: values.add(fields[column], lines); break;
        case ColumnUse::x:
          keypoint.x = static_cast<float>(values.parse(fields[column], lines));
          break;
        case ColumnUse::y:
          keypoint.y = static_cast<float>(values.parse(fields[column], lines));
          break;
        case ColumnUse::other: break;
      }
    }
    if (has_positions) result.keypoints.push_back(keypoint);
    for (const int first : {0, 1}) {
      counts_from[first] = counts_from[first] && parse_count(fields[0]) == values.rows() + first;
    }
  }
  if (!named && roles.size() > 1 && values.rows() > 2 && (counts_from[0] || counts_from[1])) {
    lines.file().fail(
        "the first column could number the rows or belong to the descriptors; add a header, which "
        "starts with \"id\" if it numbers them");
  }
  result.descriptors = values.take(lines.file());
  return result;
}

}  // namespace

DescriptorFile read_descriptor_text(const InputFile& file, const Monitor& monitor) {
  if (const std::optional<FeatureCounts> counts = find_feature_counts(Lines(file, monitor))) {
    return read_features(*counts);
  }
  return read_table_rows(sample_table(file, monitor));
}

}  // namespace runnel::detail::io
