#include <algorithm>
#include <utility>

#include "io/bytes/npy.hpp"
#include "io/bytes/text.hpp"
#include "io/graphs/attributed_graph.hpp"
#include "io/graphs/readers.hpp"
#include "io/tables/column_names.hpp"
#include "runnel/io.hpp"

namespace runnel {
namespace {

namespace io = detail::io;

using Cells = std::vector<std::vector<std::string>>;

void show_rows(Cells rows, GraphPreview& preview) {
  std::size_t width = preview.columns.size();
  for (const std::vector<std::string>& row : rows) {
    if (preview.columns.empty()) width = std::max(width, std::min(row.size(), preview_columns));
  }
  for (std::vector<std::string>& row : rows) {
    row.resize(width);
    for (std::string& cell : row) cell = io::abridge(cell);
  }
  preview.rows = std::move(rows);
}

/// The first rows that are not above the line.
Cells cells_from(const io::Table& table, std::int64_t line) {
  Cells rows;
  for (const io::SampleRow& row : table.sample) {
    if (row.line.number() >= line && rows.size() < preview_rows) rows.push_back(row.cells);
  }
  return rows;
}

/// Where the preamble is in doubt, every line is shown as a row.
io::ColumnSample sample_edge_list(const io::Table& table, const ReadOptions& options,
                                  GraphPreview& preview) {
  try {
    io::Preamble preamble = io::read_preamble(table, options.first_line);
    return {.heading = std::move(preamble.heading),
            .rows = cells_from(table, preamble.body.number() + 1),
            .options = options,
            .direction = preamble.direction};
  } catch (const InputError& error) {
    preview.doubt = error;
    std::vector<std::string> last_row = table.sample.back().cells;
    last_row.resize(table.width);
    return {.heading = {.line = table.sample.back().line,
                        .first_row = std::move(last_row),
                        .width = table.width},
            .rows = cells_from(table, 0),
            .options = options};
  }
}

/// False if they are in doubt.
bool try_columns(const io::Heading& heading, const ReadOptions& options, GraphPreview& preview) {
  try {
    const io::EdgeColumns columns = io::choose_columns(heading, options);
    preview.source = columns.source;
    preview.target = columns.target;
    preview.weight = columns.weight;
    return true;
  } catch (const InputError& error) {
    if (!preview.doubt) preview.doubt = error;
    return false;
  }
}

void show_columns(io::ColumnSample sample, GraphPreview& preview) {
  const io::Heading& heading = sample.heading;
  if (!try_columns(heading, sample.options, preview)) {
    // The ends may be clear though the weight is not.
    sample.options.weight_column.clear();
    sample.options.unweighted = true;
    try_columns(heading, sample.options, preview);
  }
  for (std::size_t column = 0; column < heading.width; ++column) {
    preview.columns.push_back(heading.name_of(column));
  }
  preview.has_header = !heading.names.empty();
  preview.direction = sample.direction;
  show_rows(std::move(sample.rows), preview);
}

Cells first_words(io::Lines lines) {
  Cells rows;
  io::Fields words;
  while (rows.size() < preview_rows && lines.next()) {
    words.split(lines.text());
    rows.emplace_back(words.begin(), words.end());
  }
  return rows;
}

}  // namespace

GraphPreview preview_graph_file(const std::filesystem::path& path, const ReadOptions& options) {
  using enum GraphFormat;
  const io::InputFile file(path, options.monitor, options.encoding);
  GraphPreview preview{.format = io::format_of(file, options)};
  if (preview.format == edges_bin || preview.format == dense_u8 || preview.format == npz ||
      preview.format == prepared || io::looks_like_npy(file)) {
    return preview;
  }
  io::require_text(file);
  if (preview.format == tntp) {
    show_columns(io::sample_tntp(file, options, preview_rows), preview);
  } else if (const auto graph = io::parse_attributed(file, preview.format, options.monitor)) {
    show_columns(io::sample_attributed(*graph, options, preview_rows), preview);
  } else if (preview.format == edges) {
    const io::Table table = io::sample_table(file, options.monitor, options);
    show_columns(sample_edge_list(table, options, preview), preview);
  } else if (preview.format == matrix) {
    show_rows(cells_from(io::sample_table(file, options.monitor, options), 0), preview);
  } else {
    show_rows(first_words(io::Lines(file, options.monitor)), preview);
  }
  file.check_unchanged();
  return preview;
}

}  // namespace runnel
