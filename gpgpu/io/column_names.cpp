#include "io/column_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "core/unicode.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"

namespace runnel::detail::io {
namespace {

using Words = std::vector<std::string>;
using Column = std::optional<std::size_t>;

/// "FromNodeId", "from_node_id" and "FROM NODE ID" give the same words; "node1" gives two.
Words words_of(std::string_view name) {
  const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  const auto in_word = [&](char letter) {
    return is_digit(letter) || is_upper(letter) || static_cast<unsigned char>(letter) > '~' ||
           (letter >= 'a' && letter <= 'z');
  };
  Words words;
  char previous = ' ';
  for (const char letter : name) {
    if (in_word(letter)) {
      const bool starts = !in_word(previous) || is_digit(letter) != is_digit(previous) ||
                          (is_upper(letter) && !is_upper(previous));
      if (starts) words.emplace_back();
      words.back() += lower_case({&letter, 1});
    }
    previous = letter;
  }
  return words;
}

bool has_any(const Words& words, std::initializer_list<std::string_view> wanted) {
  return std::ranges::any_of(words, [&](const auto& word) { return is_one_of(word, wanted); });
}

/// The words run together, less those that only say that this is a vertex: "fromnodeid" is "from".
std::string core_of(const Words& words) {
  std::string core;
  for (const std::string& word : words) core += word;
  for (const std::string_view filler : {"id", "node", "vertex", "station"}) {
    if (core.ends_with(filler)) core.resize(core.size() - filler.size());
    if (core.starts_with(filler)) core.erase(0, filler.size());
  }
  return core;
}

enum class Role : std::uint8_t { none, source, target, weight };

struct Meaning {
  Role role = Role::none;
  bool plain = false;  ///< The name says nothing else, so it beats "start_name" or "link_time".
};

Role end_named_by(const Words& words) {
  const bool source =
      has_any(words, {"source", "src", "from", "origin", "orig", "start", "tail", "init"});
  const bool target =
      has_any(words, {"target", "tgt", "to", "destination", "dest", "dst", "end", "head", "term"});
  if (source == target) return Role::none;
  return source ? Role::source : Role::target;
}

Meaning meaning_of(std::string_view name) {
  const Words words = words_of(name);
  const std::string core = core_of(words);
  // A lone "a" or "1" is more likely a vertex than the name of a column.
  const bool qualified = core.size() < name.size();
  if (core == "u" || (qualified && is_one_of(core, {"1", "a", "f", "i"})))
    return {Role::source, true};
  if (core == "v" || (qualified && is_one_of(core, {"2", "b", "t", "j"})))
    return {Role::target, true};
  if (const Role end = end_named_by({core}); end != Role::none) return {end, true};

  // "start_date" is no end, and "speed_km_h" or "time_stamp" no weight.
  if (has_any(words, {"date", "stamp", "timestamp", "year", "speed", "per", "lat", "latitude",
                      "lon", "lng", "longitude"}))
    return {};
  const Role end = end_named_by(words);
  const bool weight =
      core == "w" ||
      has_any(words, {"weight", "weights", "wt", "length", "len", "distance", "dist", "cost",
                      "time", "traveltime", "duration", "impedance", "latency", "minutes",
                      "seconds", "km", "miles", "meters", "metres"});
  if (!weight) return {end};
  // "start_time" is neither an end nor a weight.
  return {end == Role::none ? Role::weight : Role::none, core == "weight"};
}

class ColumnChooser {
 public:
  explicit ColumnChooser(const Heading& heading) : heading_(heading) {
    for (const std::string& name : heading.names) meanings_.push_back(meaning_of(name));
    meanings_.resize(heading.width);
  }

