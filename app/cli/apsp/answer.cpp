#include "cli/apsp/answer.hpp"

#include "measure/problems/distance_check.hpp"

namespace runnel::cli {

ApspAnswer find_answer(Context& context, const ApspRequest& request, const CommonOptions& common,
                       const Graph& graph, const Question& question, ApspOutputs& outputs,
                       const Monitor& monitor) {
  ApspAnswer answer;
  detail::measure::DistanceChecker checker(graph, question.paths, request.precision,
                                           {.threads = common.context.threads, .monitor = monitor});
  // Says whether the result is still right.
  const auto verified = [&](const auto& check, bool counts_rows = false) {
    if (request.verify && answer.fault.empty()) {
      const detail::measure::DistanceCheck found = check();
      answer.fault = found.fault;
      if (counts_rows) answer.verified_rows += found.checked_rows;
    }
    return answer.fault.empty();
  };

  PathQuery query{.paths = question.paths,
                  .summary = common.json || !common.quiet,
                  .vertex_stats = !request.statistics_path.empty(),
                  .route = question.route,
                  .keep_distances = !question.pairs.empty()};
  if (query.keep_distances) {
    query.pairs = question.pairs;
  } else if (request.verify || outputs.takes_distances()) {
    query.take_rows = [&](std::int64_t first, const Matrix& rows) {
      if (verified([&] { return checker.check_rows(first, rows); }, true)) {
        outputs.take_distances(first, rows);
      }
    };
  }
  if (!request.predecessors_path.empty()) {
    query.take_predecessors = [&](std::int64_t first, const Array& rows) {
      if (verified([&] { return checker.check_trees(first, rows); })) {
        outputs.take_predecessors(first, rows);
      }
    };
  }
  static_cast<PathAnswer&>(answer) =
      solve_paths(context, graph, query,
                  {.precision = request.precision, .variant = common.variant, .monitor = monitor});

  if (query.pairs &&
      verified([&] { return checker.check_pairs(*query.pairs, answer.distances); }, true)) {
    outputs.take_distances(0, answer.distances);
  }
  if (query.route)
    verified([&] { return checker.check_route(*query.route, answer.route.value()); });
  if (query.vertex_stats && answer.fault.empty()) outputs.take_statistics(answer);
  return answer;
}

}  // namespace runnel::cli
