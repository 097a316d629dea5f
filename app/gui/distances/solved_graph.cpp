#include "gui/distances/solved_graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "common/wording.hpp"
#include "core/unicode.hpp"
#include "gui/distances/layout.hpp"
#include "runnel/io.hpp"
#include "runnel/monitor.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::gui {
namespace {

PathAnswer solve(Context& context, const Graph& graph, const JobOptions& options, Method method) {
  return solve_paths(context, graph, {.paths = {method}, .summary = true, .keep_distances = true},
                     options);
}

}  // namespace

LabelIndex::LabelIndex(Graph graph) : graph_(std::move(graph)), folded_(graph_.vertex_count()) {
  for (std::int64_t vertex = 0; vertex < graph_.vertex_count(); ++vertex) {
    folded_[vertex] = detail::case_folded(graph_.label(vertex));
  }
}

std::vector<std::int64_t> LabelIndex::suggest(std::string_view text, std::size_t most) const {
  if (text.empty()) return {};
  enum Rank { same, begins, holds };
  const std::string wanted = detail::case_folded(text);
  std::vector<std::tuple<Rank, std::size_t, std::int64_t>> matches;
  for (std::int64_t vertex = 0; vertex < std::ssize(folded_); ++vertex) {
    const std::string& label = folded_[vertex];
    const std::size_t start = label.find(wanted);
    if (start == std::string::npos) continue;
    const bool is_same = label.size() == wanted.size() && graph_.label(vertex) == text;
    matches.emplace_back(is_same ? same : start == 0 ? begins : holds, label.size(), vertex);
  }
  std::vector<std::int64_t> best(std::min(most, matches.size()));
  std::ranges::partial_sort(matches, matches.begin() + std::ssize(best));
  for (std::size_t i = 0; i < best.size(); ++i) best[i] = std::get<std::int64_t>(matches[i]);
  return best;
}

std::vector<std::filesystem::path> SolvedGraph::inputs() const {
  if (file() == nullptr) return {};
  if (file()->coordinates.empty()) return {file()->path};
  return {file()->path, file()->coordinates};
}

std::string SolvedGraph::label(std::int64_t vertex) const {
  return printable(graph().label(vertex));
}

std::string SolvedGraph::digits(double distance) const {
  if (std::isinf(distance)) return "no path";
  return with_commas(shortest_digits(distance, distances().is_float64()));
}

SolvedGraph open_and_solve(Context& context, const GraphSource& source, const JobOptions& options,
                           Method method) {
  LoadedGraph loaded = load(source, options.monitor);
  const PathAnswer answer = solve(context, loaded.graph, options, method);
  const ShortestPaths result{answer.distances, answer.run};
  Skeleton skeleton = skeleton_of(loaded.graph, options.monitor);
  const std::int64_t placed = std::ssize(loaded.positions);
  std::vector<Point> positions =
      placed > 0 ? map_of(loaded.positions, skeleton) : lay_out(result, skeleton, options.monitor);
  LabelIndex labels(loaded.graph);
  OpenGraph open{std::move(loaded), std::move(skeleton), std::move(positions), std::move(labels),
                 placed};
  return {std::make_shared<OpenGraph>(std::move(open)), result, answer.summary};
}

SolvedGraph solve_again(Context& context, std::shared_ptr<const OpenGraph> open,
                        const JobOptions& options, Method method) {
  const PathAnswer answer = solve(context, open->loaded.graph, options, method);
  return {std::move(open), {answer.distances, answer.run}, answer.summary};
}

PlacedGraph placed_by(const std::filesystem::path& coordinates, OpenGraph open,
                      const Monitor& monitor) {
  auto* const source = std::get_if<FileSource>(&open.loaded.source);
  const PositionsFile file = read_positions(coordinates, open.loaded.graph, monitor,
                                            source != nullptr ? source->options.encoding : "");
  open.positions = map_of(file.positions, open.skeleton);
  open.placed = file.placed;
  if (source != nullptr) source->coordinates = coordinates;
  return {std::make_shared<OpenGraph>(std::move(open)), file.unknown_labels};
}

void export_distances(const std::filesystem::path& path, MatrixFormat format,
                      const SolvedGraph& solved, const Monitor& monitor) {
  WriteOptions options{.format = format,
                       .labels = labels_of(solved.graph()),
                       .monitor = monitor,
                       .omit_self_pairs = true};
  options.inputs = solved.inputs();
  write_matrix(path, solved.distances(), options);
}

std::vector<RouteStep> find_route(const Graph& graph, const Matrix& distances, VertexPair ends) {
  std::vector<RouteStep> route;
  for (const std::int64_t vertex : find_path(graph, distances, ends.source, ends.target)) {
    RouteStep step{.vertex = vertex, .total = distances.at(ends.source, vertex)};
    if (!route.empty()) {
      const std::vector<Edge> edges = graph.edges_from(route.back().vertex);
      step.weight = std::ranges::lower_bound(edges, vertex, {}, &Edge::target)->weight;
    }
    route.push_back(step);
  }
  return route;
}

std::string route_table(const Graph& graph, const Matrix& distances,
                        const std::vector<RouteStep>& route) {
  std::string table = "vertex\tweight\ttotal\n";
  for (const RouteStep& step : route) {
    table += fmt::format("{}\t{}\t{}\n", printable(graph.label(step.vertex)),
                         shortest_digits(step.weight, distances.is_float64()),
                         shortest_digits(step.total, distances.is_float64()));
  }
  return table;
}

VertexPair distant_pair(const Matrix& distances) {
  constexpr std::int64_t starts = 24;
  constexpr int hops = 3;
  const std::int64_t n = distances.rows();
  std::vector<double> row(n);
  VertexPair best;
  double longest = -std::numeric_limits<double>::infinity();
  for (std::int64_t start = 0; start < starts; ++start) {
    std::int64_t source = start * n / starts;
    for (int hop = 0; hop < hops; ++hop) {
      distances.read_row(source, row);
      row[source] = std::numeric_limits<double>::infinity();
      for (double& distance : row) distance = std::isinf(distance) ? -distance : distance;
      const std::int64_t target = std::ranges::max_element(row) - row.begin();
      if (row[target] > longest) {
        longest = row[target];
        best = {source, target};
      }
      source = target;
    }
  }
  return best;
}

}  // namespace runnel::gui
