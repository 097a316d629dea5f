// The questions that can be asked about shortest paths. Each is checked, put in whole units, and
// answered from a matrix solved by tiles or by searching, whichever is named or is expected to
// finish first.
#include <fmt/core.h>

#include <cmath>
#include <numeric>
#include <utility>

#include "graph/graph_data.hpp"
#include "paths/numbers/scaling.hpp"
#include "paths/outputs/summary.hpp"
#include "paths/search/cost.hpp"
#include "paths/search/pairs.hpp"
#include "paths/search/table.hpp"
#include "paths/tile_methods.hpp"
#include "runnel/error.hpp"

namespace runnel {
namespace {

using detail::Engine;
using detail::apsp::Scale;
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
  const TableShape shape(graph, paths, use, engine.threads());
  // No method can keep a result that does not fit, so no other refusal may suggest one.
  if (use == Rows::kept) {
    const NumberRules rules(graph, job.precision, paths.max_distance);
    detail::search::require_room_for_result(shape.rows, shape.columns, rules.storage(0));
  }
  return {engine, graph, job, paths, shape, shape.searches};
}

/// Returns ask(graph, paths, scale), with the graph and the limit in the units of that scale.
template <typename Ask>
auto ask_in_units(const Graph& graph, const JobOptions& job, const PathOptions& paths, Ask ask) {
  check_path_options(graph, paths);
  return in_whole_units(graph.data().weights, job.precision, [&](const Scale& scale) {
    PathOptions scaled = paths;
    scaled.max_distance = limit_in_units(paths.max_distance, scale);
    auto answer = ask(to_units(graph, scale, paths.max_distance), std::move(scaled), scale);
    answer.run.decimal_places = scale.places();
    return answer;
  });
}

/// Leaves out the first `count` rows.
void skip_sources(PathOptions& paths, const Graph& graph, std::int64_t count) {
  if (!paths.sources) {
    paths.sources.emplace(graph.vertex_count());
    std::iota(paths.sources->begin(), paths.sources->end(), 0);
  }
  paths.sources->erase(paths.sources->begin(), paths.sources->begin() + count);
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
  const auto ask = [&](const Graph& units, const PathOptions& asked, const Scale& scale) {
    auto approach = approach_table(context.engine(), units, options, asked, Rows::kept);
    ShortestPaths answer = approach.tiles.solved ? std::move(*approach.tiles.solved)
                                                 : approach.with_reason(approach.search->matrix());
    answer.distances = from_units(answer.distances, scale);
    return answer;
  };
  return ask_in_units(graph, options, paths, ask);
}

RunRecord shortest_paths_by_rows(Context& context, const Graph& graph, const RowTaker& take,
                                 const JobOptions& options, const PathOptions& paths) {
  std::int64_t taken = 0;
  const auto ask = [&](const Graph& units, PathOptions asked, const Scale& scale) -> ShortestPaths {
    // If whole units gave out, the rows that were taken until then are right.
    if (taken > 0) skip_sources(asked, graph, taken);
    const auto take_next = [&](std::int64_t /*first*/, const Matrix& rows) {
      take(taken, from_units(rows, scale));
      taken += rows.rows();
    };
    auto approach = approach_table(context.engine(), units, options, asked, Rows::streamed);
    const auto& solved = approach.tiles.solved;
    if (!solved)
      return approach.with_reason(ShortestPaths{.run = approach.search->by_rows(take_next)});
    take_next(0, solved->distances);
    return {.run = solved->run};
  };
  return ask_in_units(graph, options, paths, ask).run;
}

PathSummary summarize_paths(Context& context, const Graph& graph, const JobOptions& options,
                            const PathOptions& paths) {
  const auto ask = [&](const Graph& units, const PathOptions& asked, const Scale& scale) {
    auto approach = approach_table(context.engine(), units, options, asked, Rows::summarized);
    const auto& solved = approach.tiles.solved;
    if (!solved) return approach.with_reason(approach.search->summary(scale));
    return PathSummary{summarize(context, from_units(solved->distances, scale), asked),
                       solved->run};
  };
  return ask_in_units(graph, options, paths, ask);
}

PairDistances pair_distances(Context& context, const Graph& graph,
                             std::span<const VertexPair> pairs, const JobOptions& options,
                             const PathOptions& paths) {
  if (paths.sources || paths.targets) {
    throw InputError("pairs name their own sources and targets, and take no others");
  }
  for (const VertexPair& pair : pairs) {
    check_asked_vertex(graph, pair.source, "source");
    check_asked_vertex(graph, pair.target, "target");
  }
  const detail::search::PairGroups groups(pairs);
  const auto ask = [&](const Graph& units, const PathOptions& asked, const Scale& scale) {
    Approach<detail::search::PairSearch> approach(context.engine(), units, options, asked, groups,
                                                  groups.searches());
    PairDistances answer;
    if (const auto& solved = approach.tiles.solved) {
      answer.run = solved->run;
      for (const auto [source, target] : pairs) {
        answer.distances.push_back(solved->distances.at(source, target));
      }
    } else {
      answer = approach.with_reason(std::move(*approach.search).distances());
    }
    for (double& distance : answer.distances) distance = scale.from_units(distance);
    return answer;
  };
  return ask_in_units(graph, options, paths, ask);
}

}  // namespace runnel
