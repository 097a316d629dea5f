// Pajek: sections that each start with a `*` line. `*Vertices n` numbers the vertices from 1, and
// the others list edges. A project file also has partitions and vectors, with their own *Vertices.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/graphs/attributed_graph.hpp"
#include "io/graphs/counted_edges.hpp"
#include "io/graphs/readers.hpp"

namespace runnel::detail::io {
namespace {

/// The line's first word in lower case, if it starts a section.
std::string pajek_keyword(std::string_view line) {
  line = trim(line);
  return line.starts_with('*') ? lower_case(line.substr(0, line.find_first_of(" \t:"))) : "";
}

/// What may follow the ends of an edge that has no weight: a time, or how to draw it.
bool is_pajek_parameter(std::string_view word) {
  return !word.empty() && !is_digit(word[0]) &&
         (word[0] == '[' ||
          is_one_of(lower_case(word),
                    {"w",  "c",  "p",   "s",    "a",  "ap", "l",  "lp", "lr", "lphi",
                     "lc", "la", "fos", "font", "h1", "h2", "a1", "a2", "k1", "k2"}));
}

class PajekReader {
 public:
  PajekReader(const InputFile& file, const ReadOptions& options)
      : options_(options), lines_(file, options.monitor) {}

  GraphFile read() {
    skip_section();
    for (bool is_in_network = true; !keyword_.empty();) {
      if (keyword_ == "*network") {
        is_in_network = true;
      } else if (is_one_of(keyword_, {"*partition", "*vector", "*permutation", "*cluster"})) {
        is_in_network = false;
      } else if (keyword_ != "*vertices" || is_in_network) {
        read_section();
        continue;
      }
      skip_section();
    }
    const InputFile& file = lines_.file();
    if (!has_edge_section_) file.fail("there is no *Arcs, *Edges or *Matrix; it may be cut short");
    weights_.finish(file);
    if (options_.zero == Zero::none) {
      for (Edge& edge : edges_) edge.weight = edge.weight == 0 ? infinity : edge.weight;
    }
    findings_.labels = labels();
    GraphFile result = assemble(file, count_, std::move(edges_), std::move(findings_), options_);
    result.positions = positions();
    return result;
  }

 private:
  struct Vertex {
    std::int32_t number = 0;
    std::int64_t line = 0;
    std::string label;
    Position position{infinity, infinity};
  };

  /// Moves to the next line that holds anything. False where that starts a section, whose keyword
  /// is then noted, and at the end of the file.
  bool next_line() {
    keyword_.clear();
    while (lines_.next()) {
      const std::string_view text = trim(lines_.text());
      if (text.starts_with('*')) keyword_ = pajek_keyword(text);
      if (!text.empty() && !is_comment(text)) return keyword_.empty();
      ++findings_.record.skipped_lines;
    }
    return false;
  }

  void split() {
    if (!fields_.split(trim(lines_.text()))) lines_.fail(bad_quotes);
  }

  bool next_row() {
    if (!next_line()) return false;
    split();
    return true;
  }

  void skip_section() {
    while (next_line()) ++findings_.record.skipped_lines;
  }

  void read_section() {
    split();
    if (keyword_ == "*vertices") return read_vertices();
    if (count_ < 0) lines_.fail(fmt::format("expected *Vertices, not {}", excerpt(fields_[0])));
    has_edge_section_ = true;
    const bool is_undirected = keyword_.starts_with("*edges");
    if (keyword_ == "*arcs" || keyword_ == "*edges") return read_edges(is_undirected);
    if (keyword_ == "*arcslist" || keyword_ == "*edgeslist") return read_lists(is_undirected);
    if (keyword_ == "*matrix") return read_matrix_section();
    lines_.fail(fmt::format("the section {} cannot be read", excerpt(fields_[0])));
  }

  [[nodiscard]] std::int32_t vertex_of(std::string_view text) const {
    return CountedEdges::read_vertex(lines_, text, count_);
  }

  void add(const Edge& edge, bool is_undirected) {
    if (is_undirected) findings_.undirected_edges.push_back(edges_.size());
    edges_.push_back(edge);
  }

  /// A second count makes the network two-mode, with that many vertices of the first kind.
  void read_vertices() {
    if (count_ >= 0) lines_.fail("the file holds more than one network");
    if (fields_.size() < 2) lines_.fail("the number of vertices is missing");
    count_ = CountedEdges::read_vertex_count(lines_, fields_[1]);
    if (fields_.size() > 2) first_mode_ = CountedEdges::read_count(lines_, fields_[2]);
    if (first_mode_ > count_) lines_.fail("the first mode has more vertices than the network");
    while (next_row()) {
      Vertex& vertex = vertices_.emplace_back(Vertex{vertex_of(fields_[0]), lines_.number()});
      if (fields_.size() > 1) vertex.label = without_entities(fields_[1]);
      if (fields_.size() < 4) continue;
      vertex.position = {parse_number(fields_[2]).value_or(infinity),
                         parse_number(fields_[3]).value_or(infinity)};
    }
    std::ranges::stable_sort(vertices_, {}, &Vertex::number);
    const auto twice = std::ranges::adjacent_find(vertices_, {}, &Vertex::number);
    if (twice == vertices_.end()) return;
    lines_.file().fail_at(twice[1].line, fmt::format("vertex {} is already on line {}",
                                                     twice->number + 1, twice->line));
  }

