// What NetworkX's write_edgelist writes by default: on each line, two ends and a Python dictionary,
// with a delimiter after each end.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "io/graphs/attributed_graph.hpp"

namespace runnel::detail::io {
namespace {

/// Where the line's dictionary starts, or 0 if it has none. An end may be frozenset({1, 2}).
std::size_t dictionary_start(std::string_view line) {
  if (!line.ends_with('}')) return 0;
  std::size_t at = line.find('{', 1);
  while (at != line.npos && line[at - 1] == '(') at = line.find('{', at + 1);
  if (at == line.npos) return 0;
  return line.substr(at) == "{}" || line.find(':', at) != line.npos ? at : 0;
}

/// Where the delimiter first stands outside parentheses, since an end may be a tuple.
std::size_t find_delimiter(std::string_view text, std::string_view delimiter) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (depth == 0 && text[at] == delimiter[0] && text.substr(at).starts_with(delimiter)) return at;
    if (text[at] == '(') ++depth;
    if (text[at] == ')' && depth > 0) --depth;
  }
  return text.npos;
}

/// Takes all that comes before a dictionary. Gives nothing unless it holds just two ends.
std::optional<std::array<std::string_view, 2>> split_ends(std::string_view text,
                                                          std::string_view delimiter) {
  if (delimiter.empty() || !text.ends_with(delimiter)) return std::nullopt;
  text = trim(text.substr(0, text.size() - delimiter.size()));
  const std::size_t at = find_delimiter(text, delimiter);
  if (at == text.npos) return std::nullopt;
  const std::array ends{trim(text.substr(0, at)), trim(text.substr(at + delimiter.size()))};
  if (ends[0].empty() || ends[1].empty() || find_delimiter(ends[1], delimiter) != text.npos) {
    return std::nullopt;
  }
  return ends;
}

/// The longest run of signs that stands before each of the first dictionaries, and also between
/// two ends. Empty if there is none.
std::string_view guess_delimiter(Lines lines, int lines_to_try) {
  constexpr std::size_t longest = 8;
  std::string_view first;
  std::string_view common;
  while (lines_to_try > 0 && lines.next()) {
    const std::string_view line = trim(lines.text());
    if (line.empty() || line.starts_with('#')) continue;
    --lines_to_try;
    const std::string_view ends = line.substr(0, dictionary_start(line));
    if (ends.empty()) continue;
    if (first.empty()) {
      first = ends;
      common = ends.substr(ends.size() - std::min(longest, ends.size()));
      common.remove_prefix(common.find_last_not_of(" \t\x1F,;|:-=>/\\~^&@$#*!_") + 1);
    }
    while (!ends.ends_with(common)) common.remove_prefix(1);
  }
  while (!common.empty() && !split_ends(first, common)) common.remove_prefix(1);
  return common;
}

/// Takes a key or a value, and the `stop` after it if the text goes on.
std::string_view take_item(std::string_view& rest, char stop, const Lines& lines) {
  int depth = 0;
  std::size_t at = 0;
  for (; at < rest.size() && (depth > 0 || rest[at] != stop); ++at) {
    const char letter = rest[at];
    if (letter == '(' || letter == '[' || letter == '{') {
      if (++depth > most_nesting) lines.fail(fmt::format("values nest over {} deep", most_nesting));
    } else if (letter == ')' || letter == ']' || letter == '}') {
      if (--depth < 0) break;
    } else if (letter == '\'' || letter == '"' || letter == '<') {
      // An object such as <LINESTRING (0 1, 2...> may leave a bracket open.
      const char close = letter == '<' ? '>' : letter;
      for (++at; at < rest.size() && rest[at] != close; ++at) at += rest[at] == '\\' ? 1 : 0;
    }
  }
  const std::string_view item = trim(rest.substr(0, at));
  if (depth != 0 || at > rest.size() || item.empty()) lines.fail("the dictionary is damaged");
  rest.remove_prefix(std::min(at + 1, rest.size()));
  return item;
}

}  // namespace

std::string_view python_value(std::string_view text) {
  if (text.empty() || is_digit(text[0])) return text;
  if (text.ends_with(')')) {
    const std::string_view type = text.substr(0, text.find('('));
    if (type.size() < text.size() &&
        (type.starts_with("np.") || type.starts_with("NP.") || type == "Decimal")) {
      text = text.substr(type.size() + 1, text.size() - type.size() - 2);
    }
  }
  if (text == "None") return {};
  if (text.starts_with("u'")) text.remove_prefix(1);  // As Python 2 wrote it.
  const bool is_string =
      text.size() >= 2 && text.front() == text.back() && (text[0] == '\'' || text[0] == '"');
  return is_string ? text.substr(1, text.size() - 2) : text;
}

bool looks_like_networkx(Lines lines) {
  if (!guess_delimiter(lines, 20).empty()) return true;
  // Ends that hold the delimiter are for the reader to refuse, since as an edge list they may pass.
  next_statement(lines);
  const std::string_view line = trim(lines.text());
  const std::size_t start = dictionary_start(line);
  return start > 0 && (line[start + 1] == '\'' || line[start + 1] == '}');
}

AttributedGraph parse_networkx(const InputFile& file, const Monitor& monitor) {
  AttributedGraph graph{.start = Lines(file, monitor), .format = GraphFormat::networkx};
  const std::string_view delimiter = guess_delimiter(graph.start, 200);
  for (Lines lines = graph.start; lines.next();) {
    const std::string_view line = trim(lines.text());
    const std::size_t start = dictionary_start(line);
    if (line.empty() || (start == 0 && is_comment(line))) {
      ++graph.skipped_lines;
      continue;
    }
    if (start == 0) {
      lines.fail(fmt::format("expected two ends and a dictionary, not {}", excerpt(line)));
    }
    if (line.starts_with('#')) {
      lines.fail(
          "this line could be a comment or an edge; remove it, or save the graph as GraphML");
    }
    const auto ends = split_ends(line.substr(0, start), delimiter);
    if (!ends) {
      lines.fail(
          fmt::format("{} is not just two ends; write the list with a delimiter that no "
                      "label holds, such as delimiter=\"\\t\"",
                      excerpt(trim(line.substr(0, start)))));
    }
    ElementTable::Element& edge = graph.edges.add(line.data() - file.text().data(), file);
    edge.id = (*ends)[0];
    edge.target = (*ends)[1];
    for (auto rest = trim(line.substr(start + 1, line.size() - start - 2)); !rest.empty();) {
      const std::size_t attribute = graph.edges.declare(python_value(take_item(rest, ':', lines)));
      graph.edges.cell(attribute) = python_value(take_item(rest, ',', lines));
    }
  }
  if (graph.edges.elements.empty()) file.fail("the file holds no edges");
  graph.offset = graph.edges.elements[0].offset;
  return graph;
}

}  // namespace runnel::detail::io
