// METIS: `%` comments, a line `n m [fmt [ncon]]`, and then a line for each vertex, from 1, that
// lists its neighbours. An edge is listed at both of its ends, and an empty line is a vertex too.
#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "io/bytes/fields.hpp"
#include "io/bytes/numbers.hpp"
#include "io/graphs/counted_edges.hpp"
#include "io/graphs/readers.hpp"

namespace runnel::detail::io {
namespace {

struct MetisHeader {
  std::int64_t vertices = 0;
  std::int64_t edges = 0;
  std::size_t vertex_fields = 0;     ///< A size and weights, which distances have no use for.
  std::size_t neighbour_fields = 1;  ///< Two where edges have weights.

  [[nodiscard]] bool fits(std::size_t fields) const {
    return fields >= vertex_fields && (fields - vertex_fields) % neighbour_fields == 0;
  }
};

bool next_uncommented(Lines& lines, Fields& fields) {
  while (lines.next()) {
    if (is_comment(trim(lines.text()))) continue;
    if (!fields.split(lines.text())) lines.fail(bad_quotes);
    return true;
  }
  return false;
}

std::optional<MetisHeader> read_metis_header(Lines& lines, Fields& fields) {
  next_statement(lines);
  if (!fields.split(lines.text()) || fields.size() < 2 || fields.size() > 4) return std::nullopt;
  std::vector<std::int64_t> counts;
  for (const std::string_view field : fields) counts.push_back(parse_count(field).value_or(-1));
  counts.resize(4);
  if (std::ranges::min(counts) < 0 || counts[0] > most_vertices) return std::nullopt;

  // The digits of fmt say whether there are vertex sizes, vertex weights and edge weights.
  const std::int64_t sizes = counts[2] / 100;
  const std::int64_t vertex_weights = counts[2] / 10 % 10;
  const std::int64_t edge_weights = counts[2] % 10;
  if (std::max({sizes, vertex_weights, edge_weights}) > 1) return std::nullopt;
  if (counts[3] > 0 && vertex_weights == 0) return std::nullopt;
  return MetisHeader{
      .vertices = counts[0],
      .edges = counts[1],
      .vertex_fields = static_cast<std::size_t>(sizes + std::max(vertex_weights, counts[3])),
      .neighbour_fields = static_cast<std::size_t>(1 + edge_weights)};
}

/// Each edge, with its lesser end first, as that end lists it and as the other does.
struct Listings {
  std::vector<Edge> by_lesser;
  std::vector<Edge> by_greater;
  std::vector<std::int64_t> line_of_vertex;
};

Listings read_listings(Lines& lines, const MetisHeader& header) {
  Listings listings;
  Fields fields;
  WeightParser weights(whitespace);
  while (next_uncommented(lines, fields)) {
    const auto vertex = static_cast<std::int32_t>(listings.line_of_vertex.size());
    if (vertex == header.vertices) {
      if (fields.size() == 0) continue;
      lines.fail(
          fmt::format("there are more lines than the {} vertices of this METIS file", vertex),
          {{"format", "edges"}});
    }
    listings.line_of_vertex.push_back(lines.number());
    if (!header.fits(fields.size())) lines.fail("a weight is missing from this line");
    for (std::size_t at = header.vertex_fields; at < fields.size(); at += header.neighbour_fields) {
      const std::int32_t other = CountedEdges::read_vertex(lines, fields[at], header.vertices);
      const double weight = header.neighbour_fields == 2 ? weights.parse(fields[at + 1], lines) : 1;
      if (vertex <= other) listings.by_lesser.push_back({vertex, other, weight});
      if (vertex >= other) listings.by_greater.push_back({other, vertex, weight});
    }
  }
  weights.finish(lines.file());
  return listings;
}

void check_listed_twice(const InputFile& file, Listings listings) {
  const auto key = [](const Edge& edge) { return std::tie(edge.source, edge.target, edge.weight); };
  std::ranges::sort(listings.by_lesser, {}, key);
  std::ranges::sort(listings.by_greater, {}, key);
  const auto [lesser, greater] =
      std::ranges::mismatch(listings.by_lesser, listings.by_greater, {}, key, key);
  const bool lesser_ended = lesser == listings.by_lesser.end();
  const bool greater_ended = greater == listings.by_greater.end();
  if (lesser_ended && greater_ended) return;

  const bool lesser_is_alone = greater_ended || (!lesser_ended && key(*lesser) < key(*greater));
  const std::int32_t lister = lesser_is_alone ? lesser->source : greater->target;
  const std::int32_t listed = lesser_is_alone ? lesser->target : greater->source;
  file.fail_at(listings.line_of_vertex[lister],
               fmt::format("vertex {} lists {}, but line {} does not list the same edge back",
                           lister + 1, listed + 1, listings.line_of_vertex[listed]));
}

}  // namespace

bool looks_like_metis(Lines lines) {
  Fields fields;
  const std::optional<MetisHeader> header = read_metis_header(lines, fields);
  if (!header) return false;
  const std::size_t header_width = fields.size();
  std::int64_t rows = 0;
  std::int64_t listings = 0;
  std::size_t width = 0;
  bool ragged = false;
  while (lines.next() && listings <= 2 * header->edges) {
    if (is_comment(trim(lines.text()))) continue;
    if (!fields.split(lines.text())) return false;
    if (rows == header->vertices && fields.size() == 0) continue;
    if (++rows > header->vertices || !header->fits(fields.size())) return false;
    listings += static_cast<std::int64_t>((fields.size() - header->vertex_fields) /
                                          header->neighbour_fields);
    if (fields.size() == 0) continue;
    ragged = ragged || (width != 0 && fields.size() != width);
    width = fields.size();
  }
  // Rows of one width, under a row like them or their own count, are a table.
  const bool is_table = !ragged && (width == header_width || rows == header->edges);
  return rows == header->vertices && listings == 2 * header->edges && listings > 0 && !is_table;
}

GraphFile read_metis(const InputFile& file, const ReadOptions& options) {
  Lines lines(file, options.monitor);
  Fields fields;
  const std::optional<MetisHeader> header = read_metis_header(lines, fields);
  if (!header) {
    lines.fail(fmt::format("expected METIS's \"VERTICES EDGES [FMT [NCON]]\", not {}",
                           excerpt(lines.text())),
               {{"format", "edges"}});
  }
  const Lines header_line = lines;
  Listings listings = read_listings(lines, *header);
  if (std::ssize(listings.line_of_vertex) < header->vertices) {
    header_line.fail(fmt::format("the file is cut short: it declares {} vertices and lists {}",
                                 header->vertices, listings.line_of_vertex.size()));
  }
  std::vector<Edge> edges = listings.by_lesser;
  check_listed_twice(file, std::move(listings));
  if (std::ssize(edges) != header->edges) {
    header_line.fail(
        fmt::format("this line declares {} edges, but {} follow", header->edges, edges.size()));
  }
  return assemble(file, header->vertices, std::move(edges),
                  {.record = {.format = GraphFormat::metis,
                              .weighted = header->neighbour_fields == 2,
                              .skipped_lines = lines.number() - 1 - header->vertices},
                   .direction = Direction::undirected,
                   .first_label = 1},
                  options);
}

}  // namespace runnel::detail::io