  void read_edges(bool is_undirected) {
    const Lines heading = lines_;
    const auto declared = fields_.size() == 2 ? parse_count(fields_[1]) : std::nullopt;
    std::int64_t rows = 0;
    for (; next_row(); ++rows) {
      // In a network of several relations, "2:" may say which one this is.
      const std::span row(fields_.begin() + (fields_[0].ends_with(':') ? 1 : 0), fields_.end());
      const bool has_weight = row.size() > 2 && !is_pajek_parameter(row[2]);
      if (row.size() < 2 || (has_weight && row.size() > 3 && is_number(row[3]))) {
        lines_.fail(fmt::format("expected two vertices and perhaps a weight, not {}",
                                excerpt(lines_.text())));
      }
      findings_.record.weighted |= has_weight;
      add({vertex_of(row[0]), vertex_of(row[1]), has_weight ? weights_.parse(row[2], lines_) : 1},
          is_undirected);
    }
    if (declared && rows != *declared) {
      heading.fail(fmt::format("this line declares {} edges, but {} follow", *declared, rows));
    }
  }

  /// A minus before a vertex only changes how its edge is drawn.
  void read_lists(bool is_undirected) {
    const auto listed = [&](std::string_view text) {
      return vertex_of(text.substr(text.starts_with('-') ? 1 : 0));
    };
    while (next_row()) {
      const std::int32_t source = listed(fields_[0]);
      for (std::size_t i = 1; i < fields_.size(); ++i) {
        add({source, listed(fields_[i])}, is_undirected);
      }
    }
  }

  /// A row may run over several lines. Those of a two-mode network are its first mode, and the
  /// columns its second.
  void read_matrix_section() {
    const Lines heading = lines_;
    const std::int64_t rows = first_mode_ > 0 ? first_mode_ : count_;
    std::int64_t row = 0;
    std::int64_t column = first_mode_;
    while (next_row()) {
      if (row == rows || column + std::ssize(fields_) > count_) {
        lines_.fail(
            fmt::format("this line does not fit a matrix of {} x {}", rows, count_ - first_mode_));
      }
      for (const std::string_view field : fields_) {
        const Edge edge{static_cast<std::int32_t>(row), static_cast<std::int32_t>(column++),
                        weights_.parse(field, lines_)};
        if (edge.weight != 0 || options_.zero == Zero::edge) add(edge, first_mode_ > 0);
      }
      if (column < count_) continue;
      column = first_mode_;
      ++row;
    }
    if (row < rows) heading.fail(fmt::format("the matrix ends after {} of {} rows", row, rows));
    findings_.record.weighted = true;
  }

  /// In the order of the vertices' numbers. Empty unless each has a label of its own.
  [[nodiscard]] std::vector<std::string> labels() const {
    if (std::ssize(vertices_) != count_) return {};
    std::vector<std::string_view> written;
    written.reserve(vertices_.size());
    for (const Vertex& vertex : vertices_) written.emplace_back(vertex.label);
    const std::optional<LabelledNodes> nodes = label_nodes(written, lines_);
    if (!nodes) return {};
    if (nodes->vertices.labels.empty()) return {written.begin(), written.end()};
    std::vector<std::string> labels;
    for (const std::int32_t at : nodes->vertex_of_node)
      labels.push_back(nodes->vertices.labels[at]);
    return labels;
  }

  /// Pajek draws within a unit square, with y down the page. NetworkX writes any coordinates, and
  /// 0 0 where it has none.
  [[nodiscard]] std::vector<Position> positions() const {
    if (std::ssize(vertices_) != count_) return {};
    std::vector<Position> all;
    bool is_drawing = true;
    bool is_blank = true;
    for (const Vertex& vertex : vertices_) {
      const auto [x, y] = all.emplace_back(vertex.position);
      if (!std::isfinite(x) || !std::isfinite(y)) return {};
      is_drawing &= std::min(x, y) >= 0 && std::max(x, y) <= 1;
      is_blank &= x == 0 && y == 0;
    }
    if (is_blank) return {};
    for (Position& position : all) position.y = is_drawing ? 1 - position.y : position.y;
    return all;
  }

  const ReadOptions& options_;
  Lines lines_;
  Fields fields_;
  std::string keyword_;
  WeightParser weights_{whitespace};
  std::int64_t count_ = -1;
  std::int64_t first_mode_ = 0;
  bool has_edge_section_ = false;
  std::vector<Vertex> vertices_;
  std::vector<Edge> edges_;
  Findings findings_{.record = {.format = GraphFormat::pajek, .weighted = false},
                     .direction = Direction::directed,
                     .first_label = 1};
};

}  // namespace

bool looks_like_pajek(Lines lines) {
  for (int tried = 0; tried < 50 && lines.next(); tried += is_comment(lines.text()) ? 0 : 1) {
    const std::string keyword = pajek_keyword(lines.text());
    if (is_one_of(keyword, {"*vertices", "*arcs", "*edges", "*arcslist", "*edgeslist"}))
      return true;
  }
  return false;
}

GraphFile read_pajek(const InputFile& file, const ReadOptions& options) {
  return PajekReader(file, options).read();
}

}  // namespace runnel::detail::io
