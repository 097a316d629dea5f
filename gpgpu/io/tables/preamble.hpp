// All that comes before the rows of an edge list: titles, comments, counts and a header.
#pragma once

#include <cstdint>
#include <optional>

#include "io/tables/column_names.hpp"
#include "io/tables/table.hpp"
#include "runnel/io.hpp"

namespace runnel::detail::io {

/// A line "n m" or "n m p". Only the rows that follow can tell whether it holds counts.
struct CountsLine {
  Lines line;
  std::int64_t vertices = 0;
  std::int64_t edges = 0;
  bool could_be_edge = false;  ///< If so, it is also the first row of the body.
};

struct Preamble {
  Heading heading;
  Lines body;  ///< Its next line starts the rows.
  std::optional<CountsLine> counts;
  /// SNAP's or KONECT's count of edges, in a comment. More rows than that may follow.
  std::optional<CountsLine> commented_counts;
  Direction direction = Direction::automatic;  ///< What the comments say.
  std::int64_t skipped_lines = 0;
};

/// Fails rather than pass over a line that may be a damaged row. The table must outlive the result.
[[nodiscard]] Preamble read_preamble(const Table& table, FirstLine first_line);

}  // namespace runnel::detail::io
