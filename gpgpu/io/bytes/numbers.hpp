// Numbers in text, read and written.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "io/bytes/lines.hpp"
#include "io/bytes/text.hpp"
#include "runnel/io.hpp"

namespace runnel::detail::io {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr std::int64_t most_vertices = std::numeric_limits<std::int32_t>::max();

/// A number of digits alone, few enough that a double holds it exactly.
[[nodiscard, gnu::always_inline]] constexpr std::optional<std::int64_t> parse_count(
    std::string_view text) {
  if (text.empty() || text.size() > std::numeric_limits<double>::digits10) return std::nullopt;
  std::int64_t count = 0;
  for (const char letter : text) {
    if (!is_digit(letter)) return std::nullopt;
    count = count * 10 + (letter - '0');
  }
  return count;
}

/// With either decimal mark.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

/// Whether it is written as a number, with either decimal mark. `inf` and `nan` are.
[[nodiscard]] bool is_number(std::string_view text);

/// Whether it is +infinity, in letters.
[[nodiscard]] inline bool spells_infinity(std::string_view text) {
  return !text.empty() && !is_digit(text.back()) && parse_number(trim(text)) == infinity;
}

/// Whether it is neither empty nor a number.
[[nodiscard]] inline bool is_text(std::string_view cell) {
  return !cell.empty() && !is_number(cell);
}

/// Whether it is how R, pandas, a database or a spreadsheet writes a missing value.
[[nodiscard]] inline bool may_be_missing(std::string_view cell) {
  return cell.size() <= 4 && cell.find_first_of("Nn\\#<") == 0 &&
         is_one_of(cell, {"NA", "N/A", "n/a", "NULL", "null", "Null", "NaN", "nan", "None", "\\N",
                          "#N/A", "<NA>"});
}

/// Reads the weights of one file, and sees that they agree on a decimal mark.
class WeightParser {
 public:
  /// Between semicolons, a comma is known to be a decimal mark. Errors call a number `noun`.
  explicit WeightParser(char separator, std::string_view noun = "weight")
      : noun_(noun), comma_is_decimal_(separator == ';') {}
  /// For a table that a spreadsheet may have written, in which a point too can group thousands.
  WeightParser(char separator, DecimalMark decimal, std::string_view noun = "weight")
      : noun_(noun),
        comma_is_decimal_(separator == ';'),
        point_is_decimal_(separator == ','),
        has_semicolons_(separator == ';'),
        decimal_(decimal) {}

  /// Fails at the current line unless the text is +infinity or a number, and for a whole number
  /// that a double would round.
  [[nodiscard]] double parse(std::string_view text, const Lines& lines) {
    if (const std::optional<std::int64_t> count = parse_count(text)) {
      largest_count_ = std::max(largest_count_, *count);
      return static_cast<double>(*count);
    }
    return parse_any(text, lines);
  }

  /// The same, but NaN for a cell that is empty, or says that it is.
  [[nodiscard]] double parse_or_nan(std::string_view text, const Lines& lines) {
    return text.empty() || may_be_missing(text) ? std::numeric_limits<double>::quiet_NaN()
                                                : parse(text, lines);
  }

  /// Fails if every mark that was read could as well have grouped thousands.
  void finish(const InputFile& file) const;

 private:
  double parse_any(std::string_view text, const Lines& lines);
  [[nodiscard]] std::string without_grouping(std::string_view text, const Lines& lines) const;
  [[nodiscard]] std::vector<Remedy> decimal_remedies() const;
  void note_point(std::string_view text);
  void note_decimal_mark(std::string_view text, const Lines& lines);

  std::string_view noun_;
  bool comma_is_decimal_;
  bool point_is_decimal_ = true;
  bool has_last_zero_ = false;  ///< After a point.
  bool has_semicolons_ = false;
  std::optional<DecimalMark> decimal_;  ///< Empty where the format has no such option.
  std::int64_t largest_count_ = 0;
  char mark_ = 0;
  std::int64_t first_mark_line_ = 0;
  std::string first_marked_;
};

/// Appends a whole number in plain digits, +infinity as `inf`, and any other number in the fewest
/// digits that read back as the same float64, or float32.
void append_number(std::string& text, double value, bool is_float64 = true);

}  // namespace runnel::detail::io
