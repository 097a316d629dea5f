#include "gui/distances/solved_graph.hpp"

#include <cmath>
#include <utility>

#include "core/progress.hpp"
#include "gui/distances/coordinates.hpp"
#include "gui/widgets/wording.hpp"
#include "io/graphs/positions.hpp"

namespace runnel::gui {
namespace {

SolvedGraph summarized(Context& context, std::shared_ptr<const OpenGraph> open,
                       const ShortestPaths& result, const Monitor& monitor) {
  detail::report_progress(monitor, "summarizing", 0);
  return {std::move(open), result, summarize(context, result.distances)};
}

}  // namespace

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
  const ShortestPaths result = shortest_paths(context, loaded.graph, options, {method});
  Skeleton skeleton = skeleton_of(loaded.graph, options.monitor);
  const std::int64_t placed = std::ssize(loaded.positions);
  std::vector<Point> positions =
      placed > 0 ? map_of(loaded.positions, skeleton) : lay_out(result, skeleton, options.monitor);
  LabelIndex labels(loaded.graph);
  OpenGraph open{std::move(loaded), std::move(skeleton), std::move(positions), std::move(labels),
                 placed};
  return summarized(context, std::make_shared<OpenGraph>(std::move(open)), result, options.monitor);
}

SolvedGraph solve_again(Context& context, std::shared_ptr<const OpenGraph> open,
                        const JobOptions& options, Method method) {
  const ShortestPaths result = shortest_paths(context, open->loaded.graph, options, {method});
  return summarized(context, std::move(open), result, options.monitor);
}

PlacedGraph placed_by(const std::filesystem::path& coordinates, OpenGraph open,
                      const Monitor& monitor) {
  auto* const source = std::get_if<FileSource>(&open.loaded.source);
  const detail::PositionsFile file = detail::read_positions(
      coordinates, open.loaded.graph, monitor, source != nullptr ? source->options.encoding : "");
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

}  // namespace runnel::gui
