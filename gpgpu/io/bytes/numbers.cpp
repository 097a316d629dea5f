#include "io/bytes/numbers.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

namespace runnel::detail::io {
namespace {

/// Below this, a double holds every whole number.
constexpr double exact_limit = 0x1p53;

/// As spreadsheets write it in some languages.
constexpr std::string_view minus_sign = "\u2212";

/// The digits before any exponent, less the zeros at either end.
std::string significant_digits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char letter) { return !is_digit(letter); });
  digits.erase(0, digits.find_first_not_of('0'));
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits;
}

/// Whether `text` spells out a whole number other than `value`. With an exponent, as in 1e30, it
/// vouches only for the digits that it has.
bool was_rounded(std::string_view text, double value) {
  const std::string digits = significant_digits(text);
  const std::string whole = fmt::format("{:.0f}", std::abs(value));
  if (digits.size() > whole.size() || digits == significant_digits(whole)) return false;
  return text.find_first_of("eE") == std::string_view::npos ||
         (digits != significant_digits(fmt::format("{:.{}e}", value, digits.size() - 1)) &&
          digits != significant_digits(fmt::format("{}", value)));
}

/// Digits on both sides of a point, so few that one division rounds them correctly.
std::optional<double> parse_short_decimal(std::string_view text) {
  if (text.size() > std::numeric_limits<double>::digits10) return std::nullopt;
  std::size_t point = 0;
  while (point < text.size() && is_digit(text[point])) ++point;
  if (point == text.size() || text[point] != '.') return std::nullopt;
  const std::optional<std::int64_t> whole = parse_count(text.substr(0, point));
  const std::optional<std::int64_t> fraction = parse_count(text.substr(point + 1));
  if (!whole || !fraction) return std::nullopt;
  std::int64_t scale = 1;
  for (std::size_t digit = point + 1; digit < text.size(); ++digit) scale *= 10;
  return static_cast<double>(*whole * scale + *fraction) / static_cast<double>(scale);
}

/// As the comma does in 12,345 and 1,234,567, but not in 0,345 or 12,5.
bool could_group_thousands(std::string_view text, char mark) {
  text.remove_prefix(std::min(text.find_first_of(".,0123456789"), text.size()));
  const std::size_t first = text.find(mark);
  if (first < 1 || first > 3 || text.front() == '0' || (text.size() - first) % 4 != 0) return false;
  for (std::size_t at = first; at < text.size(); ++at) {
    if ((at - first) % 4 == 0 ? text[at] != mark : !is_digit(text[at])) return false;
  }
  return true;
}

/// The part of a number before its decimal mark.
std::string_view before(std::string_view text, char mark) {
  return text.substr(0, text.find(mark));
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with(minus_sign)) {
    return parse_number(std::string("-").append(text.substr(minus_sign.size())));
  }
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const fast_float::parse_options options(fast_float::chars_format::general,
                                          text.find(',') == std::string_view::npos ? '.' : ',');
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = fast_float::from_chars_advanced(text.data(), end, value, options);
  if (stop != end || error == std::errc::invalid_argument) return std::nullopt;
  return value;
}

bool is_number(std::string_view text) {
  return parse_number(text).has_value();
}

double WeightParser::parse_any(std::string_view text, const Lines& lines) {
  if (mark_ == '.') {
    if (const std::optional<double> decimal = parse_short_decimal(text)) {
      if (!point_is_decimal_) note_point(text);
      return *decimal;
    }
  }
  text = trim(text);
  const bool is_mark_named = decimal_.value_or(DecimalMark::automatic) != DecimalMark::automatic;
  const std::string ungrouped = is_mark_named ? without_grouping(text, lines) : "";
  if (is_mark_named) text = ungrouped;
  if (text.empty()) lines.fail("the weight is missing", {{"unweighted", ""}});
  const std::optional<double> number = parse_number(text);
  if (!number || std::isnan(*number)) {
    std::vector<Remedy> remedies;
    if (decimal_ && could_group_thousands(before(text, '.'), ','))
      remedies = {{"decimal", "point"}};
    if (decimal_ && could_group_thousands(before(text, ','), '.'))
      remedies = {{"decimal", "comma"}};
    lines.fail(fmt::format("the {} {} is not a number", noun_, excerpt(text)), remedies);
  }
  if (std::isinf(*number)) {
    if (text.find_first_of("iI") == std::string_view::npos) {
      lines.fail(fmt::format("the {} {} is beyond the range of float64", noun_, excerpt(text)));
    }
    if (*number < 0) lines.fail("a weight cannot be minus infinity");
  } else if (std::abs(*number) >= exact_limit && was_rounded(text, *number)) {
    lines.fail(fmt::format("the {} {} is too large to hold exactly", noun_, excerpt(text)));
  }
  if (!is_mark_named) note_decimal_mark(text, lines);
  return *number;
}

