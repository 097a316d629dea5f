// Distances and predecessors, written into the caller's arrays a block of rows at a time.
#include "runnel/shortest_paths.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/engine.hpp"
#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "graph/graph_data.hpp"
#include "graphs.hpp"
#include "paths/numbers/lane_choice.hpp"
#include "worker.hpp"

namespace runnel::python {
namespace {

using PredecessorArray = nb::ndarray<std::int32_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Vertices = std::optional<InputVector<std::int64_t>>;

constexpr std::int32_t scipy_no_predecessor = -9999;

/// The narrowest arithmetic that is as accurate as the result's type.
Precision path_precision(const Graph& graph, bool float64) {
  const detail::apsp::Weights& weights = graph.data().weights;
  const double longest = weights.magnitude() * static_cast<double>(graph.vertex_count());
  if (!float64 && longest > std::numeric_limits<float>::max()) {
    throw UnsupportedError("distances may be too large for float32", {{"precision", "f64"}});
  }
  const bool can_add_in_float32 = float32_holds(weights, static_cast<double>(graph.vertex_count()));
  return precision_for_result(weights, 2 * longest, float64 || !can_add_in_float32);
}

/// The most by which two finite distances differ.
double spread_of(const Matrix& rows) {
  std::vector<double> row(rows.columns());
  detail::apsp::ValueRange range;
  for (std::int64_t i = 0; i < rows.rows(); ++i) {
    rows.read_row(i, row);
    range.add(row);
  }
  return range.highest - range.lowest;
}

/// Tracing costs a pass over the edges for each source, and most edges of a dense graph are on no
/// shortest path. This leaves out those that are longer than the distance between their ends, where
/// the rows are those of all vertices, and otherwise those longer than the rows' spread.
Graph graph_to_trace(int threads, const Graph& graph, const Matrix& rows, bool has_all,
                     const Monitor& monitor) {
  constexpr double rounding_allowance = 0x1p-8;
  const std::int64_t n = graph.vertex_count();
  const double deepest = std::max(0.0, -graph.data().weights.lowest) * static_cast<double>(n);
  const double spread = has_all ? 0 : spread_of(rows);
  std::vector<std::vector<Edge>> leaving(n);
  detail::parallel_for(threads, n, 64, [&](std::int64_t first, std::int64_t last) {
    detail::throw_if_stopped(monitor);
    std::vector<double> limits(has_all ? n : 0);
    for (std::int64_t source = first; source < last; ++source) {
      if (has_all) rows.read_row(source, limits);
      for (const Edge& edge : graph.edges_from(source)) {
        const double limit = has_all ? limits[edge.target] : spread;
        const double allowance = rounding_allowance * (std::abs(limit) + deepest);
        if (edge.weight <= limit + allowance) leaving[source].push_back(edge);
      }
    }
  });
  std::vector<Edge> edges;
  for (std::vector<Edge>& some : leaving) {
    edges.insert(edges.end(), some.begin(), some.end());
    some = std::vector<Edge>();
  }
  return detail::rearranged(graph, n, std::move(edges), {.terminals = graph.terminals()});
}

/// Turns consecutive rows of distances into the rows of `out` from `first` on.
void write_predecessors(int threads, const Graph& graph, const PathOptions& paths,
                        const Matrix& rows, const PredecessorArray& out, std::int64_t first,
                        const Monitor& monitor) {
  constexpr std::int64_t dense_degree = 16;
  const std::int64_t n = graph.vertex_count();
  const bool has_all = !paths.sources && rows.rows() == n;
  const bool is_dense = graph.data().matrix || graph.edge_count() > dense_degree * n;
  const Graph traced =
      is_dense && rows.rows() > 1 ? graph_to_trace(threads, graph, rows, has_all, monitor) : graph;

  const std::int64_t grain = detail::rows_per_task(n + traced.edge_count());
  detail::parallel_for(threads, rows.rows(), grain, [&](std::int64_t begin, std::int64_t end) {
    detail::throw_if_stopped(monitor);
    std::vector<double> distances(n);
    for (std::int64_t row = first + begin; row < first + end; ++row) {
      rows.read_row(row - first, distances);
      const std::int64_t source = paths.sources ? (*paths.sources)[row] : row;
      std::ranges::replace_copy(find_predecessors(traced, source, distances, rows.is_float64()),
                                out.data() + row * n, -1, scipy_no_predecessor);
    }
  });
}

nb::dict find_distances(const ContextOptions& options, const HeldGraph& held,
                        std::string_view method, const OutputMatrix& distances,
                        const std::optional<PredecessorArray>& predecessors,
                        const Vertices& sources, const Vertices& targets,
                        std::optional<double> max_distance) {
  PathOptions paths{.method = named(method, Method::dijkstra), .max_distance = max_distance};
  if (sources) paths.sources = copy_of(*sources);
  if (targets) paths.targets = copy_of(*targets);
  if (predecessors && (targets || predecessors->size() != distances.size())) {
    throw InputError("predecessors need whole rows of distances");
  }
  const Precision precision = path_precision(held.graph, distances.dtype() == nb::dtype<double>());

  RunRecord run;
  run_task(options, [&](Context& context, const Monitor& monitor) {
    const int threads = context.engine().threads();
    const auto take = [&](std::int64_t first, const Matrix& rows) {
      write_rows(context, rows, distances, first, monitor);
      if (!predecessors) return;
      write_predecessors(threads, held.graph, paths, rows, *predecessors, first, monitor);
    };
    run = shortest_paths_by_rows(context, held.graph, take,
                                 {.precision = precision, .monitor = monitor}, paths);
  });
  return fields_of(run);
}

}  // namespace

void bind_shortest_paths(nb::module_& module) {
  module.def("shortest_paths", find_distances, "options"_a, "graph"_a, "method"_a,
             "distances"_a.noconvert(), "predecessors"_a.noconvert() = nb::none(),
             "sources"_a = nb::none(), "targets"_a = nb::none(), "max_distance"_a = nb::none());
}

}  // namespace runnel::python
