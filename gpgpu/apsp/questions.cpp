// The questions that can be asked about shortest paths. Each is checked, and then answered from a
// matrix solved by tiles or by searching, whichever is named or is expected to finish first.
#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "apsp/tile_methods.hpp"
#include "runnel/error.hpp"
#include "search/cost.hpp"
#include "search/pairs.hpp"
#include "search/table.hpp"

namespace runnel {
namespace {

using detail::Engine;
using detail::search::NumberRules;
using detail::search::Rows;
using detail::search::TableSearch;
using detail::search::TableShape;

void check_asked_vertex(const Graph& graph, std::int64_t vertex, std::string_view role) {
  if (vertex >= 0 && vertex < graph.vertex_count()) return;
  throw InputError(fmt::format("the {} {} is not a vertex of a graph of {}", role, vertex,
                               graph.vertex_count()));
}

void check_path_options(const Graph& graph, const PathOptions& paths) {
  if (paths.max_distance && std::isnan(*paths.max_distance)) {
    throw InputError("the greatest distance wanted is not a number");
  }
  if (paths.sources) {
    for (const std::int64_t vertex : *paths.sources) check_asked_vertex(graph, vertex, "source");
  }
  if (paths.targets) {
    for (const std::int64_t vertex : *paths.targets) check_asked_vertex(graph, vertex, "target");
  }
}

/// Throws if searching is asked for but ruled out.
bool may_search(const Engine& engine, const JobOptions& job, Method method) {
  const Backend backend = engine.options().backend;
  const bool on_cpu = backend == Backend::automatic || backend == Backend::cpu;
  if (method != Method::dijkstra) {
    return method == Method::automatic && on_cpu && job.variant.empty();
  }
  if (!on_cpu) {
    throw UnsupportedError(
        fmt::format("the dijkstra method runs on cpu, not on {}", to_string(backend)),
        {{"backend", "cpu"}, {"method", "auto"}});
  }
  if (!job.variant.empty()) {
    throw UnsupportedError(
        fmt::format("the dijkstra method has no variants to choose from, so not '{}'", job.variant),
        {{"method", "dense"}});
  }
  return true;
}

/// Either a matrix solved by tiles, or a `Search` that is ready to run.
template <typename Search>
struct Approach {
  template <typename Plan>
  Approach(Engine& engine, const Graph& graph, const JobOptions& job, const PathOptions& paths,
           const Plan& plan, std::int64_t searches) {
    const auto prepare = [&]() -> Search& {
      return search ? *search : search.emplace(engine, graph, job, paths, plan);
    };
    double seconds = detail::apsp::infinity;
    if (may_search(engine, job, paths.method) && paths.method == Method::automatic) {
      const auto rough = detail::search::seconds_if_dense(graph, searches, engine.threads());
      seconds = rough ? *rough : prepare().seconds();
    }
    if (paths.method != Method::dijkstra) {
      PathOptions rounded = paths;
      if (paths.max_distance) {
        rounded.max_distance = NumberRules(graph, job.precision, paths.max_distance).max_distance();
      }
      tiles = detail::apsp::solve_by_tiles(engine, graph, job, rounded, seconds);
    }
    if (!tiles.solved) prepare();
  }

  template <typename Answer>
  [[nodiscard]] Answer with_reason(Answer answer) const {
    answer.run.method_reason = tiles.reason;
    return answer;
  }

  std::optional<Search> search;
  detail::apsp::TileAnswer tiles;
};

Approach<TableSearch> approach_table(Engine& engine, const Graph& graph, const JobOptions& job,
                                     const PathOptions& paths, Rows use) {
  check_path_options(graph, paths);
  const TableShape shape(graph, paths, use, engine.threads());
  // No method can keep a result that does not fit, so no other refusal may suggest one.
  if (use == Rows::kept) {
    const NumberRules rules(graph, job.precision, paths.max_distance);
    detail::search::require_room_for_result(shape.rows, shape.columns, rules.storage(0));
  }
  return {engine, graph, job, paths, shape, shape.searches};
}

}  // namespace

std::string_view to_string(Method method) {
  switch (method) {
    case Method::automatic: return "auto";
    case Method::dense: return "dense";
    case Method::sparse: return "sparse";
    case Method::dijkstra: break;
  }
  return "dijkstra";
}

ShortestPaths shortest_paths(Context& context, const Graph& graph, const JobOptions& options,
                             const PathOptions& paths) {
  auto approach = approach_table(context.engine(), graph, options, paths, Rows::kept);
  if (approach.tiles.solved) return std::move(*approach.tiles.solved);
  return approach.with_reason(approach.search->matrix());
}

RunRecord shortest_paths_by_rows(Context& context, const Graph& graph, const RowTaker& take,
                                 const JobOptions& options, const PathOptions& paths) {
  auto approach = approach_table(context.engine(), graph, options, paths, Rows::streamed);
  if (const auto& solved = approach.tiles.solved) {
    take(0, solved->distances);
    return solved->run;
  }
  RunRecord run = approach.search->by_rows(take);
  run.method_reason = approach.tiles.reason;
  return run;
}

PathSummary summarize_paths(Context& context, const Graph& graph, const JobOptions& options,
                            const PathOptions& paths) {
  auto approach = approach_table(context.engine(), graph, options, paths, Rows::summarized);
  if (const auto& solved = approach.tiles.solved) {
    return {summarize(context, solved->distances, paths), solved->run};
  }
  return approach.with_reason(approach.search->summary());
}

PairDistances pair_distances(Context& context, const Graph& graph,
                             std::span<const VertexPair> pairs, const JobOptions& options,
                             const PathOptions& paths) {
  if (paths.sources || paths.targets) {
    throw InputError("pairs name their own sources and targets, and take no others");
  }
  check_path_options(graph, paths);
  for (const VertexPair& pair : pairs) {
    check_asked_vertex(graph, pair.source, "source");
    check_asked_vertex(graph, pair.target, "target");
  }
  const detail::search::PairGroups groups(pairs);
  Approach<detail::search::PairSearch> approach(context.engine(), graph, options, paths, groups,
                                                groups.searches());
  const auto& solved = approach.tiles.solved;
  if (!solved) return approach.with_reason(std::move(*approach.search).distances());

  PairDistances answer{.run = solved->run};
  answer.distances.reserve(pairs.size());
  for (const auto [source, target] : pairs) {
    answer.distances.push_back(solved->distances.at(source, target));
  }
  return answer;
}

}  // namespace runnel
