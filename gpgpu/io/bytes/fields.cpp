#include "io/bytes/fields.hpp"

#include "io/bytes/lines.hpp"
#include "io/bytes/numbers.hpp"
#include "io/bytes/text.hpp"

namespace runnel::detail::io {
namespace {

/// Apostrophes are looked past, so that guarding can always be undone.
bool needs_guard(std::string_view label) {
  const std::size_t start = label.find_first_not_of("' ");
  if (start == std::string_view::npos) return false;
  label.remove_prefix(start);
  const bool plain_number = label.size() > 1 && label.front() == '-' && is_digit(label[1]) &&
                            label.find(',') == std::string_view::npos && is_number(label);
  return label.find_first_of("=+-@\t\r") == 0 && !plain_number;
}

}  // namespace

bool Fields::split(std::string_view line) {
  fields_.clear();
  unquoted_.clear();
  // Fields point into this string, so it must not move as it grows.
  if (unquoted_.capacity() < line.size()) unquoted_.reserve(line.size());

  const auto skip_padding = [&] {
    while (!line.empty() && is_space(line.front()) &&
           (separator_ == whitespace || line.front() != separator_)) {
      line.remove_prefix(1);
    }
  };
  for (;;) {
    skip_padding();
    if (line.empty() && separator_ == whitespace) return true;
    if (line.starts_with('"')) {
      if (!take_quoted(line)) return false;
      if (separator_ != whitespace) skip_padding();
      if (!line.empty() && !separates(line.front())) return false;
    } else {
      const std::size_t length =
          length_before(line, separator_, separator_ == whitespace ? '\t' : separator_);
      const std::string_view field = trim(line.substr(0, length));
      fields_.emplace_back(field.data(), field.size());
      line.remove_prefix(length);
    }
    if (line.empty()) return true;
    line.remove_prefix(1);
  }
}

bool Fields::take_quoted(std::string_view& rest) {
  const std::size_t start = unquoted_.size();
  for (;;) {
    const std::size_t close = rest.find('"', 1);
    if (close == std::string_view::npos) return false;
    unquoted_ += rest.substr(1, close - 1);
    rest.remove_prefix(close + 1);
    if (!rest.starts_with('"')) break;
    unquoted_ += '"';
  }
  fields_.push_back(std::string_view(unquoted_).substr(start));
  return true;
}

std::size_t Fields::filled_size() const {
  std::size_t count = fields_.size();
  while (count > 0 && fields_[count - 1].empty()) --count;
  return count;
}

std::string csv_field(std::string_view text) {
  const bool plain = !text.empty() && trim(text) == text && text.find_first_of("#%/") != 0 &&
                     text.find_first_of(",;|\"\t\r\n") == std::string_view::npos;
  if (plain) return std::string(text);
  std::string field = "\"";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

std::string label_field(std::string_view label) {
  return csv_field(std::string(needs_guard(label) ? "'" : "").append(label));
}

std::string_view unguard_formula(std::string_view label) {
  return label.starts_with('\'') && needs_guard(label) ? label.substr(1) : label;
}

}  // namespace runnel::detail::io
