#include "io/tables/link_directions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "io/bytes/text.hpp"

namespace runnel::detail::io {
namespace {

/// 1, 0 or -1, in any spelling of a number.
std::optional<int> sign_spelt_by(std::string_view cell) {
  const double number = parse_number(cell).value_or(2);
  return number == 1 || number == 0 || number == -1 ? std::optional(static_cast<int>(number))
                                                    : std::nullopt;
}

/// The names that the way back of a column may have: pgRouting's, AequilibraE's and TransCAD's.
std::vector<std::string> twin_names(const std::string& name) {
  std::vector<std::string> names{"reverse_" + name, "reverse" + name};
  if (name == "cost") names.emplace_back("rcost");
  if (name.ends_with("_ab")) names.push_back(name.substr(0, name.size() - 2) + "ba");
  if (name.starts_with("ab_")) names.push_back("ba" + name.substr(2));
  return names;
}

}  // namespace

LinkDirections::LinkDirections(const Heading& heading, const ReadOptions& options)
    : heading_(heading), options_(options), twins_(heading.width) {
  std::iota(twins_.begin(), twins_.end(), 0);
  std::map<std::string, std::size_t> columns;
  for (const std::string& name : heading.names) {
    std::ranges::replace(names_.emplace_back(lower_case(name)), ' ', '_');
    columns.emplace(names_.back(), names_.size() - 1);
  }
  if (options.direction_column == "none") return;
  for (std::size_t column = 0; column < names_.size(); ++column) {
    for (const std::string& name : twin_names(names_[column])) {
      if (!columns.contains(name)) continue;
      twins_[column] = columns.at(name);
      reserved_.push_back(twins_[column]);
    }
  }
  find_stating_column();
}

LinkDirections::Convention LinkDirections::convention_of(std::size_t column) const {
  using enum Convention;
  std::string name = names_.empty() ? "" : names_[column];
  if (name.starts_with("is_")) name.erase(0, 3);
  std::erase_if(name, [](char letter) { return letter == '_' || letter == '-'; });
  if (name == "directed") return directed;
  if (name == "oneway") return one_way;
  if (is_one_of(name, {"twoway", "bidirectional", "undirected"})) return two_way;
  if (!is_one_of(name, {"type", "direction", "dir"})) return none;
  // These names are also those of plain data, which the values show.
  const std::vector<std::string_view> cells = heading_.cells_in(column);
  const auto states_it = [&](std::string_view cell) {
    return name == "type" ? is_one_of(lower_case(cell), {"directed", "undirected"})
                          : is_number(cell) || may_be_missing(cell);
  };
  if (!cells.empty() && std::ranges::none_of(cells, states_it)) return none;
  return name == "type" ? gephi : direction;
}

void LinkDirections::find_stating_column() {
  const std::vector<Remedy> remedies{{"direction-column", "COLUMN"}, {"direction-column", "none"}};
  std::vector<std::size_t> stating;
  if (!options_.direction_column.empty()) {
    const std::size_t asked = heading_.find(options_.direction_column, remedies);
    if (std::ranges::count(reserved_, asked) == 0) stating.push_back(asked);
  } else {
    const bool is_aequilibrae =
        std::ranges::count(names_, "a_node") + std::ranges::count(names_, "b_node") == 2;
    for (std::size_t column = 0; column < names_.size(); ++column) {
      const Convention convention = convention_of(column);
      if (convention == Convention::direction && !is_aequilibrae) {
        doubted_ = column;
      } else if (convention != Convention::none) {
        stating.push_back(column);
      }
    }
  }
  std::ranges::copy(stating, std::back_inserter(reserved_));

  // pgRouting goes by the signs of its costs alone, whatever else a table says.
  for (std::size_t column = 0; column < names_.size() && !paired_; ++column) {
    if (is_signed_cost(column) && names_weight(names_[column])) paired_ = column;
  }
  if (paired_ && options_.direction_column.empty()) stating.clear();
  if (stating.size() > 1)
    heading_.fail("more than one column could say which way a link runs", remedies);
  if (!stating.empty()) stated_ = stating.front();
  if (stated_ && convention_of(*stated_) != Convention::none) convention_ = convention_of(*stated_);
  if (stated_ || paired_ || options_.direction == Direction::undirected) doubted_.reset();
}

bool LinkDirections::is_signed_cost(std::size_t column) const {
  return twins_[column] != column &&
         (names_[twins_[column]].starts_with("reverse") || names_[column] == "cost");
}

std::string LinkDirections::forward_name(const std::string& asked) const {
  const std::string name = lower_case(asked);
  const bool is_column = std::ranges::count(names_, name) > 0;
  for (std::size_t column = 0; column < names_.size(); ++column) {
    const std::size_t twin = twins_[column];
    const bool is_stem = !is_column && is_one_of(names_[column], {name + "_ab", "ab_" + name});
    if (twin != column && (is_stem || names_[twin] == name || asked == std::to_string(twin + 1))) {
      return heading_.names[column];
    }
  }
  return asked;
}

EdgeColumns LinkDirections::choose_columns() {
  ReadOptions asked = options_;
  asked.weight_column = forward_name(asked.weight_column);
  for (std::string& name : asked.kept_columns) name = forward_name(name);
  EdgeColumns columns = io::choose_columns(
      heading_, asked, reserved_, [&](const std::string& name) { return forward_name(name); });

  // The weight's own twins speak first, and any others where nothing else does.
  const std::optional<std::size_t> weight =
      columns.weight ? columns.weight : columns.ignored_weight;
  if (weight && twins_[*weight] != *weight && (is_signed_cost(*weight) || !paired_))
    paired_ = weight;
  for (std::size_t column = 0; column < names_.size() && !paired_; ++column) {
    if (twins_[column] != column && names_weight(names_[column])) paired_ = column;
  }
  if (paired_ && stated_ && !is_signed_cost(*paired_)) paired_.reset();
  // Other signed costs would close other links.
  const auto closes_others = [&](std::size_t column) {
    return is_signed_cost(column) && column != paired_;
  };
  columns.kept.erase(
      std::remove_if(columns.kept.begin() + columns.named, columns.kept.end(), closes_others),
      columns.kept.end());
  return columns;
}

std::optional<std::size_t> LinkDirections::column() const {
  return stated_ || !paired_ ? stated_ : twins_[*paired_];
}

Ways LinkDirections::stated_ways(std::string_view cell, const Lines& line) const {
  using enum Convention;
  const std::string word = lower_case(cell);
  if (word == "directed" || word == "undirected") return Ways{true, word == "undirected"};
  std::optional<int> sign = sign_spelt_by(cell);
  if (is_one_of(word, {"true", "t", "yes", "y"})) sign = 1;
  if (is_one_of(word, {"false", "f", "no", "n"})) sign = 0;

  const bool takes_reverse = convention_ == direction || convention_ == one_way;
  if (!sign || convention_ == gephi || (sign == -1 && !takes_reverse)) {
    const char* const values = takes_reverse ? "true, false, 1, 0 or -1" : "true, false, 1 or 0";
    line.fail(fmt::format("the {} {} is not {}",
                          names_.empty() ? "direction" : abridge(names_[stated_.value()]),
                          excerpt(cell), convention_ == gephi ? "Directed or Undirected" : values),
              {{"direction-column", "none"}});
  }
  return convention_ == two_way ? Ways{true, sign == 1} : Ways{sign != -1, sign != 1};
}

Ways LinkDirections::ways_of(const Fields& row, const Lines& line) {
  if (doubted_ && !row[*doubted_].empty() && !may_be_missing(row[*doubted_])) {
    // Any other value shows it to be a bearing or the like, and a column of ones changes nothing.
    const std::optional<int> sign = sign_spelt_by(row[*doubted_]);
    doubt_matters_ = doubt_matters_ || sign != 1;
    if (!sign) doubted_.reset();
  }
  const std::string_view stated = stated_ ? row[*stated_] : "";
  Ways ways = stated.empty() ? Ways{} : stated_ways(stated, line);
  if (!paired_) return ways;

  const std::string_view there = row[*paired_];
  const std::string_view back = row[twins_[*paired_]];
  const auto is_open = [&](std::string_view cost) {
    if (is_text(cost) && !may_be_missing(cost))
      line.fail(fmt::format("the cost {} is not a number", excerpt(cost)));
    return !is_signed_cost(*paired_) || parse_number(cost).value_or(0) >= 0;
  };
  if (stated.empty()) ways = {!there.empty() || back.empty(), !back.empty()};
  return {ways.forward && is_open(there), ways.backward && is_open(back)};
}

void LinkDirections::finish(std::span<const Edge> edges, std::vector<std::size_t>& two_way) const {
  if (doubted_ && doubt_matters_) {
    const std::string name = heading_.name_of(*doubted_);
    heading_.line.fail(
        fmt::format(
            "the column {} could be data, such as a route's direction, or say how each link "
            "runs: 1 for one way, 0 for both and -1 for backward",
            excerpt(name)),
        {{"direction-column", name}, {"direction-column", "none"}});
  }
  if (convention_ != Convention::one_way && convention_ != Convention::two_way) return;
  // OSMnx lists a two-way street once each way, and other tools just once.
  std::vector<std::pair<std::int32_t, std::int32_t>> listed;
  for (const Edge& edge : edges) {
    if (edge.weight < infinity) listed.emplace_back(edge.source, edge.target);
  }
  std::ranges::sort(listed);
  std::erase_if(two_way, [&](std::size_t place) {
    return std::ranges::binary_search(listed, std::pair(edges[place].target, edges[place].source));
  });
}

}  // namespace runnel::detail::io
