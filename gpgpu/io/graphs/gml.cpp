// GML: pairs of a key and a value, which is a number, a string in quotes or a list of pairs in
// brackets. The list `graph` holds the lists `node` and `edge`. Comments start with `#`.
#include <fmt/core.h>

#include <algorithm>

#include "io/bytes/numbers.hpp"
#include "io/graphs/attributed_graph.hpp"

namespace runnel::detail::io {
namespace {

/// Takes a bracket, a word, or a string with its quotes. Empty at the end of the text.
std::string_view take_gml_token(std::string_view& rest) {
  const auto is_blank = [](char letter) {
    return is_space(letter) || letter == '\n' || letter == '\r';
  };
  while (!rest.empty() && (is_blank(rest[0]) || rest[0] == '#')) {
    rest.remove_prefix(rest[0] == '#' ? length_before(rest, '\n', '\r') : 1);
  }
  const auto ends_word = [&](char letter) {
    return is_blank(letter) || letter == '[' || letter == ']' || letter == '"';
  };
  std::size_t length = std::ranges::find_if(rest, ends_word) - rest.begin();
  if (rest.starts_with('"')) length = std::min(rest.find('"', 1), rest.size() - 1) + 1;
  const std::string_view token = rest.substr(0, std::max<std::size_t>(length, 1));
  rest.remove_prefix(token.size());
  return token;
}

bool is_gml_key(std::string_view token) {
  return !token.empty() && !is_digit(token[0]) && token.find_first_of("[]\"+-.") != 0;
}

class GmlParser {
 public:
  explicit GmlParser(AttributedGraph& graph)
      : graph_(graph), lines_(graph.start), text_(graph.start.file().text()), rest_(text_) {}

  void parse() {
    bool has_graph = false;
    read_pairs([&](std::string_view key, std::string_view value) {
      if (key != "graph" || value != "[") return skip(value);
      if (has_graph) fail("the file holds more than one graph");
      has_graph = true;
      graph_.offset = offset_of(key);
      read_graph_list();
    });
    if (!has_graph) lines_.file().fail("the file holds no \"graph [\"");
    // Gephi's y grows up the page, and that of yEd and Cytoscape down it.
    for (Position& position : graph_.drawing) position.y *= is_from_gephi_ ? 1 : -1;
  }

 private:
  /// What stands in a cell for a list, so that it is neither missing nor a number.
  static constexpr std::string_view list_cell = "[...]";

  [[nodiscard]] std::int64_t offset_of(std::string_view token) const {
    return token.data() - text_.data();
  }

  /// At the line of the last token.
  [[noreturn]] void fail(std::string_view cause) const { graph_.fail_at(last_offset_, cause); }

  std::string_view next() {
    const std::string_view token = take_gml_token(rest_);
    if (!token.empty()) last_offset_ = offset_of(token);
    if (token.starts_with('"') && (token.size() == 1 || !token.ends_with('"'))) {
      fail("a string is not closed");
    }
    return token;
  }

  /// Calls visit(key, value) up to the end of the list. Where the value is "[", the visitor must
  /// read or skip that list.
  template <typename Visitor>
  void read_pairs(Visitor visit) {
    if (++depth_ > most_nesting) fail(fmt::format("lists nest over {} deep", most_nesting));
    const std::string_view end = depth_ == 1 ? "" : "]";
    for (std::string_view key = next(); key != end; key = next()) {
      if (key.empty()) fail("the file is cut short: a list is not closed");
      if (!is_gml_key(key)) fail(fmt::format("expected a key, not {}", excerpt(key)));
      const std::string_view value = next();
      if (value.empty() || value == "]") fail(fmt::format("{} has no value", excerpt(key)));
      if (key == "Creator") is_from_gephi_ = value.find("Gephi") != std::string_view::npos;
      visit(key, value);
    }
    --depth_;
  }

  /// Nodes and edges in any other place than the graph's own list would be lost.
  void skip(std::string_view value) {
    if (value != "[") return;
    read_pairs([&](std::string_view key, std::string_view inner) {
      if (key == "edge" && inner == "[") fail("an edge lies within another list than the graph");
      skip(inner);
    });
  }

