// The shape of a text table, worked out from its first lines.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes/fields.hpp"
#include "io/bytes/lines.hpp"
#include "runnel/io.hpp"

namespace runnel::detail::io {

/// Takes a line with no leading spaces.
[[nodiscard]] constexpr bool is_comment(std::string_view line) {
  return line.starts_with('#') || line.starts_with('%') ||
         (line.starts_with('/') && line.starts_with("//"));
}

/// Moves to the next line that is neither empty nor a comment. False if there is none.
inline bool next_statement(Lines& lines) {
  while (lines.next()) {
    if (const std::string_view text = trim(lines.text()); !text.empty() && !is_comment(text))
      return true;
  }
  return false;
}

/// A comment without its mark.
[[nodiscard]] std::string_view comment_text(std::string_view line);

/// A line that is neither empty nor a comment.
struct SampleRow {
  Lines before;  ///< Its next line is this row.
  Lines line;
  std::vector<std::string> cells;
  std::size_t filled_size = 0;  ///< Without any empty cells at the end.
};

struct Table {
  Lines start;  ///< Before the first line of the file.
  char separator = whitespace;
  /// The first rows, any titles and header among them.
  std::vector<SampleRow> sample;
  /// How many cells most of them have.
  std::size_t width = 0;
  char rival_separator = 0;  ///< Another that cuts the rows as well, if there is one.
  DecimalMark decimal = DecimalMark::automatic;

  void require_one_separator() const;
};

/// Fails if the file holds no rows.
[[nodiscard]] Table sample_table(const InputFile& file, const Monitor& monitor,
                                 const ReadOptions& options = {});

}  // namespace runnel::detail::io
