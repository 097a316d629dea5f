// Columns of an edge list that say which way each link runs, or give the way back its own numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/bytes/fields.hpp"
#include "io/tables/column_names.hpp"

namespace runnel::detail::io {

struct Ways {
  bool forward = true;
  bool backward = false;
};

class LinkDirections {
 public:
  /// Fails if more than one column could say it.
  LinkDirections(const Heading& heading, const ReadOptions& options);

  /// The columns, of which none of this class's own is taken for an end or a weight. A weight or a
  /// kept column is the forward one of its twins, whichever of the two the options name.
  [[nodiscard]] EdgeColumns choose_columns();

  /// The column that speaks for the links' directions, if any does.
  [[nodiscard]] std::optional<std::size_t> column() const;
  /// The column with this one's numbers for the way back, which may be itself.
  [[nodiscard]] std::size_t twin_of(std::size_t column) const { return twins_[column]; }

  [[nodiscard]] bool looks_at_rows() const { return stated_ || paired_ || doubted_; }
  [[nodiscard]] Ways ways_of(const Fields& row, const Lines& line);

  /// Takes the places of the two-way rows, and drops those whose way back needs no adding. Fails if
  /// the rows have left the meaning of a column in doubt.
  void finish(std::span<const Edge> edges, std::vector<std::size_t>& two_way) const;

 private:
  /// A convention, by what a true value means in it.
  enum class Convention : std::uint8_t { none, directed, direction, one_way, two_way, gephi };

  [[nodiscard]] Convention convention_of(std::size_t column) const;
  [[nodiscard]] bool is_signed_cost(std::size_t column) const;
  [[nodiscard]] std::string forward_name(const std::string& asked) const;
  [[nodiscard]] Ways stated_ways(std::string_view cell, const Lines& line) const;
  void find_stating_column();

  const Heading& heading_;
  const ReadOptions& options_;
  std::vector<std::string> names_;  ///< In lower case.
  std::vector<std::size_t> twins_;
  std::vector<std::size_t> reserved_;

  std::optional<std::size_t> stated_;
  Convention convention_ = Convention::direction;
  std::optional<std::size_t> paired_;  ///< The column whose cells and twins show the arcs.
  std::optional<std::size_t> doubted_;
  bool doubt_matters_ = false;
};

}  // namespace runnel::detail::io
