#include "io/graphs/attributed_graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "core/host_memory.hpp"
#include "core/unicode.hpp"
#include "io/bytes/numbers.hpp"
#include "io/graphs/readers.hpp"
#include "io/tables/kept_columns.hpp"

namespace runnel::detail::io {
namespace {

/// The edges' columns: their ends, and then each attribute that any of them has.
class AttributeColumns {
 public:
  explicit AttributeColumns(const AttributedGraph& graph)
      : graph_(graph), heading_{.line = graph.start, .names = {"source", "target"}} {
    heading_.line.advance_to(graph.offset);
    for (std::size_t number = 0; number < graph.edges.attributes.size(); ++number) {
      const auto& [name, default_value, last_cell] = graph.edges.attributes[number];
      const bool is_used = last_cell || !default_value.empty();
      if (!is_used || is_one_of(lower_case(name), {"id", "edge id", "source", "target"})) continue;
      heading_.names.push_back(name);
      attribute_of_column_.push_back(number);
    }
    heading_.width = heading_.names.size();
    heading_.first_row.resize(heading_.width);
  }

  [[nodiscard]] const Heading& heading() const { return heading_; }

  [[nodiscard]] std::string_view cell(std::size_t edge, std::size_t column) const {
    if (column >= 2) return graph_.edges.value(edge, attribute_of_column_[column - 2]);
    return column == 0 ? graph_.edges.elements[edge].id : graph_.edges.elements[edge].target;
  }

  /// Every cell of an edge, in time that grows only with their number.
  [[nodiscard]] std::vector<std::string> row(std::size_t edge) const {
    std::vector<std::string_view> values;
    values.reserve(graph_.edges.attributes.size());
    for (const auto& attribute : graph_.edges.attributes) values.push_back(attribute.default_value);
    for (const auto& [attribute, text] : graph_.edges.cells_of(edge)) values[attribute] = text;
    std::vector<std::string> cells{std::string(cell(edge, 0)), std::string(cell(edge, 1))};
    for (const std::size_t attribute : attribute_of_column_) cells.emplace_back(values[attribute]);
    return cells;
  }

  /// The options with the columns spelled out.
  [[nodiscard]] ReadOptions spell_out(ReadOptions options) const {
    options.source_column = "source";
    options.target_column = "target";
    const std::vector<std::string>& names = heading_.names;
    const auto try_weight = [&](std::string_view name) {
      auto found = std::ranges::find(names, name);
      if (found == names.end()) found = std::ranges::find(names, name, lower_case);
      if (found != names.end() && options.weight_column.empty()) options.weight_column = *found;
    };
    try_weight("weight");
    try_weight("length");
    // Gephi's name for it.
    if (graph_.format == GraphFormat::gml && std::ranges::none_of(names, names_weight)) {
      try_weight("value");
    }
    return options;
  }

 private:
  const AttributedGraph& graph_;
  Heading heading_;
  std::vector<std::size_t> attribute_of_column_;
};

/// One edge, read as a row of fields is.
struct EdgeRow {
  const AttributeColumns& table;
  std::size_t edge;
  bool nan_is_empty = false;