  EdgeColumns choose(const ReadOptions& options) {
    Column source = take_asked(options.source_column, "source-column");
    Column target = take_asked(options.target_column, "target-column");
    Column weight = take_asked(options.weight_column, "weight");
    if (!source) source = take_named(Role::source, "source", {{"source-column", "COLUMN"}});
    if (!target) target = take_named(Role::target, "target", {{"target-column", "COLUMN"}});
    if (starts_with_row_number(source, target)) taken_.push_back(0);

    EdgeColumns columns{.direction = take_direction()};
    const bool asked = !options.source_column.empty() || !options.target_column.empty();
    if (!source || !target) check_ends_are_clear(source, target, asked);
    columns.source = source ? *source : take_first("source");
    columns.target = target ? *target : take_first("target");
    if (options.unweighted) {
      columns.ignored_weight = weight ? weight : weight_if_clear();
    } else {
      columns.weight = weight ? weight : find_weight();
    }
    for (const std::string& name : options.kept_columns)
      columns.kept.push_back(find_asked(name, {}));
    return columns;
  }

 private:
  [[noreturn]] void fail(std::string_view cause, std::vector<Remedy> remedies) const {
    constexpr std::size_t most_listed = 20;
    const bool named = !heading_.names.empty();
    std::string list;
    for (std::size_t column = 0; column < std::min(heading_.width, most_listed); ++column) {
      list += fmt::format("{}{} {}", column == 0 ? "" : ", ", column + 1,
                          excerpt((named ? heading_.names : heading_.first_row)[column]));
    }
    heading_.line.fail(fmt::format("{}; the columns {} {}{}", cause, named ? "are" : "begin with",
                                   list, heading_.width > most_listed ? ", ..." : ""),
                       std::move(remedies));
  }

  [[nodiscard]] bool is_free(std::size_t column) const {
    return std::ranges::find(taken_, column) == taken_.end();
  }

  std::size_t take(std::size_t column) {
    taken_.push_back(column);
    return column;
  }

  [[nodiscard]] std::size_t find_asked(const std::string& typed,
                                       const std::vector<Remedy>& remedies) const {
    const std::string asked = composed(typed);
    std::vector<std::size_t> matches;
    for (const bool exact : {true, false}) {
      for (std::size_t column = 0; column < heading_.names.size(); ++column) {
        const std::string& name = heading_.names[column];
        if (exact ? name == asked : lower_case(name) == lower_case(asked))
          matches.push_back(column);
      }
      if (!matches.empty()) break;
    }
    const auto number = static_cast<std::size_t>(parse_count(asked).value_or(0));
    if (matches.empty() && number >= 1 && number <= heading_.width) matches.push_back(number - 1);

    if (matches.empty()) fail(fmt::format("there is no column {}", excerpt(asked)), remedies);
    if (matches.size() > 1) fail(fmt::format("several columns are {}", excerpt(asked)), remedies);
    return matches[0];
  }

  Column take_asked(const std::string& asked, const std::string& option) {
    if (asked.empty()) return std::nullopt;
    const std::vector<Remedy> remedies{{option, "COLUMN"}};
    const std::size_t column = find_asked(asked, remedies);
    if (!is_free(column)) fail(fmt::format("column {} is used twice", excerpt(asked)), remedies);
    return take(column);
  }

  Column take_named(Role role, std::string_view what, std::vector<Remedy> remedies) {
    std::vector<std::size_t> matches;
    for (std::size_t column = 0; column < heading_.width; ++column) {
      if (meanings_[column].role == role && is_free(column)) matches.push_back(column);
    }
    if (matches.empty()) return std::nullopt;
    if (matches.size() > 1) std::erase_if(matches, [&](auto at) { return !meanings_[at].plain; });
    if (matches.size() != 1) {
      fail(fmt::format("more than one column could be the {}", what), std::move(remedies));
    }
    return take(matches[0]);
  }

  [[nodiscard]] bool is_id(std::size_t column) const {
    return column < heading_.names.size() && has_word(heading_.names[column], "id");
  }

  /// "link_id" numbers the rows, but "stop_id" may be an end, unless the ends lie elsewhere.
  [[nodiscard]] bool starts_with_row_number(Column source, Column target) const {
    if (heading_.names.empty() || !is_free(0)) return false;
    const Words first = words_of(heading_.names[0]);
    const std::string core = core_of(first);
    if (first.empty() || first == Words{"id"} ||
        is_one_of(core, {"index", "idx", "row", "no", "nr", "fid", "f", "object", "edge", "link",
                         "arc", "unnamed0"})) {
      return true;
    }
    if (!is_id(0) || heading_.width == 2) return false;
    return (source && target) || source == 1U ||
           (!is_id(1) && is_one_of(core, {"route", "road", "segment", "way", "trip", "record"}));
  }

