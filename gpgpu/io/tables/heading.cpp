#include "io/tables/heading.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/unicode.hpp"
#include "io/bytes/numbers.hpp"
#include "io/bytes/text.hpp"

namespace runnel::detail::io {

std::string Heading::name_of(std::size_t column) const {
  const bool named = !names.empty() && !names[column].empty() && is_printable(names[column]);
  return named ? names[column] : std::to_string(column + 1);
}

std::size_t Heading::find(const std::string& typed, const std::vector<Remedy>& remedies) const {
  const std::string asked = composed(typed);
  const bool is_exact = std::ranges::count(names, asked) > 0;
  const auto matches = [&](const std::string& name) {
    return is_exact ? name == asked : lower_case(name) == lower_case(asked);
  };
  const auto count = std::ranges::count_if(names, matches);
  if (count == 1) return std::ranges::find_if(names, matches) - names.begin();
  if (count > 1) fail(fmt::format("several columns are {}", excerpt(asked)), remedies);
  const auto number = static_cast<std::size_t>(parse_count(asked).value_or(0));
  if (number < 1 || number > width)
    fail(fmt::format("there is no column {}", excerpt(asked)), remedies);
  return number - 1;
}

std::vector<std::string_view> Heading::cells_in(std::size_t column) const {
  std::vector<std::string_view> cells;
  for (const SampleRow& row : rows) {
    const bool fits = row.cells.size() >= width && row.filled_size <= width;
    if (fits && !row.cells[column].empty()) cells.emplace_back(row.cells[column]);
  }
  return cells;
}

bool Heading::is_numeric(std::size_t column) const {
  const std::vector<std::string_view> cells = cells_in(column);
  return std::ranges::any_of(cells, is_number) && std::ranges::all_of(cells, [](auto cell) {
           return is_number(cell) || may_be_missing(cell);
         });
}

bool Heading::counts_up(std::size_t column) const {
  const std::vector<std::string_view> cells = cells_in(column);
  const auto skips = [](std::string_view cell, std::string_view next) {
    return !parse_count(cell) || parse_count(next) != parse_count(cell).value_or(0) + 1;
  };
  return is_numeric(column) && std::ranges::adjacent_find(cells, skips) == cells.end();
}

bool Heading::repeats_a_value(std::size_t column) const {
  const std::vector<std::string_view> cells = cells_in(column);
  return std::set(cells.begin(), cells.end()).size() < cells.size();
}

bool Heading::share_a_value(std::size_t column, std::size_t other) const {
  const std::vector<std::string_view> cells = cells_in(column);
  return std::ranges::find_first_of(cells, cells_in(other)) != cells.end();
}

void Heading::fail(std::string_view cause, std::vector<Remedy> remedies) const {
  constexpr std::size_t most_listed = 20;
  std::string list;
  for (std::size_t column = 0; column < std::min(width, most_listed); ++column) {
    list += fmt::format("{}{} {}", column == 0 ? "" : ", ", column + 1,
                        excerpt((names.empty() ? first_row : names)[column]));
  }
  line.fail(fmt::format("{}; the columns {} {}{}", cause, names.empty() ? "begin with" : "are",
                        list, width > most_listed ? ", ..." : ""),
            std::move(remedies));
}

}  // namespace runnel::detail::io
