// Edge lists, CSV and TSV: a row an edge. The preamble says where the rows start and what the
// columns are; from there on, every line is an edge, empty, a comment or an error.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "io/bytes/lines.hpp"
#include "io/bytes/numbers.hpp"
#include "io/graphs/readers.hpp"
#include "io/graphs/vertex_labels.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/kept_columns.hpp"
#include "io/tables/link_directions.hpp"

namespace runnel::detail::io {
namespace {

// NA, a dash and their like stand for a missing end among numbers or quoted labels. Among bare
// names, NA is Namibia. Which it is can be known only once the whole column has been seen.

class MissingEnds {
 public:
  /// `end` is 0 for a source and 1 for a target.
  void note(int end, std::string_view label, bool is_quoted, const Lines& line) {
    Column& column = columns_[end];
    if (is_digit(label.front()) || (label.front() == '-' && is_digit(label.back()))) {
      column.has_numbers = true;
    } else if (!may_be_missing(label) &&
               label.find_first_not_of(".-?<=>") != std::string_view::npos) {
      (is_quoted ? column.has_quoted_names : column.has_bare_names) = true;
    } else if (!is_quoted && is_one_of(label, {"\\N", "#N/A", "<NA>"})) {
      fail(line);  // No one's name.
    } else if (std::optional<Lines>& first = is_quoted ? column.quoted_na : column.bare_na;
               !first) {
      first = line;
    }
  }

  void finish() const {
    for (const int end : {0, 1}) {
      const Column& own = columns_[end];
      const bool has_others = own.has_numbers || own.has_quoted_names || own.has_bare_names;
      const Column& others = has_others ? own : columns_[1 - end];
      if (others.has_bare_names) continue;
      if (own.bare_na) fail(*own.bare_na);
      if (own.quoted_na && !others.has_quoted_names) fail(*own.quoted_na);
    }
  }

 private:
  struct Column {
    bool has_numbers = false;
    bool has_quoted_names = false;
    bool has_bare_names = false;
    std::optional<Lines> quoted_na;
    std::optional<Lines> bare_na;
  };

  [[noreturn]] static void fail(const Lines& line) {
    line.fail(
        fmt::format("an end of the edge {} seems to be missing; remove such rows, unless that "
                    "is truly a vertex's name",
                    excerpt(line.text())),
        {{"labels", "text"}});
  }

