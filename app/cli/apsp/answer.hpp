#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/apsp/outputs.hpp"
#include "cli/apsp/question.hpp"

namespace runnel::cli {

/// The answer to --path.
struct Route {
  std::vector<std::int64_t> vertices;  ///< Empty when there is no path.
  std::optional<double> distance;
  bool is_float64 = false;
};

/// What remains of the work once the distances have gone to their files.
struct ApspAnswer {
  RunRecord run;
  bool is_float64 = false;
  DistanceSummary summary;  ///< Left empty where nothing will show it.
  Matrix pair_distances;    ///< With --pairs: one column.
  std::optional<Route> route;
  std::int64_t verified_rows = 0;
  std::string fault;  ///< What --verify found wrong. The outputs must then not be committed.
};

/// Solves once, and hands each part of the result to everything that wants it.
[[nodiscard]] ApspAnswer find_answer(const ApspRequest& request, const CommonOptions& common,
                                     const Graph& graph, const Question& question,
                                     ApspOutputs& outputs, const Monitor& monitor);

}  // namespace runnel::cli