  /// An end with no usual name is known only by its place among the first two columns.
  void check_ends_are_clear(Column source, Column target, bool asked) const {
    std::vector<std::size_t> candidates;
    for (std::size_t column = 0; column < heading_.width; ++column) {
      const bool could_be_end = is_free(column) && meanings_[column].role != Role::weight;
      if (could_be_end || column == source || column == target) candidates.push_back(column);
    }
    if (candidates.size() < 2) return;
    const std::vector<Remedy> remedies{{"source-column", "COLUMN"}, {"target-column", "COLUMN"}};
    if (!source && !target) {
      // "user_id, item_id, rating" starts with its two ends.
      if (candidates.size() > 2 && candidates[0] == 0 && is_id(0) && (!is_id(1) || is_id(2))) {
        fail("the first column could be the source or the id of the row", remedies);
      }
      return;
    }
    const bool in_order = source == candidates[0] || target == candidates[1];
    const bool swapped = source == candidates[1] || target == candidates[0];
    if (in_order || (swapped && asked && (candidates.size() == 2 || heading_.names.empty())))
      return;
    fail(fmt::format("no column is known to be the {}", source ? "target" : "source"), remedies);
  }

  Column take_direction() {
    for (std::size_t column = 0; column < heading_.names.size(); ++column) {
      if (is_free(column) && lower_case(heading_.names[column]) == "type" &&
          is_one_of(lower_case(heading_.first_row[column]), {"directed", "undirected", ""})) {
        return take(column);
      }
    }
    return std::nullopt;
  }

  std::size_t take_first(std::string_view end) {
    for (std::size_t column = 0; column < heading_.width; ++column) {
      if (is_free(column) && meanings_[column].role != Role::weight) return take(column);
    }
    fail(fmt::format("no column is left to be the {}", end),
         {{fmt::format("{}-column", end), "COLUMN"}});
  }

  Column find_weight() {
    std::vector<Remedy> remedies{{"weight", "COLUMN"}, {"unweighted", ""}};
    if (const Column named = take_named(Role::weight, "weight", remedies)) return named;
    if (taken_.size() == heading_.width) return std::nullopt;
    if (heading_.names.empty() && heading_.width == 3 && is_free(2)) return 2;
    const bool may_be_matrix = heading_.names.empty() || heading_.names[0].empty();
    if (may_be_matrix) remedies.push_back({"format", "matrix"});
    fail("no column is known to be the weight", remedies);
  }

  Column weight_if_clear() {
    try {
      return find_weight();
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  const Heading& heading_;
  std::vector<Meaning> meanings_;
  std::vector<std::size_t> taken_;
};

}  // namespace

bool names_both_ends(const std::vector<std::string>& cells) {
  const auto has = [&](Role role) {
    return std::ranges::any_of(cells,
                               [&](const auto& cell) { return meaning_of(cell).role == role; });
  };
  return has(Role::source) && has(Role::target);
}

bool names_weight(std::string_view cell) {
  return meaning_of(cell).role == Role::weight;
}

bool has_word(std::string_view name, std::string_view word) {
  return has_any(words_of(name), {word});
}

ReadRecord EdgeColumns::record(GraphFormat format, const Heading& heading) const {
  return {.format = format,
          .source_column = heading.name_of(source),
          .target_column = heading.name_of(target),
          .weight_column = weight ? heading.name_of(*weight) : "",
          .weighted = weight.has_value()};
}

std::string Heading::name_of(std::size_t column) const {
  const bool named = !names.empty() && !names[column].empty() && is_printable(names[column]);
  return named ? names[column] : std::to_string(column + 1);
}

EdgeColumns choose_columns(const Heading& heading, const ReadOptions& options) {
  return ColumnChooser(heading).choose(options);
}

}  // namespace runnel::detail::io
