// TNTP networks: lines `<NAME> value` up to `<END OF METADATA>`, and then a link a line, ending in
// `;`. Comments start with `~`, and one above the links names their columns.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <utility>

#include "core/host_memory.hpp"
#include "io/graphs/counted_edges.hpp"
#include "io/graphs/readers.hpp"
#include "io/graphs/vertex_labels.hpp"
#include "io/tables/kept_columns.hpp"

namespace runnel::detail::io {
namespace {

constexpr std::string_view free_flow_time = "free_flow_time";
constexpr std::array<std::string_view, 10> standard_columns{
    "init_node", "term_node", "capacity", "length", free_flow_time,
    "b",         "power",     "speed",    "toll",   "link_type"};

/// In lower case, and only up to any unit in brackets.
std::string letters_of(std::string_view name) {
  std::string letters = lower_case(name.substr(0, name.find_first_of("([")));
  std::erase_if(letters,
                [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  return letters;
}

/// Older files write "Free Flow Time (min)" or "fftt" for free_flow_time.
std::string standard_name(std::string_view name) {
  const std::string letters = letters_of(name);
  if (is_one_of(letters, {"freeflowtraveltime", "freeflow", "fftt", "fft", "fftime", "ftime"})) {
    return std::string(free_flow_time);
  }
  const auto* const standard = std::ranges::find(standard_columns, letters, letters_of);
  return std::string(standard == standard_columns.end() ? name : *standard);
}

/// Without the padding at its start and the `;` at its end.
std::string_view link_text(std::string_view line) {
  return trim(line.substr(0, line.find_last_not_of("; \t") + 1));
}

bool is_tntp_comment(std::string_view text) {
  return text.starts_with('~') || is_comment(text);
}

/// Puts "speed limit" and "Free Flow Time (min)" together again.
std::vector<std::string> join_words(const Fields& words) {
  std::vector<std::string> names;
  for (const std::string_view word : words) {
    const std::string last = names.empty() ? "" : letters_of(names.back());
    const std::string letters = letters_of(word);
    const bool goes_on = is_one_of(letters, {"", "node", "limit"}) ||
                         is_one_of(last + letters, {"freeflow", "freeflowtime", "linktype"});
    if (names.empty() || !goes_on) names.emplace_back();
    names.back().append(names.back().empty() ? "" : " ").append(word);
  }
  return names;
}

bool has_time(const std::vector<std::string>& names) {
  return std::ranges::count(names, free_flow_time) > 0;
}

bool mentions_time(std::string_view comment) {
  std::string text(comment);
  std::erase_if(text, [](char letter) { return letter == '(' || letter == '['; });
  const std::string letters = letters_of(text);
  return letters.find("freeflow") != std::string::npos ||
         std::ranges::any_of(std::array{"fftt", "fft", "fftime", "ftime"},
                             [&](const char* word) { return has_word(comment, word); });
}

/// A header that names too few columns is trusted only where the standard order bears it out.
bool starts_as_standard(const std::vector<std::string>& names) {
  constexpr std::size_t up_to_time = 5;
  return names.size() >= up_to_time && names_both_ends({names[0], names[1]}) &&
         std::equal(names.begin() + 2, names.begin() + up_to_time, standard_columns.begin() + 2);
}

/// The names in a comment, if it is a header: one for each column, though the last may be empty.
/// They may hold single spaces.
std::vector<std::string> names_in(std::string_view comment, std::size_t width) {
  std::string text(link_text(comment.substr(1)));
  for (std::size_t at = text.find("  "); at != std::string::npos; at = text.find("  ", at + 1)) {
    text[at] = '\t';
  }
  Fields cells('\t');
  Fields words;
  if (!cells.split(text) || !words.split(text)) return {};
  const auto standardised = [](const auto& written) {
    std::vector<std::string> names;
    for (const std::string_view name : written) {
      if (!name.empty()) names.push_back(standard_name(name));
    }
    return names;
  };
  // Tabs show that it is no sentence, whatever it calls the ends.
  std::vector<std::string> names = standardised(cells);
  if (names.size() == width && (names_both_ends(names) || has_time(names))) return names;
  names = standardised(join_words(words));
  if (names.size() == width && names_both_ends(names)) return names;

  if (cells.size() > 1) names = standardised(cells);
  const bool has_gap = link_text(comment.substr(1)).find("\t\t") != std::string_view::npos;
  if (names.size() < width && !has_gap && starts_as_standard(names)) {
    names.resize(width);
    return names;
  }
  names = standardised(words);
  if (names.size() == width && names_both_ends(names)) return names;
  return {};
}

/// Cuts links into fields at spaces and tabs or, where a cell is empty, at each tab.
class LinkSplitter {
 public:
  explicit LinkSplitter(std::string_view first_link) : is_indented_(first_link.starts_with('\t')) {}

  /// Moves to the next link, and gives its fields: `width` of them, if either way finds so many.
  /// Null at the end of the file.
  const Fields* next(Lines& lines, std::size_t width) {
    while (lines.next()) {
      const std::string_view text = link_text(lines.text());
      if (text.empty() || is_tntp_comment(text)) continue;
      if (!words_.split(text)) lines.fail(bad_quotes);
      return words_.size() < width && count_cells(lines.text()) == width ? &cells_ : &words_;
    }
    return nullptr;
  }

  std::size_t count_cells(std::string_view line) {
    if (trim(line).ends_with(';')) {
      line = line.substr(0, line.rfind(';'));
      if (line.ends_with('\t')) line.remove_suffix(1);
    }
    if (is_indented_ && line.starts_with('\t')) line.remove_prefix(1);
    return cells_.split(line) ? cells_.size() : 0;
  }

 private:
  bool is_indented_;
  Fields words_;
  Fields cells_{'\t'};
};

/// All that comes before the first link.
class TntpHead {
 public:
  explicit TntpHead(const Lines& start) : body_(start), heading_{.line = start} {
    Lines lines = start;
    std::vector<Lines> comments;
    std::string_view first_link;
    for (; first_link.empty() && lines.next(); body_ = first_link.empty() ? lines : body_) {
      const std::string_view text = link_text(lines.text());
      if (text.starts_with('<')) {
        const std::size_t close = text.find('>');
        if (close == std::string_view::npos) lines.fail("a tag of the metadata is not closed");
        tags_.insert_or_assign(letters_of(text.substr(1, close - 1)), lines);
      } else if (is_tntp_comment(text)) {
        comments.push_back(lines);
      } else if (!tags_.empty()) {
        first_link = text;
      }
    }
    heading_.line = lines;
    name_columns(comments, !first_link.empty());
  }

  [[nodiscard]] const Lines& body() const { return body_; }
  [[nodiscard]] const Heading& heading() const { return heading_; }
  [[nodiscard]] std::int64_t tag_count() const { return std::ssize(tags_); }
  [[nodiscard]] bool has(std::string_view tag) const { return tags_.contains(letters_of(tag)); }

  [[nodiscard]] const Lines& line_of(std::string_view tag) const {
    if (!has(tag)) {
      body_.file().fail(fmt::format(
          "there is no <{}>; of the TNTP files, only the network (_net.tntp) is a graph", tag));
    }
    return tags_.at(letters_of(tag));
  }

  [[nodiscard]] std::string_view value_of(std::string_view tag) const {
    const std::string_view text = link_text(line_of(tag).text());
    return trim(text.substr(text.find('>') + 1));
  }

  /// 0 if the tag is left out, or is -1 as in a network with no zones.
  [[nodiscard]] std::int64_t count_of(std::string_view tag, std::int64_t most) const {
    if (!has(tag) || value_of(tag) == "-1") return 0;
    const std::int64_t count = CountedEdges::read_count(line_of(tag), value_of(tag));
    if (count > most) line_of(tag).fail(fmt::format("<{}> is beyond the last node", tag));
    return count;
  }

  /// Where a header could not be understood, the standard order cannot be trusted either.
  void check_weight_is_known(const ReadOptions& options) const {
    if (!unclear_header_ || options.unweighted || parse_count(options.weight_column)) return;
    unclear_header_->fail(
        fmt::format("this line speaks of the free-flow time, but does not name the {} columns one "
                    "by one; give the weight's column by its number",
                    heading_.width),
        {{"weight", "N"}});
  }

 private:
  /// Two tabs in the first link may be padding. They hold an empty cell if a header or a later link
  /// has that many columns.
  [[nodiscard]] std::size_t count_columns(const std::vector<Lines>& comments) const {
    LinkSplitter links(heading_.line.text());
    Lines lines = body_;
    const std::size_t words = links.next(lines, 0)->size();
    const std::size_t cells = links.count_cells(lines.text());
    if (cells <= words) return words;
    for (const Lines& comment : comments) {
      const std::vector<std::string> names = names_in(link_text(comment.text()), cells);
      if (!names.empty() && !names.back().empty()) return cells;
    }
    while (const Fields* fields = links.next(lines, 0)) {
      if (fields->size() == cells) return cells;
    }
    return words;
  }

  void name_columns(const std::vector<Lines>& comments, bool has_links) {
    heading_.width = standard_columns.size();
    if (has_links) {
      heading_.width = std::max<std::size_t>(count_columns(comments), 2);
      LinkSplitter links(heading_.line.text());
      Lines lines = body_;
      const Fields& fields = *links.next(lines, heading_.width);
      heading_.first_row.assign(fields.begin(), fields.end());
    }
    heading_.first_row.resize(heading_.width);
    for (const Lines& comment : comments) {
      const std::string_view text = link_text(comment.text());
      std::vector<std::string> names = names_in(text, heading_.width);
      if (names.empty() && mentions_time(text)) unclear_header_ = comment;
      // A sentence such as "links from zones to nodes" must not displace a header.
      if (!names.empty() && (has_time(names) || !has_time(heading_.names))) {
        heading_.names = std::move(names);
      }
    }
    if (has_time(heading_.names)) unclear_header_.reset();
    if (unclear_header_) {
      heading_.names.clear();
    } else if (heading_.names.empty()) {
      heading_.names.assign(standard_columns.begin(), standard_columns.end());
      heading_.names.resize(heading_.width);
    }
  }

  Lines body_;
  Heading heading_;
  std::map<std::string, Lines> tags_;
  std::optional<Lines> unclear_header_;
};

/// The options with the columns spelled out.
ReadOptions with_tntp_columns(ReadOptions options, const Heading& heading) {
  if (!options.weight_column.empty()) {
    options.weight_column = standard_name(options.weight_column);
  } else if (has_time(heading.names) || (heading.width > 2 && !options.unweighted)) {
    options.weight_column = free_flow_time;
  }
  for (std::string& name : options.kept_columns) name = standard_name(name);
  return options;
}

/// Calls add(lines, source, target, weight) for each link, fills `kept`, and gives the number of
/// lines.
template <typename Add>
std::int64_t read_links(const TntpHead& head, const EdgeColumns& columns,
                        std::vector<LinkColumn>& kept, Add add) {
  const Heading& heading = head.heading();
  const bool links_are_closed = trim(heading.line.text()).ends_with(';');
  Lines lines = head.body();
  LinkSplitter links(heading.line.text());
  WeightParser weights(whitespace);
  KeptColumns values(heading, columns, WeightParser(whitespace, "value"));
  while (const Fields* link = links.next(lines, heading.width)) {
    const Fields& fields = *link;
    if (fields.size() != heading.width) {
      lines.fail(fmt::format("expected {} fields, but found {} in {}", heading.width, fields.size(),
                             excerpt(link_text(lines.text()))));
    }
    if (links_are_closed && lines.text().end() == lines.file().text().end() &&
        !trim(lines.text()).ends_with(';')) {
      lines.fail("the file is cut short within its last link");
    }
    add(lines, fields[columns.source], fields[columns.target],
        columns.weight_in(fields, weights, lines));
    values.add(columns, fields, lines);
  }
  weights.finish(lines.file());
  kept = std::move(values).finish(lines.file());
  return lines.number();
}

/// Some networks keep the ids of the model that they came from, which lie beyond their count.
bool has_own_ids(const Heading& heading, const EdgeColumns& columns, std::int64_t nodes) {
  return parse_count(heading.first_row[columns.source]) > nodes &&
         parse_count(heading.first_row[columns.target]) > nodes;
}

}  // namespace

bool looks_like_tntp(Lines lines) {
  constexpr std::int64_t lines_to_try = 50;
  while (lines.number() < lines_to_try && lines.next()) {
    if (lower_case(trim(lines.text()).substr(0, 11)) == "<number of ") return true;
  }
  return false;
}

ColumnSample sample_tntp(const InputFile& file, const ReadOptions& options, std::size_t rows) {
  const TntpHead head(Lines(file, options.monitor));
  ColumnSample sample{.heading = head.heading(),
                      .options = with_tntp_columns(options, head.heading()),
                      .direction = Direction::directed};
  LinkSplitter links(sample.heading.line.text());
  for (Lines lines = head.body(); sample.rows.size() < rows;) {
    const Fields* const fields = links.next(lines, sample.heading.width);
    if (fields == nullptr) break;
    sample.rows.emplace_back(fields->begin(), fields->end());
  }
  return sample;
}

GraphFile read_tntp(const InputFile& file, const ReadOptions& options) {
  const TntpHead head(Lines(file, options.monitor));
  const std::string_view links = head.value_of("NUMBER OF LINKS");
  const std::int64_t nodes =
      CountedEdges::read_count(head.line_of("NUMBER OF NODES"), head.value_of("NUMBER OF NODES"));
  CountedEdges counted(head.line_of("NUMBER OF LINKS"), std::to_string(nodes), links);
  const std::int64_t zones = head.count_of("NUMBER OF ZONES", nodes);
  const std::int64_t first_through = head.count_of("FIRST THRU NODE", nodes + 1);

  const Heading& heading = head.heading();
  head.check_weight_is_known(options);
  const EdgeColumns columns =
      choose_columns(heading, with_tntp_columns(options, heading), {}, standard_name);
  const bool own_ids = first_through <= 1 && has_own_ids(heading, columns, nodes);
  VertexLabels labels;
  std::vector<LinkColumn> kept;
  const std::int64_t line_count = read_links(
      head, columns, kept,
      [&](const Lines& lines, std::string_view from, std::string_view to, double weight) {
        if (!own_ids) return counted.add(lines, from, to, weight);
        counted.add(lines, {labels.key_of(from, lines), labels.key_of(to, lines), weight});
      });
  std::vector<Edge> edges = counted.take();
  Vertices vertices = own_ids ? labels.number_vertices(edges) : Vertices{nodes, {}, 1};
  if (vertices.count != nodes) {
    head.line_of("NUMBER OF NODES")
        .fail(
            fmt::format("this line declares {} nodes, but the links join {}, with ids beyond that",
                        nodes, vertices.count));
  }

  Findings findings{.record = columns.record(GraphFormat::tntp, heading),
                    .direction = Direction::directed,
                    .labels = std::move(vertices.labels),
                    .first_label = vertices.first_label,
                    .kept = std::move(kept)};
  findings.record.skipped_lines = line_count - head.tag_count() - std::ssize(edges);
  if (!options.through_zones && first_through > 1) {
    require_host_memory(file.name(), 8.0 * static_cast<double>(first_through));
    findings.terminals.resize(first_through - 1);
    std::iota(findings.terminals.begin(), findings.terminals.end(), 0);
  }
  GraphFile result = assemble(file, nodes, std::move(edges), std::move(findings), options);
  result.zones = zones;
  return result;
}

}  // namespace runnel::detail::io
