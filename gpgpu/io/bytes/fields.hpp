// The fields of a line of text, read and written.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace runnel::detail::io {

/// As a separator, this stands for any run of spaces and tabs.
inline constexpr char whitespace = ' ';

/// Splits one line after another, reusing its storage. Fields are trimmed, and double quotes work
/// as in CSV, within one line.
class Fields {
 public:
  explicit Fields(char separator = whitespace) : separator_(separator) {}

  /// False if a quote is left open or has text after it. The fields last until the next call.
  bool split(std::string_view line);

  [[nodiscard]] std::size_t size() const { return fields_.size(); }
  /// The size without any empty fields at the end.
  [[nodiscard]] std::size_t filled_size() const;
  [[nodiscard]] std::string_view operator[](std::size_t index) const { return fields_[index]; }
  [[nodiscard]] bool is_quoted(std::size_t index) const {
    const std::less_equal<> in_order;
    const char* const field = fields_[index].data();
    return in_order(unquoted_.data(), field) &&
           in_order(field, unquoted_.data() + unquoted_.size());
  }
  [[nodiscard]] auto begin() const { return fields_.begin(); }
  [[nodiscard]] auto end() const { return fields_.end(); }

 private:
  [[nodiscard]] bool separates(char letter) const {
    return letter == separator_ || (letter == '\t' && separator_ == whitespace);
  }
  bool take_quoted(std::string_view& rest);

  char separator_;
  std::vector<std::string_view> fields_;
  std::string unquoted_;
};

inline constexpr std::string_view bad_quotes = "a quote is not closed at the end of its field";

/// The text as one CSV field, in quotes if a reader could take it for anything else.
[[nodiscard]] std::string csv_field(std::string_view text);

/// A label as a field, with an apostrophe before one that a spreadsheet would run as a formula.
[[nodiscard]] std::string label_field(std::string_view label);
/// Takes that apostrophe off again.
[[nodiscard]] std::string_view unguard_formula(std::string_view label);

}  // namespace runnel::detail::io
