// The top of a table of edges: the names of its columns, and what its first rows hold.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/table.hpp"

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

}  // namespace runnel::detail::io