  /// NetworkX writes NP.FLOAT64(4.5) for NumPy's numbers.
  static std::string_view text_of(std::string_view value) {
    return value.starts_with('"') ? value.substr(1, value.size() - 2) : python_value(value);
  }

  Direction direction_of(std::string_view value) {
    const std::string word = lower_case(text_of(value));
    if (is_one_of(word, {"1", "true"})) return Direction::directed;
    if (is_one_of(word, {"0", "false"})) return Direction::undirected;
    fail(fmt::format("directed cannot be {}", excerpt(word)));
  }

  void read_graph_list() {
    read_pairs([&](std::string_view key, std::string_view value) {
      if (lower_case(key) == "directed") graph_.direction = direction_of(value);
      if (value != "[" || (key != "node" && key != "edge")) {
        const bool is_mistyped = value == "[" && is_one_of(lower_case(key), {"node", "edge"});
        if (is_mistyped) fail(fmt::format("{} must be in lower case", excerpt(key)));
        return skip(value);
      }
      lines_.advance_to(offset_of(key));
      const bool is_node = key == "node";
      auto& element = (is_node ? graph_.nodes : graph_.edges).add(offset_of(key), lines_.file());
      is_node ? read_node(element) : read_edge(element);
    });
  }

  void set_id(std::string_view& id, std::string_view key, std::string_view value) {
    if (!id.empty() || value == "[") fail(fmt::format("there must be just one {} here", key));
    id = text_of(value);
  }

  /// A key that comes twice is a list, as NetworkX writes one.
  void set_attribute(ElementTable& table, std::string_view key, std::string_view value) {
    skip(value);
    if (value == "[" && (lower_case(key).ends_with("graphics") || key == "edgeAnchor")) return;
    std::string_view& cell = table.cell(table.declare(key));
    cell = value == "[" || !cell.empty() ? list_cell : text_of(value);
    if (cell.find('&') != cell.npos) cell = graph_.decoded.emplace_back(without_entities(cell));
  }

  void read_node(ElementTable::Element& node) {
    Position centre{infinity, infinity};
    read_pairs([&](std::string_view key, std::string_view value) {
      if (key == "id") return set_id(node.id, key, value);
      if (key != "graphics" || value != "[") return set_attribute(graph_.nodes, key, value);
      read_pairs([&](std::string_view part, std::string_view number) {
        if (part == "x") centre.x = parse_number(text_of(number)).value_or(infinity);
        if (part == "y") centre.y = parse_number(text_of(number)).value_or(infinity);
        skip(number);
      });
    });
    graph_.drawing.push_back(centre);
  }

  void read_edge(ElementTable::Element& edge) {
    read_pairs([&](std::string_view key, std::string_view value) {
      if (key == "source") {
        set_id(edge.id, key, value);
      } else if (key == "target") {
        set_id(edge.target, key, value);
      } else if (key == "directed") {
        edge.direction = direction_of(value);
      } else if (key == "key" || key == "root_index") {
        skip(value);  // NetworkX and Cytoscape number their edges so.
      } else {
        set_attribute(graph_.edges, key, value);
      }
    });
    if (edge.id.empty() || edge.target.empty()) lines_.fail("this edge lacks a source or a target");
  }

  AttributedGraph& graph_;
  Lines lines_;  ///< At the start of the last node or edge.
  std::string_view text_;
  std::string_view rest_;
  std::int64_t last_offset_ = 0;
  int depth_ = 0;
  bool is_from_gephi_ = false;
};

}  // namespace

bool looks_like_gml(const InputFile& file) {
  std::string_view rest = file.text().substr(0, 1 << 16);
  for (int token = 0; token < 64; ++token) {
    if (take_gml_token(rest) != "graph") continue;
    std::string_view list = rest;
    if (take_gml_token(list) != "[") continue;
    // In an edge list, "[draft]" could be a label.
    const std::string_view key = take_gml_token(list);
    return key == "]" || (is_gml_key(key) && take_gml_token(list) != "]");
  }
  return false;
}

AttributedGraph parse_gml(const InputFile& file, const Monitor& monitor) {
  AttributedGraph graph{.start = Lines(file, monitor),
                        .format = GraphFormat::gml,
                        .direction = Direction::undirected,
                        .label_names = {"label", "name"}};
  GmlParser(graph).parse();
  return graph;
}

}  // namespace runnel::detail::io