  std::array<Column, 2> columns_;
};

/// Fails if the rows look more like those of a matrix, or of measurements, than like edges.
void check_is_no_table_of_numbers(const Heading& heading) {
  const auto fail = [&](std::string_view why) {
    heading.line.fail(fmt::format("this could be edges or another table of numbers, since {}", why),
                      {{"format", "matrix"}, {"format", "edges"}});
  };
  constexpr std::size_t fewest_zeros = 3;
  for (const std::size_t margin : {0, 1}) {
    const std::size_t side = std::min(heading.rows.size(), heading.width - margin);
    std::size_t zeros = 0;
    for (std::size_t i = 0; i < side && i + margin < heading.rows[i].cells.size(); ++i) {
      zeros += parse_number(heading.rows[i].cells[i + margin]) == 0 ? 1 : 0;
    }
    if (zeros == side && side >= fewest_zeros) fail("its diagonal is zero as in a matrix");
  }
  if (!heading.names.empty() && !are_default_names(heading.names)) return;
  for (const std::size_t end : {0, 1}) {
    for (const std::string_view cell : heading.cells_in(end)) {
      const double value = parse_number(cell).value_or(0);
      if ((std::isinf(value) || value != std::trunc(value)) && !std::isnan(value) &&
          heading.is_numeric(0) && heading.is_numeric(1)) {
        fail(fmt::format("{} would be a vertex", excerpt(cell)));
      }
    }
  }
}

class EdgeListReader {
 public:
  EdgeListReader(const Table& table, const ReadOptions& options)
      : options_(options),
        separator_(table.separator),
        preamble_(read_preamble(table, options.first_line)),
        directions_(preamble_.heading, options),
        columns_(choose_columns()),
        lines_(preamble_.body),
        weights_(table.separator, table.decimal),
        kept_(preamble_.heading, columns_, weights_),
        kept_back_(kept_),
        batch_(rows_in_batch, Row{.fields = Fields(table.separator), .line = lines_}) {
    const auto has_twin = [&](std::size_t column) { return directions_.twin_of(column) != column; };
    has_twins_ = (columns_.weight && has_twin(*columns_.weight)) ||
                 std::ranges::any_of(columns_.kept, has_twin) ||
                 std::ranges::any_of(columns_.terms, has_twin);
    back_columns_ = columns_;
    if (columns_.weight) back_columns_.weight = directions_.twin_of(*columns_.weight);
    if (columns_.ignored_weight)
      back_columns_.ignored_weight = directions_.twin_of(*columns_.ignored_weight);
    for (std::size_t& column : back_columns_.kept) column = directions_.twin_of(column);
    for (std::size_t& column : back_columns_.terms) column = directions_.twin_of(column);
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
    findings_.kept = std::move(kept_).finish(lines_.file());
    if (has_twins_) findings_.kept_back = std::move(kept_back_).finish(lines_.file());
    missing_.finish();
    check_header_is_no_edge();
    check_edge_is_no_header();
    check_commented_counts();
    labels_.merge_spellings(edges_, options_.labels, lines_);

    const std::size_t rows = edges_.size();
    Vertices vertices = number_vertices();
    if (edges_.size() < rows) forget_first_row();
    for (const std::size_t row : reversed_rows_) std::swap(edges_[row].source, edges_[row].target);
    directions_.finish(edges_, findings_.undirected_edges);

    findings_.record = columns_.record(GraphFormat::edges, preamble_.heading);
    findings_.record.skipped_lines = preamble_.skipped_lines;
    findings_.direction = preamble_.direction;
    findings_.labels = std::move(vertices.labels);
    findings_.first_label = vertices.first_label;
    if (const std::optional<std::size_t> column = directions_.column()) {
      findings_.record.direction_column = preamble_.heading.name_of(*column);
      if (findings_.direction != Direction::undirected) findings_.direction = Direction::directed;
    }
    return assemble(lines_.file(), vertices.count, std::move(edges_), std::move(findings_),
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

  [[nodiscard]] EdgeColumns choose_columns() {
    const bool is_said_to_be_edges =
        options_.format == GraphFormat::edges || options_.labels == LabelKind::text ||
        !options_.source_column.empty() || !options_.weight_column.empty() ||
        names_both_ends(preamble_.heading.names);
    if (!is_said_to_be_edges) check_is_no_table_of_numbers(preamble_.heading);
    return directions_.choose_columns();
  }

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
    while (numeric_.size() < preamble_.heading.width)
      numeric_.push_back(preamble_.heading.is_numeric(numeric_.size()));
    for (std::size_t column = 0; column < numeric_.size(); ++column) {
      if (numeric_[column] && !is_number(fields()[column])) return;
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
    if (options_.labels != LabelKind::text) {
      missing_.note(0, row.source.label, row.fields.is_quoted(columns_.source), lines_);
      missing_.note(1, row.target.label, row.fields.is_quoted(columns_.target), lines_);
    }
    const Ways ways =
        directions_.looks_at_rows() ? directions_.ways_of(row.fields, lines_) : Ways{};
    const EdgeColumns& along = ways.forward ? columns_ : back_columns_;
    if (!ways.forward) reversed_rows_.push_back(edges_.size());
    if (ways.forward && ways.backward) findings_.undirected_edges.push_back(edges_.size());
    edges_.emplace_back().weight =
        ways.forward || ways.backward ? along.weight_in(row.fields, weights_, lines_) : infinity;
    kept_.add(along, row.fields, lines_, edges_.back().weight < infinity);
    if (has_twins_) {
      findings_.weights_back.push_back(
          ways.backward ? back_columns_.weight_in(row.fields, weights_, lines_) : infinity);
      kept_back_.add(back_columns_, row.fields, lines_, ways.forward && ways.backward);
    }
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

  /// "node1,node2" is a header, unless those turn out to be vertices.
  void check_header_is_no_edge() const {
    const Heading& heading = preamble_.heading;
    if (heading.names.empty() || options_.first_line == FirstLine::header) return;
    const bool has_number_for_end =
        !are_default_names(heading.names) &&
        (is_number(heading.names[columns_.source]) || is_number(heading.names[columns_.target]));
    if (has_number_for_end || (columns_.weight && heading.names[*columns_.weight] == "?")) {
      heading.fail_as_header_or_edge("this line could be a header or an edge");
    }
    for (const std::size_t column : {columns_.source, columns_.target}) {
      if (!labels_.has_name(heading.names[column])) continue;
      heading.fail_as_header_or_edge(
          fmt::format("this looks like a header, but {} is also a vertex below",
                      excerpt(heading.names[column])));
    }
  }

  /// "Person,Friend" is an edge only if one of those turns out to be a vertex.
  void check_edge_is_no_header() const {
    const Heading& heading = preamble_.heading;
    if (!heading.names.empty() || options_.first_line != FirstLine::automatic || edges_.size() < 2)
      return;
    const auto cells = std::span(heading.rows.front().cells).first(heading.width);
    const bool may_be_names =
        std::ranges::none_of(cells, is_number) ||
        (are_default_names(cells) && (separator_ != whitespace || cells.size() > 2)) ||
        (names_end(cells[0]) && names_end(cells[1]));
    if (!may_be_names) return;
    const auto is_first_end = [&](std::int32_t key) {
      return key == edges_[0].source || key == edges_[0].target;
    };
    const auto meets_first = [&](const Edge& edge) {
      return is_first_end(edge.source) || is_first_end(edge.target);
    };
    if (std::ranges::any_of(std::span(edges_).subspan(1), meets_first)) return;
    heading.fail_as_header_or_edge(
        fmt::format("this line could be a header or an edge, since neither {} nor {} comes again",
                    excerpt(cells[columns_.source]), excerpt(cells[columns_.target])));
  }

  /// Once the first row has turned out to hold counts.
  void forget_first_row() {
    for (LinkColumn& column : findings_.kept) {
      if (!column.values.empty()) column.values.erase(column.values.begin());
    }
    for (std::vector<std::size_t>* rows : {&reversed_rows_, &findings_.undirected_edges}) {
      std::erase(*rows, 0);
      for (std::size_t& row : *rows) --row;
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
  char separator_;
  Preamble preamble_;
  /// Runnel's own `long` format, whose labels are guarded against spreadsheets.
  bool is_long_result_ =
      preamble_.heading.names == std::vector<std::string>{"origin", "destination", "distance"};
  LinkDirections directions_;
  EdgeColumns columns_;
  EdgeColumns back_columns_;  ///< Those that the way back is read from.
  bool has_twins_ = false;
  std::vector<bool> numeric_;
  Lines lines_;
  WeightParser weights_;
  KeptColumns kept_;
  KeptColumns kept_back_;
  MissingEnds missing_;
  std::vector<Row> batch_;
  std::size_t waiting_rows_ = 0;
  VertexLabels labels_;
  std::vector<Edge> edges_;
  std::vector<std::size_t> reversed_rows_;
  Findings findings_;
};

}  // namespace

GraphFile read_edge_list(const Table& table, const ReadOptions& options) {
  return EdgeListReader(table, options).read();
}

}  // namespace runnel::detail::io
