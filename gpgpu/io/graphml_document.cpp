#include "io/graphml_document.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/host_memory.hpp"
#include "core/unicode.hpp"
#include "io/text.hpp"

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

/// A reference such as "&#776;" may spell an accent apart from its letter.
class Composer : public pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    const auto compose_value = [](auto holder) {
      const std::optional<std::string> changed = compose(holder.value()).changed;
      if (changed && !holder.set_value(changed->c_str())) throw std::bad_alloc();
    };
    compose_value(node);
    for (const pugi::xml_attribute attribute : node.attributes()) compose_value(attribute);
    return true;
  }
};

void parse_xml(GraphmlDocument& document) {
  const InputFile& file = document.start.file();
  const std::string_view text = file.text();
  constexpr double memory_per_byte = 5;  // A copy of the text, and the tree.
  require_memory(file.name(), "on the host", memory_per_byte * static_cast<double>(text.size()),
                 available_host_bytes());
  const pugi::xml_parse_result result = document.xml.load_buffer(
      text.data(), text.size(), pugi::parse_default | pugi::parse_doctype | pugi::parse_trim_pcdata,
      pugi::encoding_utf8);
  if (result.status == pugi::status_out_of_memory) {
    throw MemoryError(fmt::format("not enough memory on the host to read {}", file.name()));
  }
  if (Composer composer; result && text.find("&#") != text.npos) document.xml.traverse(composer);
  if (result) return;
  Lines lines = document.start;
  lines.advance_to(result.offset);
  const bool ends_early = !Lines(lines).next() && text.find("graphml>", result.offset) == text.npos;
  lines.fail(fmt::format("the XML is {}: {}", ends_early ? "cut short or damaged" : "damaged",
                         lower_case(result.description())));
}

pugi::xml_node find_root(const GraphmlDocument& document) {
  pugi::xml_node root;
  for (const pugi::xml_node child : document.xml) {
    if (child.type() == pugi::node_doctype) {
      if (std::string_view(child.value()).find("<!ENTITY") == std::string_view::npos) continue;
      document.start.file().refuse("XML that declares entities of its own cannot be read");
    }
    if (root || local_name(child) != "graphml") {
      document.line_of(child).fail(
          fmt::format("expected one element \"graphml\", but found {}", excerpt(child.name())));
    }
    root = child;
  }
  return root;
}

/// `attribute` is edgedefault or directed.
Direction direction_in(const GraphmlDocument& document, pugi::xml_node element,
                       const char* attribute, Direction otherwise) {
  const std::string word = lower_case(trim(element.attribute(attribute).value()));
  if (word.empty()) return otherwise;
  if (is_one_of(word, {"directed", "true", "1"})) return Direction::directed;
  if (is_one_of(word, {"undirected", "false", "0"})) return Direction::undirected;
  document.line_of(element).fail(fmt::format("{} cannot be {}", attribute, excerpt(word)));
}

void declare_key(GraphmlDocument& document, pugi::xml_node key) {
  const std::string_view domain = key.attribute("for").as_string("all");
  if (domain == "node" || domain == "all") document.node_attributes.declare(key);
  if (domain == "edge" || domain == "all") document.edge_attributes.declare(key);
}

/// In the order of the file, and with a stack of its own, since graphs may nest to any depth.
void collect_elements(GraphmlDocument& document) {
  std::vector<GraphmlEdge> pending{{document.graph.first_child(), document.direction}};
  while (!pending.empty()) {
    const auto [element, direction] = pending.back();
    pending.pop_back();
    if (!element) continue;
    pending.push_back({element.next_sibling(), direction});
    const std::string_view name = local_name(element);
    if (name == "node") {
      document.nodes.push_back(element);
    } else if (name == "edge") {
      document.edges.push_back({element, direction_in(document, element, "directed", direction)});
    } else if (name == "hyperedge" || name == "locator") {
      document.line_of(element).fail(fmt::format("a graph with a <{}> cannot be read", name));
    } else if (name == "key") {
      declare_key(document, element);
    }
    if (name == "node" || name == "edge" || name == "graph") {
      pending.push_back(
          {element.first_child(), direction_in(document, element, "edgedefault", direction)});
    }
  }
}

}  // namespace

void GraphmlAttributes::declare(pugi::xml_node key) {
  const std::string_view id = key.attribute("id").value();
  const std::string_view drawing = key.attribute("yfiles.type").value();
  if (!drawing.empty() && !drawing.ends_with("graphics")) return;
  const std::string_view name =
      drawing.empty() ? key.attribute("attr.name").as_string(id.data()) : "label";
  // NetworkX declares a name once for each type that its values have.
  const auto [named, is_new] = column_of_name_.try_emplace(name, names_.size());
  if (is_new) {
    names_.emplace_back(name);
    defaults_.emplace_back();
  }
  column_of_key_[id] = named->second;
  if (const pugi::xml_node value = child_named(key, "default")) {
    defaults_[named->second] = value.child_value();
  }
}

std::string_view GraphmlAttributes::value(pugi::xml_node element, std::size_t column) const {
  for (const pugi::xml_node data : element) {
    const auto key = column_of_key_.find(data.attribute("key").value());
    if (key == column_of_key_.end() || key->second != column) continue;
    if (const std::string_view text = text_in_data(data); !text.empty()) return text;
  }
  return defaults_[column];
}

pugi::xml_node GraphmlAttributes::mark_given(pugi::xml_node element,
                                             std::vector<bool>& given) const {
  for (const pugi::xml_node data : element) {
    const auto key = column_of_key_.find(data.attribute("key").value());
    if (key != column_of_key_.end()) {
      if (!given[key->second]) given[key->second] = !text_in_data(data).empty();
    } else if (local_name(data) == "data" && !text_in_data(data).empty()) {
      return data;
    }
  }
  return {};
}

GraphmlDocument::GraphmlDocument(const InputFile& file, const Monitor& monitor)
    : start(file, monitor) {
  parse_xml(*this);
  for (const pugi::xml_node child : find_root(*this)) {
    if (local_name(child) == "key") {
      declare_key(*this, child);
    } else if (local_name(child) == "graph") {
      if (graph) line_of(child).fail("the file holds more than one graph");
      graph = child;
    }
  }
  if (!graph) file.fail("the file holds no <graph>");
  direction = direction_in(*this, graph, "edgedefault", Direction::automatic);
  collect_elements(*this);
}

Lines GraphmlDocument::line_of(pugi::xml_node element) const {
  Lines lines = start;
  lines.advance_to(element.offset_debug());
  return lines;
}

pugi::xml_node drawn_part(pugi::xml_node element, std::string_view name) {
  for (const pugi::xml_node data : element) {
    if (local_name(data) != "data") continue;
    if (const pugi::xml_node part = part_of_drawing(data, name)) return part;
  }
  return {};
}

}  // namespace runnel::detail::io