  std::string_view operator[](std::size_t column) const {
    const std::string_view text = table.cell(edge, column);
    return nan_is_empty && is_one_of(text, {"nan", "NaN", "NAN"}) ? "" : text;
  }
};

/// Gives the node of each id.
std::unordered_map<std::string_view, std::size_t> index_nodes(const AttributedGraph& graph) {
  std::unordered_map<std::string_view, std::size_t> node_of_id(graph.nodes.elements.size());
  for (const ElementTable::Element& node : graph.nodes.elements) {
    if (node.id.empty()) graph.fail_at(node.offset, "this node has no id");
    if (node_of_id.emplace(node.id, node_of_id.size()).second) continue;
    graph.fail_at(node.offset, fmt::format("two nodes are {}", excerpt(node.id)));
  }
  return node_of_id;
}

/// With no check that the labels differ. lines_at(node) gives the line that an error names.
template <typename LinesAt>
LabelledNodes order_nodes(std::span<const std::string_view> labels, LinesAt lines_at) {
  // A loop at each node lets them be put in order as the ends of an edge list are.
  VertexLabels keys;
  std::vector<Edge> loops;
  for (const std::string_view label : labels) {
    const std::int32_t key = keys.key_of(composed(label), lines_at(loops.size()));
    loops.push_back({key, key});
  }
  LabelledNodes nodes{.vertices = keys.number_vertices(loops)};
  for (const Edge& loop : loops) nodes.vertex_of_node.push_back(loop.source);
  return nodes;
}

LabelledNodes choose_labels(const AttributedGraph& graph) {
  const ElementTable& nodes = graph.nodes;
  std::vector<std::string_view> labels(nodes.elements.size());
  for (const std::string_view name : graph.label_names) {
    const std::optional<std::size_t> attribute = nodes.find(name);
    if (!attribute) continue;
    for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = nodes.value(i, *attribute);
    if (auto labelled = label_nodes(labels, graph.start)) return *std::move(labelled);
  }
  std::ranges::transform(nodes.elements, labels.begin(), &ElementTable::Element::id);
  Lines lines = graph.start;
  return order_nodes(labels, [&](std::size_t node) -> const Lines& {
    lines.advance_to(nodes.elements[node].offset);
    return lines;
  });
}

/// Empty unless every node has one.
std::vector<Position> choose_positions(const AttributedGraph& graph, const LabelledNodes& nodes) {
  const auto place_all = [&](auto position_of) {
    std::vector<Position> positions(nodes.vertices.count);
    for (std::size_t node = 0; node < nodes.vertex_of_node.size(); ++node) {
      const Position at = position_of(node);
      if (!std::isfinite(at.x) || !std::isfinite(at.y)) return std::vector<Position>();
      positions[nodes.vertex_of_node[node]] = at;
    }
    return positions;
  };
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> usual_names{
      {{"x", "y"}, {"lon", "lat"}, {"lng", "lat"}, {"long", "lat"}, {"longitude", "latitude"}}};
  for (const auto& [x_name, y_name] : usual_names) {
    const std::optional<std::size_t> x = graph.nodes.find(x_name);
    const std::optional<std::size_t> y = graph.nodes.find(y_name);
    if (!x || !y) continue;
    std::vector<Position> positions = place_all([&](std::size_t node) {
      return Position{parse_number(graph.nodes.value(node, *x)).value_or(infinity),
                      parse_number(graph.nodes.value(node, *y)).value_or(infinity)};
    });
    if (!positions.empty()) return positions;
  }
  if (graph.drawing.size() != nodes.vertex_of_node.size()) return {};
  return place_all([&](std::size_t node) { return graph.drawing[node]; });
}

/// Calls vertex_of(id, lines) for each end, and notes what else the edges say in `findings`.
template <typename VertexOf>
std::vector<Edge> read_attributed_edges(const AttributedGraph& graph, const ReadOptions& options,
                                        Findings& findings, VertexOf vertex_of) {
  const AttributeColumns table(graph);
  const EdgeColumns columns = choose_columns(table.heading(), table.spell_out(options));
  findings.record = columns.record(graph.format, table.heading());
  findings.record.skipped_lines = graph.skipped_lines;
  findings.direction = graph.direction;

  Lines lines = graph.start;
  WeightParser weights(whitespace);
  KeptColumns kept(table.heading(), columns, WeightParser(whitespace, "value"));
  std::vector<Edge> edges;
  edges.reserve(graph.edges.elements.size());
  for (const ElementTable::Element& element : graph.edges.elements) {
    lines.advance_to(element.offset);
    const std::size_t edge = edges.size();
    const Direction direction =
        element.direction == Direction::automatic ? graph.direction : element.direction;
    if (direction == Direction::undirected) findings.undirected_edges.push_back(edge);
    if (direction == Direction::directed) findings.direction = Direction::directed;
    edges.push_back({vertex_of(element.id, lines), vertex_of(element.target, lines),
                     columns.weight_in(EdgeRow{table, edge}, weights, lines)});
    kept.add(columns, EdgeRow{table, edge, true}, lines);
  }
  weights.finish(lines.file());
  findings.kept = std::move(kept).finish(lines.file());
  return edges;
}

}  // namespace

std::size_t ElementTable::declare(std::string_view name) {
  const auto [found, is_new] = attribute_of_name_.try_emplace(name, attributes.size());
  if (is_new) attributes.push_back({.name = std::string(name)});
  return found->second;
}

ElementTable::Element& ElementTable::add(std::int64_t offset, const InputFile& file) {
  constexpr std::size_t elements_between_checks = 1 << 18;
  if ((elements.size() + 1) % elements_between_checks == 0) {
    const std::size_t held = elements.size() * sizeof(Element) + cells_.size() * sizeof(Cell);
    require_host_memory(file.name(), static_cast<double>(held));
  }
  return elements.emplace_back(Element{.offset = offset, .first_cell = cells_.size()});
}

std::string_view& ElementTable::cell(std::size_t attribute) {
  std::optional<std::size_t>& last = attributes[attribute].last_cell;
  if (!last || *last < elements.back().first_cell) {
    last = cells_.size();
    cells_.push_back({.attribute = attribute});
  }
  return cells_[*last].text;
}

std::span<const ElementTable::Cell> ElementTable::cells_of(std::size_t element) const {
  const bool is_last = element + 1 == elements.size();
  return std::span(cells_)
      .first(is_last ? cells_.size() : elements[element + 1].first_cell)
      .subspan(elements[element].first_cell);
}

std::string_view ElementTable::value(std::size_t element, std::size_t attribute) const {
  const std::span<const Cell> cells = cells_of(element);
  const auto found = std::ranges::find(cells, attribute, &Cell::attribute);
  return found == cells.end() ? attributes[attribute].default_value : found->text;
}

std::optional<std::size_t> ElementTable::find(std::string_view lower_name) const {
  auto found = std::ranges::find(attributes, lower_name, &Attribute::name);
  if (found == attributes.end()) {
    found = std::ranges::find(attributes, lower_name, [](const Attribute& attribute) {
      return lower_case(attribute.name);
    });
  }
  if (found == attributes.end()) return std::nullopt;
  return found - attributes.begin();
}

std::optional<LabelledNodes> label_nodes(std::span<const std::string_view> labels,
                                         const Lines& lines) {
  const auto is_label = [](std::string_view text) { return !text.empty() && is_printable(text); };
  if (!std::ranges::all_of(labels, is_label)) return std::nullopt;
  LabelledNodes nodes = order_nodes(labels, [&](std::size_t) { return std::cref(lines); });
  if (nodes.vertices.count != std::ssize(labels)) return std::nullopt;
  return nodes;
}

std::optional<AttributedGraph> parse_attributed(const InputFile& file, GraphFormat format,
                                                const Monitor& monitor) {
  if (format == GraphFormat::graphml) return parse_graphml(file, monitor);
  if (format == GraphFormat::gml) return parse_gml(file, monitor);
  if (format == GraphFormat::networkx) return parse_networkx(file, monitor);
  return std::nullopt;
}

ColumnSample sample_attributed(const AttributedGraph& graph, const ReadOptions& options,
                               std::size_t rows) {
  const AttributeColumns table(graph);
  ColumnSample sample{.heading = table.heading(),
                      .options = table.spell_out(options),
                      .direction = graph.direction};
  for (std::size_t edge = 0; edge < std::min(rows, graph.edges.elements.size()); ++edge) {
    sample.rows.push_back(table.row(edge));
  }
  return sample;
}

GraphFile read_attributed(const AttributedGraph& graph, const ReadOptions& options) {
  Findings findings;
  std::vector<Edge> edges;
  LabelledNodes nodes;
  std::vector<Position> positions;
  if (graph.format == GraphFormat::networkx) {
    VertexLabels keys;
    edges = read_attributed_edges(
        graph, options, findings,
        [&](std::string_view label, const Lines& lines) { return keys.key_of(label, lines); });
    keys.merge_spellings(edges, options.labels, graph.start);
    nodes.vertices = keys.number_vertices(edges);
  } else {
    const auto node_of_id = index_nodes(graph);
    nodes = choose_labels(graph);
    positions = choose_positions(graph, nodes);
    edges = read_attributed_edges(
        graph, options, findings, [&](std::string_view id, const Lines& lines) {
          const auto found = node_of_id.find(id);
          if (found != node_of_id.end()) return nodes.vertex_of_node[found->second];
          lines.fail(fmt::format("this edge ends at {}, which is not a node", excerpt(id)));
        });
  }
  findings.labels = std::move(nodes.vertices.labels);
  findings.first_label = nodes.vertices.first_label;
  GraphFile result = assemble(graph.start.file(), nodes.vertices.count, std::move(edges),
                              std::move(findings), options);
  result.positions = std::move(positions);
  return result;
}

}  // namespace runnel::detail::io
