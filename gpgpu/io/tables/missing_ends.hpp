// NA, a dash and their like stand for a missing end among numbers or quoted labels. Among bare
// names, NA is Namibia. Which it is can be known only once the whole column has been seen.
#pragma once

#include <fmt/core.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "io/bytes/lines.hpp"
#include "io/bytes/numbers.hpp"

namespace runnel::detail::io {

class MissingEnds {
 public:
  /// `end` is 0 for a source and 1 for a target.
  void note(int end, std::string_view label, bool is_quoted, const Lines& line) {
    Column& column = columns_[end];
    if (is_digit(label.front()) || (label.front() == '-' && is_digit(label.back()))) {
      column.has_numbers = true;
    } else if (!may_be_missing(label) &&
               label.find_first_not_of(".-?<=>") != std::string_view::npos) {
      (is_quoted ? column.has_quoted_names : column.has_bare_names) = true;
    } else if (!is_quoted && is_one_of(label, {"\\N", "#N/A", "<NA>"})) {
      fail(line);  // No one's name.
    } else if (std::optional<Lines>& first = is_quoted ? column.quoted_na : column.bare_na;
               !first) {
      first = line;
    }
  }

  void finish() const {
    for (const int end : {0, 1}) {
      const Column& own = columns_[end];
      const bool has_others = own.has_numbers || own.has_quoted_names || own.has_bare_names;
      const Column& others = has_others ? own : columns_[1 - end];
      if (others.has_bare_names) continue;
      if (own.bare_na) fail(*own.bare_na);
      if (own.quoted_na && !others.has_quoted_names) fail(*own.quoted_na);
    }
  }

 private:
  struct Column {
    bool has_numbers = false;
    bool has_quoted_names = false;
    bool has_bare_names = false;
    std::optional<Lines> quoted_na;
    std::optional<Lines> bare_na;
  };

  [[noreturn]] static void fail(const Lines& line) {
    line.fail(
        fmt::format("an end of the edge {} seems to be missing; remove such rows, unless that "
                    "is truly a vertex's name",
                    excerpt(line.text())),
        {{"labels", "text"}});
  }

  std::array<Column, 2> columns_;
};

}  // namespace runnel::detail::io
