// The CSV files of a PathWriter that have a row for each vertex or link.
#include <fmt/core.h>

#include "core/stopwatch.hpp"
#include "graph/graph_data.hpp"
#include "io/bytes/fields.hpp"
#include "io/bytes/numbers.hpp"
#include "io/results/row_writer.hpp"
#include "runnel/path_io.hpp"

namespace runnel {

void PathWriter::write_lines(OutputFile* file, const std::string& header, std::int64_t count,
                             const std::function<void(std::int64_t, std::string&)>& append) {
  if (file == nullptr) return;
  const detail::Stopwatch watch;
  constexpr std::int64_t usual_line_bytes = 48;
  file->append(header + '\n');
  detail::io::write_rows(*file, {count, usual_line_bytes, threads_, monitor_},
                         [&](std::int64_t row, std::int64_t last, std::string& text) {
                           for (; row < last; text += '\n') append(row++, text);
                         });
  seconds_ += watch.seconds();
}

void PathWriter::write_by_edge(OutputFile* file, const char* name, std::span<const Edge> edges,
                               std::span<const double> values) {
  write_lines(file, fmt::format("source,target,{}", name), std::ssize(edges),
              [&](std::int64_t row, std::string& text) {
                text.append(detail::io::label_field(graph_.label(edges[row].source))) += ',';
                text.append(detail::io::label_field(graph_.label(edges[row].target))) += ',';
                detail::io::append_number(text, values[row]);
              });
}

void PathWriter::take_statistics(const PathAnswer& answer) {
  using detail::io::append_number;
  const auto start_line = [&](std::int64_t row, std::string& text) -> const VertexStats& {
    const VertexStats& stats = answer.vertex_stats.at(row);
    text += detail::io::label_field(
        graph_.label(query_.paths.sources ? (*query_.paths.sources)[row] : row));
    text += fmt::format(",{},", stats.reach);
    append_number(text, stats.eccentricity, answer.is_float64);
    return stats;
  };
  const bool has_opportunities = query_.opportunities.has_value();
  write_lines(statistics_,
              fmt::format("label,reach,eccentricity,harmonic_closeness{}",
                          has_opportunities ? ",opportunities" : ""),
              shape_.rows, [&](std::int64_t row, std::string& text) {
                const VertexStats& stats = start_line(row, text);
                append_number(text += ',', stats.harmonic_closeness);
                if (has_opportunities) append_number(text += ',', answer.opportunities.at(row));
              });
  write_lines(closeness_,
              fmt::format("vertex,reach_{0},eccentricity_{0},closeness_{0},efficiency_{0}",
                          is_inward_ ? "in" : "out"),
              shape_.rows, [&](std::int64_t row, std::string& text) {
                const VertexStats& stats = start_line(row, text);
                append_number(text += ',', stats.closeness);
                append_number(text += ',', stats.efficiency);
              });

  write_lines(betweenness_, "vertex,betweenness", graph_.vertex_count(),
              [&](std::int64_t vertex, std::string& text) {
                text.append(detail::io::label_field(graph_.label(vertex))) += ',';
                append_number(text, answer.betweenness.of_vertices.at(vertex));
              });
  if (edge_betweenness_ == nullptr) return;
  std::vector<Edge> edges;
  std::vector<double> values;
  for (std::size_t arc = 0; const Edge& edge : detail::arcs_of(graph_)) {
    const double value = answer.betweenness.of_arcs.at(arc++);
    if (!graph_.directed() && edge.source > edge.target) continue;
    edges.push_back(edge);
    values.push_back(value);
  }
  write_by_edge(edge_betweenness_, "betweenness", edges, values);
}

void PathWriter::take_loads(const GraphFile& network, const Loads& loads) {
  write_by_edge(loads_, "load", links_of(network), on_links(network, loads.on_arcs));
}

}  // namespace runnel
