// A graph whose nodes and edges have named attributes, as GraphML, GML and NetworkX store it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "io/graphs/readers.hpp"
#include "io/graphs/vertex_labels.hpp"

namespace runnel::detail::io {

/// How deep the lists of GML and the values of a dictionary may lie within each other.
inline constexpr int most_nesting = 256;

/// Nodes or edges as the rows of a table, which holds only the cells that the file gives.
class ElementTable {
 public:
  struct Element {
    std::int64_t offset = 0;  ///< Where it starts in the file's text.
    std::string_view id;      ///< A node's own, or that of an edge's source.
    std::string_view target;
    Direction direction = Direction::automatic;  ///< An edge's own, if it has one.
    std::size_t first_cell = 0;
  };
  struct Attribute {
    std::string name;
    std::string_view default_value;
    std::optional<std::size_t> last_cell;  ///< Empty until an element has this attribute.
  };
  struct Cell {
    std::size_t attribute = 0;
    std::string_view text;
  };

  /// The number of the attribute with this name, which must outlive the table.
  std::size_t declare(std::string_view name);
  /// Adds an element with no cells. Throws MemoryError rather than outgrow the memory.
  Element& add(std::int64_t offset, const InputFile& file);
  /// The last element's cell, which is empty at first.
  std::string_view& cell(std::size_t attribute);

  [[nodiscard]] std::span<const Cell> cells_of(std::size_t element) const;
  /// Empty where the element has no value and the attribute no default.
  [[nodiscard]] std::string_view value(std::size_t element, std::size_t attribute) const;
  /// In any case, though a name that is all in lower case wins.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view lower_name) const;

  std::vector<Element> elements;
  std::vector<Attribute> attributes;

 private:
  std::vector<Cell> cells_;
  std::unordered_map<std::string_view, std::size_t> attribute_of_name_;
};

struct AttributedGraph {
  Lines start;  ///< Before the first line of the file.
  GraphFormat format = GraphFormat::automatic;
  std::int64_t offset = 0;  ///< Where the graph starts in the file's text.
  Direction direction = Direction::automatic;
  ElementTable nodes;  ///< NetworkX lists none: its vertices are the ends that appear.
  ElementTable edges;
  /// The first of these attributes that tells all the nodes apart labels them. Else the ids do.
  std::vector<std::string_view> label_names;
  std::vector<Position> drawing;  ///< Of the nodes that are drawn, in order.
  std::int64_t skipped_lines = 0;
  /// Text that cells point into, beside the file's own.
  std::shared_ptr<const void> document;
  std::deque<std::string> decoded;

  /// Throws InputError about the line that holds this byte of the file's text.
  [[noreturn]] void fail_at(std::int64_t byte, std::string_view cause) const {
    Lines lines = start;
    lines.advance_to(byte);
    lines.fail(cause);
  }
};

[[nodiscard]] AttributedGraph parse_graphml(const InputFile& file, const Monitor& monitor);
[[nodiscard]] AttributedGraph parse_gml(const InputFile& file, const Monitor& monitor);
[[nodiscard]] AttributedGraph parse_networkx(const InputFile& file, const Monitor& monitor);
/// Nothing for any other format than those three.
[[nodiscard]] std::optional<AttributedGraph> parse_attributed(const InputFile& file,
                                                              GraphFormat format,
                                                              const Monitor& monitor);

/// Chooses the labels, the weights and the positions among the attributes.
[[nodiscard]] GraphFile read_attributed(const AttributedGraph& graph, const ReadOptions& options);
[[nodiscard]] ColumnSample sample_attributed(const AttributedGraph& graph,
                                             const ReadOptions& options, std::size_t rows);

struct LabelledNodes {
  Vertices vertices;
  std::vector<std::int32_t> vertex_of_node;
};

/// Puts the nodes in the order of an edge list's vertices, if these labels tell them all apart.
[[nodiscard]] std::optional<LabelledNodes> label_nodes(std::span<const std::string_view> labels,
                                                       const Lines& lines);

/// Decodes `&#246;` and the five names of XML, such as `&amp;`.
[[nodiscard]] std::string without_entities(std::string_view text);

/// What Python printed, without quotes or a type: `'4'` and `np.float64(4)` are 4. None is empty.
[[nodiscard]] std::string_view python_value(std::string_view text);

}  // namespace runnel::detail::io
