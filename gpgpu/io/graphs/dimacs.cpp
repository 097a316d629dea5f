// DIMACS: `c` comments, one line `p WORD n m`, then m arcs `a u v w` or undirected edges `e u v
// [w]`.
#include <fmt/core.h>

#include "io/bytes/fields.hpp"
#include "io/graphs/counted_edges.hpp"
#include "io/graphs/readers.hpp"

namespace runnel::detail::io {
namespace {

/// The letter that starts a line, in lower case. An empty line counts as a comment.
char kind_of(std::string_view line) {
  line = trim(line);
  if (line.empty() || is_comment(line)) return 'c';
  const char letter = line.front();
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

bool split_problem_line(const Lines& lines, Fields& fields) {
  return kind_of(lines.text()) == 'p' && fields.split(lines.text()) && fields.size() == 4 &&
         fields[0].size() == 1;
}

}  // namespace

bool next_dimacs_statement(Lines& lines) {
  while (lines.next()) {
    if (kind_of(lines.text()) != 'c') return true;
  }
  return false;
}

bool looks_like_dimacs(Lines lines) {
  Fields fields;
  return next_dimacs_statement(lines) && split_problem_line(lines, fields) &&
         parse_count(fields[2]) && parse_count(fields[3]);
}

GraphFile read_dimacs(const InputFile& file, const ReadOptions& options) {
  Lines lines(file, options.monitor);
  Fields fields;
  if (!next_dimacs_statement(lines)) file.fail("there is no line \"p sp VERTICES ARCS\"");
  if (!split_problem_line(lines, fields)) {
    lines.fail(fmt::format("expected \"p sp VERTICES ARCS\", not {}", excerpt(lines.text())));
  }
  CountedEdges counted(lines, fields[2], fields[3]);

  WeightParser weights(whitespace);
  char first_kind = 0;
  std::size_t first_size = 0;
  while (next_dimacs_statement(lines)) {
    const char kind = kind_of(lines.text());
    const std::size_t size = fields.split(lines.text()) ? fields.size() : 0;
    if ((kind != 'a' && kind != 'e') || (size != 4 && (size != 3 || kind != 'e')) ||
        fields[0].size() != 1) {
      lines.fail(fmt::format("expected \"a SOURCE TARGET WEIGHT\", not {}", excerpt(lines.text())));
    }
    if (first_kind == 0) {
      first_kind = kind;
      first_size = size;
    }
    if (kind != first_kind) lines.fail("the file mixes arcs (a) and undirected edges (e)");
    if (size != first_size) lines.fail("some edges have a weight and some have none");
    counted.add(lines, fields[1], fields[2], size == 4 ? weights.parse(fields[3], lines) : 1);
  }
  weights.finish(file);

  std::vector<Edge> edges = counted.take();
  const Findings findings{
      .record = {.format = GraphFormat::dimacs,
                 .weighted = first_size != 3,
                 .skipped_lines = lines.number() - 1 - std::ssize(edges)},
      .direction = first_kind == 'e' ? Direction::undirected : Direction::directed,
      .first_label = 1};
  return assemble(file, counted.vertex_count(), std::move(edges), findings, options);
}

}  // namespace runnel::detail::io
