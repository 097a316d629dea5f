// GraphML. Nested graphs are flattened. Nothing outside the file is ever read, and no entity is
// expanded but XML's own.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <pugixml.hpp>
#include <utility>

#include "core/host_memory.hpp"
#include "io/bytes/numbers.hpp"
#include "io/graphs/attributed_graph.hpp"

namespace runnel::detail::io {
namespace {

/// Without any prefix of a namespace.
std::string_view local_name(pugi::xml_node element) {
  const std::string_view name = element.name();
  return name.substr(name.find(':') + 1);
}

pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return local_name(child) == name; });
}

/// yEd nests <y:ShapeNode><y:NodeLabel> in a <data>, and a group's parts two levels deeper.
pugi::xml_node part_of_drawing(pugi::xml_node data, std::string_view name) {
  pugi::xml_node shape = data.first_child();
  if (const pugi::xml_node realizers = child_named(shape, "Realizers")) {
    shape = realizers.first_child();
  }
  return child_named(shape, name);
}

std::string_view text_in_data(pugi::xml_node data) {
  for (const std::string_view name : {"NodeLabel", "EdgeLabel"}) {
    if (const pugi::xml_node label = part_of_drawing(data, name)) return label.child_value();
  }
  return data.child_value();
}

/// The part of yEd's drawing of a node that has this name, such as "Geometry".
pugi::xml_node drawn_part(pugi::xml_node element, std::string_view name) {
  for (const pugi::xml_node data : element) {
    if (local_name(data) != "data") continue;
    if (const pugi::xml_node part = part_of_drawing(data, name)) return part;
  }
  return {};
}

void parse_xml(pugi::xml_document& xml, Lines lines) {
  const InputFile& file = lines.file();
  const std::string_view text = file.text();
  constexpr double memory_per_byte = 5;  // A copy of the text, and the tree.
  require_host_memory(file.name(), memory_per_byte * static_cast<double>(text.size()));
  const pugi::xml_parse_result result = xml.load_buffer(
      text.data(), text.size(), pugi::parse_default | pugi::parse_doctype | pugi::parse_trim_pcdata,
      pugi::encoding_utf8);
  if (result.status == pugi::status_out_of_memory) {
    throw MemoryError(fmt::format("not enough memory on the host to read {}", file.name()));
  }
  if (result) return;
  lines.advance_to(result.offset);
  const bool ends_early = !Lines(lines).next() && text.find("graphml>", result.offset) == text.npos;
  lines.fail(fmt::format("the XML is {}: {}", ends_early ? "cut short or damaged" : "damaged",
                         lower_case(result.description())));
}

class GraphmlParser {
 public:
  explicit GraphmlParser(AttributedGraph& graph) : graph_(graph) {}

  void parse(const pugi::xml_document& xml) {
    pugi::xml_node graph;
    for (const pugi::xml_node child : find_root(xml)) {
      if (local_name(child) == "key") {
        declare_key(child);
      } else if (local_name(child) == "graph") {
        if (graph) fail(child, "the file holds more than one graph");
        graph = child;
      }
    }
    if (!graph) graph_.start.file().fail("the file holds no <graph>");
    graph_.offset = graph.offset_debug();
    graph_.direction = direction_in(graph, "edgedefault", Direction::automatic);
    collect_elements(graph);

    for (const pugi::xml_node node : nodes_) add_node(node);
    graph_.edges.elements.reserve(edges_.size());
    for (const auto& [edge, direction] : edges_) add_edge(edge, direction);
    // igraph and yEd make up ids, and keep the names that people gave elsewhere.
    if (!nodes_.empty() && drawn_part(nodes_[0], "NodeLabel")) {
      graph_.label_names = {"label"};
    } else if (node_keys_.contains("v_name")) {
      graph_.label_names = {"name"};
    }
  }

 private:
  using Keys = std::map<std::string_view, std::size_t>;
  using Directed = std::pair<pugi::xml_node, Direction>;

  [[noreturn]] void fail(pugi::xml_node element, std::string_view cause) const {
    graph_.fail_at(element.offset_debug(), cause);
  }

  [[nodiscard]] pugi::xml_node find_root(const pugi::xml_document& xml) const {
    pugi::xml_node root;
    for (const pugi::xml_node child : xml) {
      if (child.type() == pugi::node_doctype) {
        if (std::string_view(child.value()).find("<!ENTITY") == std::string_view::npos) continue;
        graph_.start.file().refuse("XML that declares entities of its own cannot be read");
      }
      if (root || local_name(child) != "graphml") {
        fail(child,
             fmt::format("expected one element \"graphml\", but found {}", excerpt(child.name())));
      }
      root = child;
    }
    return root;
  }

  /// `attribute` is edgedefault or directed.
  Direction direction_in(pugi::xml_node element, const char* attribute, Direction otherwise) const {
    const std::string word = lower_case(trim(element.attribute(attribute).value()));
    if (word.empty()) return otherwise;
    if (is_one_of(word, {"directed", "true", "1"})) return Direction::directed;
    if (is_one_of(word, {"undirected", "false", "0"})) return Direction::undirected;
    fail(element, fmt::format("{} cannot be {}", attribute, excerpt(word)));
  }

