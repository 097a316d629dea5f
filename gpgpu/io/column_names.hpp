// What the usual names in an edge list's header stand for.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/lines.hpp"
#include "runnel/io.hpp"

namespace runnel::detail::io {

/// Whether the cells name both a source and a target.
[[nodiscard]] bool names_both_ends(const std::vector<std::string>& cells);
[[nodiscard]] bool names_weight(std::string_view cell);

/// Positions from 0.
struct EdgeColumns {
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight;
  std::optional<std::size_t> direction;  ///< Gephi's "Type".
};

/// The top of an edge list.
struct Heading {
  Lines line;                      ///< The header, or else the first row.
  std::vector<std::string> names;  ///< Empty without a header.
  std::vector<std::string> first_row;
  std::size_t width = 0;

  /// Its name in the header, or else its number from 1.
  [[nodiscard]] std::string name_of(std::size_t column) const;
};

/// Fails, listing the columns, unless the options and the names leave only one choice.
[[nodiscard]] EdgeColumns choose_columns(const Heading& heading, const ReadOptions& options);

}  // namespace runnel::detail::io