std::string WeightParser::without_grouping(std::string_view text, const Lines& lines) const {
  const char mark = decimal_ == DecimalMark::point ? '.' : ',';
  const char grouping = mark == '.' ? ',' : '.';
  const std::string_view whole = before(text, mark);
  const std::size_t last = text.rfind(grouping);
  if (last != std::string_view::npos &&
      (last > whole.size() || !could_group_thousands(whole, grouping))) {
    lines.fail(fmt::format("the {} in the {} {} neither groups thousands nor is the decimal mark",
                           mark == '.' ? "comma" : "point", noun_, excerpt(text)));
  }
  std::string digits(text);
  std::erase(digits, grouping);
  return digits;
}

void WeightParser::note_point(std::string_view text) {
  point_is_decimal_ = point_is_decimal_ || !could_group_thousands(text, '.');
  has_last_zero_ = has_last_zero_ || text.ends_with('0');
}

void WeightParser::note_decimal_mark(std::string_view text, const Lines& lines) {
  for (const char letter : text) {
    if (letter != '.' && letter != ',') continue;
    if (mark_ == 0) {
      mark_ = letter;
      first_mark_line_ = lines.number();
      first_marked_ = text;
    } else if (letter != mark_) {
      lines.fail(fmt::format("the {}s mix decimal points and commas: {} here, {} on line {}", noun_,
                             excerpt(text), excerpt(first_marked_), first_mark_line_),
                 decimal_remedies());
    }
    if (letter == ',' && !could_group_thousands(text, ',')) comma_is_decimal_ = true;
    if (letter == '.') note_point(text);
    return;
  }
}

std::vector<Remedy> WeightParser::decimal_remedies() const {
  if (!decimal_) return {};
  return {{"decimal", "point"}, {"decimal", "comma"}};
}

void WeightParser::finish(const InputFile& file) const {
  // Semicolons go with decimal commas. Elsewhere, whoever writes 1.250 for a fraction would also
  // write 800.000, and whoever groups thousands would not write 1500.
  const bool doubts_point = !point_is_decimal_ && largest_count_ < 1000 &&
                            (has_semicolons_ || (has_last_zero_ && largest_count_ > 0));
  if (mark_ == 0 || (mark_ == ',' ? comma_is_decimal_ : !doubts_point)) return;
  file.fail_at(first_mark_line_,
               fmt::format("the {} in {} could mark decimals or thousands{}",
                           mark_ == ',' ? "comma" : "point", excerpt(first_marked_),
                           decimal_ ? "; say which is the decimal mark"
                                    : "; write numbers with decimal points and no grouping"),
               decimal_remedies());
}

void append_number(std::string& text, double value, bool is_float64) {
  std::array<char, 32> digits{};
  char* const first = digits.data();
  char* const last = first + digits.size();
  const auto whole = static_cast<std::int64_t>(std::abs(value) < exact_limit ? value : 0);
  const char* end = nullptr;
  if (static_cast<double>(whole) == value) {
    end = std::to_chars(first, last, whole).ptr;
  } else if (is_float64) {
    end = std::to_chars(first, last, value).ptr;
  } else {
    end = std::to_chars(first, last, static_cast<float>(value)).ptr;
  }
  text.append(first, end - first);
}

}  // namespace runnel::detail::io