  /// The text that yEd draws on an element is its attribute "label". NetworkX declares a name once
  /// for each type that its values have.
  void declare_key(pugi::xml_node key) {
    const std::string_view id = key.attribute("id").value();
    const std::string_view drawing = key.attribute("yfiles.type").value();
    if (!drawing.empty() && !drawing.ends_with("graphics")) return;
    const std::string_view name =
        drawing.empty() ? key.attribute("attr.name").as_string(id.data()) : "label";
    const auto declare = [&](ElementTable& table, Keys& keys) {
      const std::size_t attribute = keys[id] = table.declare(name);
      if (const pugi::xml_node value = child_named(key, "default")) {
        table.attributes[attribute].default_value = value.child_value();
      }
    };
    const std::string_view domain = key.attribute("for").as_string("all");
    if (domain == "node" || domain == "all") declare(graph_.nodes, node_keys_);
    if (domain == "edge" || domain == "all") declare(graph_.edges, edge_keys_);
    name_of_key_[id] = name;
  }

  /// In the order of the file, and with a stack of its own, since graphs may nest to any depth.
  void collect_elements(pugi::xml_node graph) {
    std::vector<Directed> pending{{graph.first_child(), graph_.direction}};
    while (!pending.empty()) {
      const auto [element, direction] = pending.back();
      pending.pop_back();
      if (!element) continue;
      pending.emplace_back(element.next_sibling(), direction);
      const std::string_view name = local_name(element);
      if (name == "node") {
        nodes_.push_back(element);
      } else if (name == "edge") {
        edges_.emplace_back(element, direction_in(element, "directed", direction));
      } else if (name == "hyperedge" || name == "locator") {
        fail(element, fmt::format("a graph with a <{}> cannot be read", name));
      } else if (name == "key") {
        declare_key(element);
      }
      if (name == "node" || name == "edge" || name == "graph") {
        pending.emplace_back(element.first_child(),
                             direction_in(element, "edgedefault", direction));
      }
    }
  }

  /// The first value that is not empty counts.
  static void fill(ElementTable& table, std::size_t attribute, pugi::xml_node data) {
    const std::string_view text = text_in_data(data);
    if (!text.empty() && table.cell(attribute).empty()) table.cell(attribute) = text;
  }

  void add_node(pugi::xml_node node) {
    graph_.nodes.add(node.offset_debug(), graph_.start.file()).id = node.attribute("id").value();
    for (const pugi::xml_node data : node) {
      const auto key = node_keys_.find(data.attribute("key").value());
      if (key != node_keys_.end()) fill(graph_.nodes, key->second, data);
    }
    // The centre of yEd's shape. Its y grows down the page.
    if (const pugi::xml_node box = drawn_part(node, "Geometry")) {
      const auto part = [&](const char* name, double otherwise) {
        return parse_number(box.attribute(name).value()).value_or(otherwise);
      };
      graph_.drawing.push_back({part("x", infinity) + part("width", 0) / 2,
                                -(part("y", infinity) + part("height", 0) / 2)});
    }
  }

  void add_edge(pugi::xml_node edge, Direction direction) {
    ElementTable::Element& element = graph_.edges.add(edge.offset_debug(), graph_.start.file());
    element.id = edge.attribute("source").value();
    element.target = edge.attribute("target").value();
    element.direction = direction;
    for (const pugi::xml_node data : edge) {
      const std::string_view id = data.attribute("key").value();
      if (const auto key = edge_keys_.find(id); key != edge_keys_.end()) {
        fill(graph_.edges, key->second, data);
      } else if (const auto other = name_of_key_.find(id); other != name_of_key_.end()) {
        // Cytoscape has declared the keys of edges for nodes.
        fill(graph_.edges, graph_.edges.declare(other->second), data);
      } else if (local_name(data) == "data" && !text_in_data(data).empty()) {
        fail(data, fmt::format("there is no <key> for edges with the id {}", excerpt(id)));
      }
    }
  }

  AttributedGraph& graph_;
  Keys node_keys_;
  Keys edge_keys_;
  std::map<std::string_view, std::string_view> name_of_key_;
  std::vector<pugi::xml_node> nodes_;
  std::vector<Directed> edges_;
};

}  // namespace

bool looks_like_xml(Lines lines) {
  while (lines.next() && trim(lines.text()).empty()) {
  }
  const std::string start = lower_case(trim(lines.text()).substr(0, 16));
  return std::ranges::any_of(std::array{"<?xml", "<graphml", "<!--", "<!doctype"},
                             [&](const char* tag) { return start.starts_with(tag); });
}

AttributedGraph parse_graphml(const InputFile& file, const Monitor& monitor) {
  const auto xml = std::make_shared<pugi::xml_document>();
  AttributedGraph graph{
      .start = Lines(file, monitor), .format = GraphFormat::graphml, .document = xml};
  parse_xml(*xml, graph.start);
  GraphmlParser(graph).parse(*xml);
  return graph;
}

std::string without_entities(std::string_view text) {
  if (text.find('&') == text.npos || text.find('"') != text.npos) return std::string(text);
  pugi::xml_document xml;
  xml.load_string(fmt::format("<a b=\"{}\"/>", text).c_str(), pugi::parse_escapes);
  return xml.first_child().first_attribute().value();
}

}  // namespace runnel::detail::io
