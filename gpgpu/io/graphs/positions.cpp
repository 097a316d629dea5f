// Coordinates of vertices: DIMACS's `v id x y` under `p aux sp co n`, or else a table, of which a
// TNTP node file is one whose rows end in `;`.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "core/host_memory.hpp"
#include "graph/graph_data.hpp"
#include "io/graphs/readers.hpp"
#include "io/tables/column_names.hpp"
#include "runnel/io.hpp"

namespace runnel::detail::io {
namespace {

class Placer {
 public:
  Placer(const InputFile& file, const Graph& graph, char separator)
      : graph_(graph), coordinates_(separator, "coordinate") {
    const std::vector<std::string>& labels = graph.data().labels;
    for (std::int64_t vertex = 0; vertex < std::ssize(labels); ++vertex) {
      vertex_of_label_.emplace(labels[vertex], vertex);
    }
    require_host_memory(file.name(), static_cast<double>(graph.vertex_count()) * sizeof(Position));
    result_.positions.assign(graph.vertex_count(), {std::nan(""), std::nan("")});
  }

  [[nodiscard]] std::optional<std::int64_t> find(std::string_view label) const {
    if (vertex_of_label_.empty()) return graph_.find(label);
    const auto found = vertex_of_label_.find(label);
    return found == vertex_of_label_.end() ? std::nullopt : std::optional(found->second);
  }

  /// A row with neither coordinate leaves its vertex unplaced.
  void place(const Lines& lines, std::string_view label, std::string_view x, std::string_view y) {
    if (x.empty() && y.empty()) return;
    const Position position{read_coordinate(x, lines), read_coordinate(y, lines)};
    const std::optional<std::int64_t> vertex = find(label);
    if (!vertex) {
      ++result_.unknown_labels;
      return;
    }
    Position& known = result_.positions[*vertex];
    if (std::isnan(known.x)) {
      known = position;
      ++result_.placed;
    } else if (known.x != position.x || known.y != position.y) {
      lines.fail(fmt::format("{} has another position above", excerpt(label)));
    }
  }

  PositionsFile finish(const InputFile& file) {
    coordinates_.finish(file);
    if (result_.placed == 0) file.fail("none of its labels is a vertex of the graph");
    return std::move(result_);
  }

 private:
  double read_coordinate(std::string_view text, const Lines& lines) {
    if (!std::isfinite(parse_number(trim(text)).value_or(infinity))) {
      lines.fail(fmt::format("the coordinate {} is not a finite number", excerpt(text)));
    }
    return coordinates_.parse(text, lines);
  }

