// Edge lists, CSV and TSV: a row an edge. The preamble says where the rows start and what the
// columns are; from there on, every line is an edge, empty, a comment or an error.
#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "io/assemble.hpp"
#include "io/numbers.hpp"
#include "io/preamble.hpp"
#include "io/readers.hpp"
#include "io/vertex_labels.hpp"

namespace runnel::detail::io {
namespace {

class EdgeListReader {
 public:
  EdgeListReader(const Table& table, const ReadOptions& options)
      : options_(options),
        preamble_(read_preamble(table, options.first_line)),
        columns_(choose_columns(preamble_.heading, options)),
        lines_(preamble_.body),
        weights_(table.separator),
        batch_(rows_in_batch, Row{.fields = Fields(table.separator), .line = lines_}) {
    // The first rows tend to be the shortest, so this is seldom too little.
    const std::string_view first = table.sample.front().line.text();
    const std::string_view last = table.sample.back().line.text();
    const std::int64_t row_bytes = (last.end() - first.begin()) / std::ssize(table.sample);
    edges_.reserve(std::ssize(lines_.file().text()) / std::max<std::int64_t>(row_bytes, 8));
  }

  GraphFile read() {
    while (lines_.next()) {
      if (split_row()) {
        add_edge();
      } else {
        ++preamble_.skipped_lines;
      }
    }
    settle_ends();
    weights_.finish(lines_.file());
    check_header_is_no_edge();
    check_commented_counts();

    Vertices vertices = number_vertices();
    Findings findings{.record = columns_.record(GraphFormat::edges, preamble_.heading),
                      .direction = preamble_.direction,
                      .labels = std::move(vertices.labels),
                      .first_label = vertices.first_label};
    findings.record.skipped_lines = preamble_.skipped_lines;
    if (columns_.direction && preamble_.direction != Direction::undirected) {
      findings.direction = Direction::directed;
      findings.undirected_edges = std::move(undirected_rows_);
    }
    return assemble(lines_.file(), vertices.count, std::move(edges_), std::move(findings),
                    options_);
  }

 private:
  /// The ends of a few rows are looked up together, so that their waits for memory overlap.
  static constexpr std::size_t rows_in_batch = 16;

  struct Row {
    Fields fields;
    Lines line;
    VertexLabels::Request source;
    VertexLabels::Request target;
  };

  [[nodiscard]] Fields& fields() { return batch_[waiting_rows_].fields; }

  [[nodiscard]] bool fields_fit() {
    const std::size_t width = preamble_.heading.width;
    return fields().size() >= width && fields().filled_size() <= width;
  }

  /// False for a line that holds no row.
  bool split_row() {
    if (const std::string_view text = trim(lines_.text()); is_comment(text)) {
      check_comment(text);
      return false;
    }
    if (!fields().split(lines_.text())) lines_.fail(bad_quotes);
    if (fields().filled_size() == 0) return false;
    if (!fields_fit()) {
      lines_.fail(fmt::format("expected {} fields, but found {} in {}", preamble_.heading.width,
                              fields().size(), excerpt(lines_.text())));
    }
    return true;
  }

  /// A comment shaped like a row may be an edge from a vertex such as "#5".
  void check_comment(std::string_view text) {
    if (!fields().split(comment_text(text)) || !fields_fit()) return;
    for (std::size_t column = 0; column < preamble_.numeric.size(); ++column) {
      if (preamble_.numeric[column] && !is_number(fields()[column])) return;
    }
    lines_.fail(
        fmt::format("{} could be a comment or an edge; remove it, or put its first field "
                    "in quotes",
                    excerpt(text)));
  }

  [[nodiscard]] std::string_view label_in(std::string_view field) const {
    return is_long_result_ ? unguard_formula(field) : field;
  }

  void add_edge() {
    Row& row = batch_[waiting_rows_];
    row.line = lines_;
    row.source = labels_.request(label_in(row.fields[columns_.source]));
    row.target = labels_.request(label_in(row.fields[columns_.target]));
    if (row.source.label.empty() || row.target.label.empty()) {
      lines_.fail("an end of the edge is missing");
    }
    edges_.push_back({.weight = columns_.weight_in(row.fields, weights_, lines_)});
    if (columns_.direction) note_direction(row.fields[*columns_.direction]);
    if (++waiting_rows_ == rows_in_batch) settle_ends();
  }

