// Matrix Market: a banner, `%` comments, a line of sizes, and then entries. A coordinate file lists
// `row column [value]` from 1; an array file lists every value, column by column.
#include <fmt/core.h>

#include <string>
#include <utility>

#include "io/bytes/fields.hpp"
#include "io/graphs/counted_edges.hpp"
#include "io/graphs/readers.hpp"

namespace runnel::detail::io {
namespace {

struct Banner {
  bool array = false;
  bool pattern = false;
  bool symmetric = false;
};

/// The first line that is not empty, in lower case.
std::string banner_text(Lines& lines) {
  while (lines.next() && trim(lines.text()).empty()) {
  }
  return lower_case(trim(lines.text()));
}

bool is_banner(std::string_view text) {
  return text.starts_with("%%matrixmarket") || text.starts_with("%matrixmarket");
}

Banner read_banner(Lines& lines) {
  const std::string text = banner_text(lines);
  Fields words;
  if (!is_banner(text) || !words.split(text) || words.size() != 5 || words[1] != "matrix" ||
      !is_one_of(words[2], {"coordinate", "array"})) {
    lines.fail("expected a banner such as \"%%MatrixMarket matrix coordinate real general\"");
  }
  if (!is_one_of(words[3], {"pattern", "integer", "unsigned-integer", "real", "double"}) ||
      !is_one_of(words[4], {"general", "symmetric"})) {
    lines.file().refuse(fmt::format("a Matrix Market file that is {} and {} is not a graph",
                                    excerpt(words[3]), excerpt(words[4])));
  }
  const Banner banner{.array = words[2] == "array",
                      .pattern = words[3] == "pattern",
                      .symmetric = words[4] == "symmetric"};
  if (banner.array && banner.pattern) lines.fail("an array cannot be a pattern");
  return banner;
}

/// Splits the next line that holds anything, which must have `width` fields.
bool next_entry(Lines& lines, Fields& fields, std::size_t width) {
  if (!next_statement(lines)) return false;
  const std::string_view text = trim(lines.text());
  if (fields.split(text) && fields.size() == width) return true;
  lines.fail(fmt::format("expected {} {}, not {}", width, width == 1 ? "number" : "numbers",
                         excerpt(text)));
}

Findings findings_of(const Banner& banner, const Lines& lines, std::int64_t entries) {
  return {.record = {.format = GraphFormat::mtx,
                     .weighted = !banner.pattern,
                     .skipped_lines = lines.number() - 2 - entries},
          .direction = banner.symmetric ? Direction::undirected : Direction::directed,
          .first_label = 1};
}

GraphFile read_coordinates(Lines& lines, const Banner& banner, CountedEdges counted,
                           const ReadOptions& options) {
  Fields fields;
  WeightParser weights(whitespace);
  while (next_entry(lines, fields, banner.pattern ? 2 : 3)) {
    counted.add(lines, fields[0], fields[1], banner.pattern ? 1 : weights.parse(fields[2], lines));
  }
  weights.finish(lines.file());
  std::vector<Edge> edges = counted.take();
  const Findings findings = findings_of(banner, lines, std::ssize(edges));
  if (options.zero == Zero::none) {
    std::erase_if(edges, [](const Edge& edge) { return edge.weight == 0; });
  }
  return assemble(lines.file(), counted.vertex_count(), std::move(edges), findings, options);
}

GraphFile read_array(Lines& lines, const Banner& banner, std::int64_t n,
                     const ReadOptions& options) {
  const Lines sizes_line = lines;
  Fields fields;
  WeightParser weights(whitespace);
  std::vector<double> listed;
  while (next_entry(lines, fields, 1)) listed.push_back(weights.parse(fields[0], lines));
  weights.finish(lines.file());
  if (n > most_vertices || std::ssize(listed) != (banner.symmetric ? n * (n + 1) / 2 : n * n)) {
    sizes_line.fail(fmt::format("{} values do not make a {} array of {} x {}", listed.size(),
                                banner.symmetric ? "symmetric" : "general", n, n));
  }

  std::vector<double> values(n * n);
  auto next = listed.begin();
  for (std::int64_t column = 0; column < n; ++column) {
    for (std::int64_t row = banner.symmetric ? column : 0; row < n; ++row, ++next) {
      values[row * n + column] = *next;
      if (banner.symmetric) values[column * n + row] = *next;
    }
  }
  return assemble(lines.file(), Matrix(n, n, std::move(values)),
                  findings_of(banner, lines, std::ssize(listed)), options);
}

}  // namespace

bool looks_like_mtx(Lines lines) {
  return is_banner(banner_text(lines));
}

GraphFile read_mtx(const InputFile& file, const ReadOptions& options) {
  Lines lines(file, options.monitor);
  const Banner banner = read_banner(lines);
  Fields sizes;
  if (!next_entry(lines, sizes, banner.array ? 2 : 3)) lines.fail("the line of sizes is missing");
  const std::int64_t rows = CountedEdges::read_count(lines, sizes[0]);
  const std::int64_t columns = CountedEdges::read_count(lines, sizes[1]);
  if (rows != columns) {
    lines.fail(fmt::format("a graph's matrix is square, but this is {} x {}", rows, columns));
  }
  if (banner.array) return read_array(lines, banner, rows, options);
  return read_coordinates(lines, banner, CountedEdges(lines, sizes[0], sizes[2]), options);
}

}  // namespace runnel::detail::io