  const Graph& graph_;
  std::unordered_map<std::string_view, std::int64_t> vertex_of_label_;
  WeightParser coordinates_;
  PositionsFile result_;
};

/// Whether the fields are "p aux sp co n".
bool declares_coordinates(const Fields& fields) {
  return fields.size() == 5 && lower_case(fields[0]) == "p" && lower_case(fields[3]) == "co";
}

PositionsFile read_dimacs_positions(Lines lines, std::string_view count, const Graph& graph) {
  const Lines problem_line = lines;
  Placer placer(lines.file(), graph, whitespace);
  Fields fields;
  std::int64_t rows = 0;
  for (; next_dimacs_statement(lines); ++rows) {
    if (!fields.split(lines.text()) || fields.size() != 4 || lower_case(fields[0]) != "v") {
      lines.fail(fmt::format("expected \"v VERTEX X Y\", not {}", excerpt(lines.text())));
    }
    placer.place(lines, fields[1], fields[2], fields[3]);
  }
  if (parse_count(count) != rows) {
    problem_line.fail(
        fmt::format("this line declares {} vertices, but {} follow", excerpt(count), rows));
  }
  return placer.finish(lines.file());
}

struct PositionColumns {
  std::size_t x = 1;
  std::size_t y = 2;
  std::vector<std::string> names = {"id", "x", "y"};
};

std::optional<std::size_t> column_with(const std::vector<std::string>& names,
                                       std::initializer_list<std::string_view> words) {
  for (const std::string_view word : words) {
    const auto found =
        std::ranges::find_if(names, [&](const std::string& name) { return has_word(name, word); });
    if (found != names.end()) return found - names.begin();
  }
  return std::nullopt;
}

std::optional<PositionColumns> named_axes(const SampleRow& row) {
  const auto x = column_with(row.cells, {"x", "lon", "lng", "long", "longitude", "easting"});
  const auto y = column_with(row.cells, {"y", "lat", "latitude", "northing"});
  if (!x || !y || x == y) return std::nullopt;
  return PositionColumns{*x, *y, {row.cells.data(), row.cells.data() + row.filled_size}};
}

/// A TNTP row's closing `;` is no cell.
std::string_view position_text(std::string_view line, char separator) {
  return separator == ';' ? line : line.substr(0, line.find_last_not_of("; \t") + 1);
}

/// Calls visit(lines, fields) for each row after `lines`.
template <typename Visit>
void for_each_position_row(Lines lines, char separator, std::size_t width, Visit visit) {
  Fields fields(separator);
  while (lines.next()) {
    const std::string_view text = trim(lines.text());
    if (is_comment(text) || text.starts_with('~')) continue;
    if (!fields.split(position_text(lines.text(), separator))) lines.fail(bad_quotes);
    if (fields.filled_size() == 0) continue;
    if (fields.size() < width || fields.filled_size() > width) {
      lines.fail(fmt::format("expected {} fields, but found {} in {}", width, fields.size(),
                             excerpt(text)));
    }
    visit(lines, fields);
  }
}

/// The table's first rows, cut as the rest will be.
Table sample_positions(const InputFile& file, const Monitor& monitor) {
  Table table = sample_table(file, monitor);
  const SampleRow& last = table.sample.back();
  if (table.separator == ';' && last.filled_size == 1) table.separator = whitespace;
  if (table.separator == '\t' && trim(last.line.text()).ends_with(';'))
    table.separator = whitespace;
  Fields fields(table.separator);
  for (SampleRow& row : table.sample) {
    fields.split(position_text(row.line.text(), table.separator));
    row.cells.assign(fields.begin(), fields.end());
    row.filled_size = fields.filled_size();
  }
  return table;
}

/// The columns, and the line that the rows follow.
std::pair<PositionColumns, Lines> find_position_rows(const Table& table) {
  const std::size_t width = table.sample.back().cells.size();
  const SampleRow* last_tried = nullptr;
  for (const SampleRow& row : table.sample) {
    last_tried = &row;
    if (row.filled_size < 2) continue;
    const std::optional<PositionColumns> named = named_axes(row);
    if (named && row.cells.size() >= width && row.filled_size > 2) return {*named, row.line};
    if (!is_number(row.cells[0]) && !is_number(row.cells[1])) continue;
    if (row.filled_size == 3) return {PositionColumns(), row.before};
    if (is_number(row.cells[0]) || table.separator != whitespace) break;
  }
  last_tried->line.fail(
      "expected rows of a label, x and y, or a header that names x and y or lon and lat");
}

/// The column that holds most of the graph's labels, of those named as labels are if any holds one.
std::size_t find_label_column(const Lines& top, char separator, const PositionColumns& columns,
                              const Placer& placer) {
  const std::size_t width = columns.names.size();
  std::vector<std::unordered_set<std::int64_t>> found(width);
  for_each_position_row(top, separator, width, [&](const Lines&, const Fields& row) {
    for (std::size_t column = 0; column < width; ++column) {
      if (column == columns.x || column == columns.y) continue;
      if (const auto vertex = placer.find(row[column])) found[column].insert(*vertex);
    }
  });
  std::vector<std::tuple<bool, std::size_t, bool>> merits;
  for (std::size_t column = 0; column < width; ++column) {
    const std::string& name = columns.names[column];
    const bool usual =
        column_with({name}, {"node", "vertex", "id", "osmid", "label", "name"}).has_value();
    const bool is_axis = column == columns.x || column == columns.y;
    merits.emplace_back(usual && !found[column].empty(), found[column].size(),
                        !is_axis && !name.empty());
  }
  return std::ranges::max_element(merits) - merits.begin();
}

PositionsFile read_table_positions(const Table& table, const Graph& graph) {
  const std::pair<PositionColumns, Lines> start = find_position_rows(table);
  const PositionColumns& columns = start.first;
  const Lines& top = start.second;
  Placer placer(top.file(), graph, table.separator);
  const std::size_t label = find_label_column(top, table.separator, columns, placer);
  const auto place = [&](const Lines& lines, const Fields& row) {
    placer.place(lines, row[label], row[columns.x], row[columns.y]);
  };
  for_each_position_row(top, table.separator, columns.names.size(), place);
  return placer.finish(top.file());
}

/// Empty for a pipe, which can be read only once.
std::vector<std::string> first_line_cells(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return {};
  std::string line(1024, '\n');
  std::ifstream(file).read(line.data(), std::ssize(line) - 1);
  line.resize(line.find_first_of("\r\n"));
  const std::string_view separators = line.find(',') == std::string::npos ? " \t;" : ",";
  std::vector<std::string> cells(1);
  for (const char letter : line) {
    if (separators.find(letter) == std::string_view::npos) {
      cells.back() += letter;
    } else {
      cells.emplace_back();
    }
  }
  return cells;
}

}  // namespace
}  // namespace runnel::detail::io

namespace runnel {

namespace io = detail::io;

PositionsFile read_positions(const std::filesystem::path& path, const Graph& graph,
                             const Monitor& monitor, std::string_view encoding) {
  const io::InputFile file(path, monitor,
                           encoding.empty() ? std::nullopt : std::optional(encoding));
  io::require_text(file);
  io::Lines lines(file, monitor);
  io::Fields fields;
  if (io::next_dimacs_statement(lines) && fields.split(lines.text()) &&
      io::declares_coordinates(fields)) {
    return file.if_unchanged(io::read_dimacs_positions(lines, fields[4], graph));
  }
  return file.if_unchanged(io::read_table_positions(io::sample_positions(file, monitor), graph));
}

bool holds_coordinates(const std::filesystem::path& file) {
  const std::string name = io::lower_case(file.filename().string());
  for (const std::string ending : {".co", "_node.tntp", "_nodes.tntp"}) {
    if (name.ends_with(ending) || name.ends_with(ending + ".gz")) return true;
  }
  const std::vector<std::string> cells = io::first_line_cells(file);
  const auto names = [&](std::initializer_list<std::string_view> words) {
    return io::column_with(cells, words).has_value();
  };
  const bool has_axes =
      (names({"lon", "lng", "long", "longitude"}) && names({"lat", "latitude"})) ||
      (names({"x", "easting"}) && names({"y", "northing"}) &&
       names({"node", "vertex", "id", "osmid", "label", "name"}));
  return has_axes && !io::names_both_ends(cells);
}

}  // namespace runnel