  void settle_ends() {
    const std::span<Edge> edges = std::span(edges_).last(waiting_rows_);
    for (std::size_t row = 0; row < edges.size(); ++row) {
      edges[row].source = labels_.key_of(batch_[row].source, batch_[row].line);
      edges[row].target = labels_.key_of(batch_[row].target, batch_[row].line);
    }
    waiting_rows_ = 0;
  }

  void note_direction(std::string_view cell) {
    const std::string type = lower_case(cell);
    if (type == "undirected") {
      undirected_rows_.push_back(edges_.size() - 1);
    } else if (type != "directed" && !type.empty()) {
      lines_.fail(fmt::format("the type {} is neither Directed nor Undirected", excerpt(type)));
    }
  }

  /// "node1,node2" is a header, unless those turn out to be vertices.
  void check_header_is_no_edge() const {
    const Heading& heading = preamble_.heading;
    if (heading.names.empty() || options_.first_line == FirstLine::header) return;
    const bool has_number_for_end =
        is_number(heading.names[columns_.source]) || is_number(heading.names[columns_.target]);
    const bool lacks_weight =
        columns_.weight &&
        is_one_of(lower_case(heading.names[*columns_.weight]), {"na", "n/a", "null", "none", "?"});
    if (has_number_for_end || lacks_weight) {
      heading.line.fail("this line could be a header or an edge",
                        {{"first-line", "header"}, {"first-line", "edge"}});
    }
    for (const std::size_t column : {columns_.source, columns_.target}) {
      if (!labels_.has_name(heading.names[column])) continue;
      heading.line.fail(fmt::format("this looks like a header, but {} is also a vertex below",
                                    excerpt(heading.names[column])),
                        {{"first-line", "header"}, {"first-line", "edge"}});
    }
  }

  void check_commented_counts() const {
    const std::optional<CountsLine>& counts = preamble_.commented_counts;
    if (!counts || std::ssize(edges_) >= counts->edges) return;
    counts->line.fail(
        fmt::format("the file is cut short: this line declares {} edges, but {} follow; if it was "
                    "cut on purpose, remove this line",
                    counts->edges, edges_.size()));
  }

  Vertices number_vertices() {
    if (!preamble_.counts) return labels_.number_vertices(edges_);
    const CountsLine& counts = *preamble_.counts;
    const std::span<Edge> rows = std::span(edges_).subspan(counts.could_be_edge ? 1 : 0);
    const bool rows_fit = std::ssize(rows) == counts.edges;
    std::optional<Vertices> declared;
    if (rows_fit) declared = labels_.number_declared(rows, counts.vertices);
    if (!declared && counts.could_be_edge && options_.first_line != FirstLine::counts) {
      return labels_.number_vertices(edges_);
    }

    if (!rows_fit) {
      counts.line.fail(fmt::format("{}this line declares {} edges, but {} follow",
                                   std::ssize(rows) < counts.edges ? "the file is cut short: " : "",
                                   counts.edges, rows.size()));
    }
    Vertices vertices = declared ? std::move(*declared) : labels_.number_vertices(rows);
    if (!declared && (!labels_.has_names() || vertices.count != counts.vertices)) {
      counts.line.fail(
          fmt::format("the labels below do not fit the {} vertices that this line "
                      "declares",
                      counts.vertices));
    }
    if (counts.could_be_edge) edges_.erase(edges_.begin());
    return vertices;
  }

  const ReadOptions& options_;
  Preamble preamble_;
  /// Runnel's own `long` format, whose labels are guarded against spreadsheets.
  bool is_long_result_ =
      preamble_.heading.names == std::vector<std::string>{"origin", "destination", "distance"};
  EdgeColumns columns_;
  Lines lines_;
  WeightParser weights_;
  std::vector<Row> batch_;
  std::size_t waiting_rows_ = 0;
  VertexLabels labels_;
  std::vector<Edge> edges_;
  std::vector<std::size_t> undirected_rows_;
};

}  // namespace

GraphFile read_edge_list(const Table& table, const ReadOptions& options) {
  return EdgeListReader(table, options).read();
}

}  // namespace runnel::detail::io
