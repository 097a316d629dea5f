#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "json.hpp"
#include "report.hpp"
#include "runnel/io.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::cli {

/// The answer to --path.
struct Route {
  std::string source;
  std::string target;
  std::vector<std::string> labels;  ///< Empty when there is no path.
  std::optional<double> distance;
};

/// All that `runnel apsp` has to say once its work is done.
struct ApspReport {
  std::string input_name;
  std::string output_path;
  GraphFile file;
  ShortestPaths result;
  DistanceSummary summary;
  std::optional<Route> route;
  std::optional<std::int64_t> verified_rows;  ///< With --verify.
  FileSeconds seconds;
};

[[nodiscard]] std::string summary_text(const ApspReport& report);
/// Empty if no path was asked for.
[[nodiscard]] std::string route_text(const ApspReport& report);
[[nodiscard]] Json summary_json(const ApspReport& report);

}  // namespace runnel::cli
