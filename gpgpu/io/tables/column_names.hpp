// The top of a table of edges: what its first rows hold, and what the usual names in its header
// stand for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes/numbers.hpp"
#include "io/tables/formula.hpp"
#include "io/tables/table.hpp"
#include "runnel/io.hpp"

namespace runnel::detail::io {

struct Heading {
  Lines line;                          ///< The header, or else the first row.
  std::vector<std::string> names;      ///< Empty without a header.
  std::vector<std::string> first_row;  ///< The first cell of each column that is not empty.
  std::size_t width = 0;
  std::span<const SampleRow> rows;  ///< The first rows, where the format leaves its columns open.

  /// Its name in the header, or else its number from 1.
  [[nodiscard]] std::string name_of(std::size_t column) const;
  /// The column of that name, in any case if no name is exactly so, or else of that number from 1.
  [[nodiscard]] std::size_t find(const std::string& typed,
                                 const std::vector<Remedy>& remedies) const;

  /// Those in `rows` that are not empty.
  [[nodiscard]] std::vector<std::string_view> cells_in(std::size_t column) const;
  [[nodiscard]] bool is_numeric(std::size_t column) const;
  /// Whether each row's number is one more than the last.
  [[nodiscard]] bool counts_up(std::size_t column) const;
  [[nodiscard]] bool repeats_a_value(std::size_t column) const;
  [[nodiscard]] bool share_a_value(std::size_t column, std::size_t other) const;

  /// Fails at `line`, and lists the columns.
  [[noreturn]] void fail(std::string_view cause, std::vector<Remedy> remedies) const;
  [[noreturn]] void fail_as_header_or_edge(std::string_view cause) const {
    line.fail(cause, {{"first-line", "header"}, {"first-line", "edge"}});
  }
};

/// Whether the cells name both a source and a target.
[[nodiscard]] bool names_both_ends(const std::vector<std::string>& cells);
/// Whether they are names that no edge would have for its cells.
[[nodiscard]] bool has_usual_names(const std::vector<std::string>& cells);
/// Whether they only count the columns, as pandas' 0, 1, 2 and R's V1, V2, V3 do. An empty one may
/// come first.
[[nodiscard]] bool are_default_names(std::span<const std::string> cells);
[[nodiscard]] bool names_end(std::string_view cell);
[[nodiscard]] bool names_weight(std::string_view cell);
/// Whether a word, given in lower case, is one of those that make up the name.
[[nodiscard]] bool has_word(std::string_view name, std::string_view word);

/// Positions from 0.
struct EdgeColumns {
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight;
  /// What would be the weight, where weights are ignored. Its `inf` still means no edge.
  std::optional<std::size_t> ignored_weight;
  /// Where the weight is a formula: that as it was written, and the column of each of its names.
  /// `weight` is then the first of those.
  std::optional<Formula> formula;
  std::string formula_text;
  std::vector<std::size_t> terms;
  /// First those that ReadOptions::kept_columns names, and then any that might hold numbers.
  std::vector<std::size_t> kept;
  std::size_t named = 0;

  template <typename Row>
  [[nodiscard]] double weight_in(const Row& row, WeightParser& weights, const Lines& lines) const {
    if (formula) {
      return formula->evaluate(
          [&](std::size_t term) { return weights.parse(row[terms[term]], lines); });
    }
    if (weight) return weights.parse(row[*weight], lines);
    return ignored_weight && spells_infinity(row[*ignored_weight]) ? infinity : 1;
  }

  [[nodiscard]] ReadRecord record(GraphFormat format, const Heading& heading) const;
};

/// Fails, listing the columns, unless the options and the names leave only one choice. The
/// `reserved` columns have another use, and `rename` gives the header's word for a name in a
/// formula.
[[nodiscard]] EdgeColumns choose_columns(
    const Heading& heading, const ReadOptions& options, std::span<const std::size_t> reserved = {},
    const std::function<std::string(const std::string&)>& rename = std::identity());

// All that comes before the rows of an edge list: titles, comments, counts and a header.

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
