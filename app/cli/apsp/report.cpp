#include <fmt/format.h>

#include <cmath>

#include "cli/apsp/command.hpp"
#include "common/wording.hpp"

namespace runnel::cli {
namespace {

Json distance_json(const std::optional<double>& distance, bool is_float64) {
  if (!distance || !std::isfinite(*distance)) return {};
  return Json::verbatim(shortest_digits(*distance, is_float64));
}

std::string zones_line(const GraphFile& file) {
  const std::int64_t closed = std::ssize(file.graph.terminals());
  if (file.zones == 0 && closed == 0) return "";
  if (closed > 0 && file.graph.terminals().back() >= closed) {
    return summary_line("Zones",
                        "paths may not pass through " + counted(closed, "vertex", "vertices"));
  }
  const std::string rule = closed == 0 ? "paths may pass through them"
                                       : fmt::format("paths may not pass through the first {}",
                                                     counted(closed, "node", "nodes"));
  return summary_line("Zones", (file.zones > 0 ? grouped(file.zones) + "; " : "") + rule);
}

std::string reading_lines(const ApspReport& report) {
  std::string text = graph_lines(report.request, report.file);
  for (const ListRecord& list : report.question.lists) {
    std::string line = fmt::format("{} in {}", grouped(list.entries),
                                   list.path == "-" ? "standard input" : list.path);
    if (list.skipped_lines > 0) {
      line += fmt::format(", {} skipped", counted(list.skipped_lines, "line", "lines"));
    }
    text += summary_line(list.title, line);
  }
  return text;
}

/// Which pairs the figures are about, unless that is all of them.
std::string scope_line(const ApspReport& report) {
  const Question& question = report.question;
  std::vector<std::string> parts;
  if (question.is_cut_to_route) {
    parts.push_back(fmt::format("only the pairs from {}; leave out --path to cover them all",
                                report.request.route_ends.front()));
  } else if (question.is_subset()) {
    parts.push_back(fmt::format("from {} to {}", counted(question.rows, "source", "sources"),
                                counted(question.columns, "target", "targets")));
  }
  if (report.request.nearest > 0) {
    parts.push_back("only each source's " +
                    counted(report.request.nearest, "nearest target", "nearest targets"));
  }
  if (question.paths.max_distance) {
    parts.push_back(fmt::format("beyond {} counts as unreachable", *question.paths.max_distance));
  }
  return parts.empty() ? "" : summary_line("Covers", fmt::format("{}", fmt::join(parts, "; ")));
}

std::string distances_text(const ApspAnswer& answer) {
  const DistanceSummary& summary = answer.summary;
  if (summary.reachable_pairs == 0) return "none";
  const std::string sum =
      summary.whole_sum.empty() ? fmt::format("{:.10g}", summary.sum.value()) : summary.whole_sum;
  return fmt::format("min {}, max {}, mean {:.7g}, sum {}",
                     shortest_digits(summary.min.value(), answer.is_float64),
                     shortest_digits(summary.max.value(), answer.is_float64), summary.mean.value(),
                     sum);
}

double mean_efficiency(const ApspAnswer& answer) {
  double sum = 0;
  for (const VertexStats& stats : answer.vertex_stats) sum += stats.efficiency;
  return sum / std::max<double>(answer.vertex_stats.size(), 1);
}

std::string measure_lines(const ApspReport& report) {
  const ApspRequest& request = report.request;
  std::string text;
  if (!request.closeness_path.empty() || !request.statistics_path.empty()) {
    text +=
        summary_line("Measures", fmt::format("of the paths {} each vertex; mean efficiency {:.7g}",
                                             request.inward ? "into" : "out of",
                                             mean_efficiency(report.answer)));
  }
  if (!request.loads_path.empty()) {
    const Loads& loads = report.answer.loads;
    text +=
        summary_line("Demand", fmt::format("{:.10g}; {}", loads.demand, unassigned_text(loads)));
  }
  return text;
}

std::string verified_line(const ApspReport& report) {
  if (!report.request.verify) return "";
  const std::int64_t rows = report.question.rows;
  return summary_line("Verified",
                      fmt::format("{} of {}, by independent searches in float64",
                                  grouped(report.answer.verified_rows),
                                  report.question.pairs.empty() ? counted(rows, "row", "rows")
                                                                : counted(rows, "pair", "pairs")));
}

bool shows_pairs(const ApspReport& report) {
  return !report.question.pairs.empty() && report.request.output_path.empty();
}

std::string pair_lines(const ApspReport& report) {
  const Graph& graph = report.file.graph;
  const Matrix& distances = report.answer.distances;
  std::string text;
  for (std::int64_t row = 0; row < distances.rows(); ++row) {
    const auto [source, target] = report.question.pairs[row];
    const double distance = distances.at(row, 0);
    const std::string digits =
        std::isfinite(distance) ? shortest_digits(distance, distances.is_float64()) : "inf";
    text += summary_line(
        "Pair", fmt::format("{} -> {}: {}", graph.label(source), graph.label(target), digits));
  }
  return text;
}

Json pairs_json(const ApspReport& report) {
  const Graph& graph = report.file.graph;
  const Matrix& distances = report.answer.distances;
  std::vector<Json> pairs;
  for (std::int64_t row = 0; row < distances.rows(); ++row) {
    const auto [source, target] = report.question.pairs[row];
    pairs.push_back(
        Json::object({{"source", graph.label(source)},
                      {"target", graph.label(target)},
                      {"distance", distance_json(distances.at(row, 0), distances.is_float64())}}));
  }
  return Json::array(pairs);
}

std::vector<std::string> route_labels(const ApspReport& report) {
  std::vector<std::string> labels;
  for (const std::int64_t vertex : report.answer.route->vertices) {
    labels.push_back(report.file.graph.label(vertex));
  }
  return labels;
}

std::string route_lines(const ApspReport& report) {
  const Route& route = *report.answer.route;
  if (route.distance) {
    return summary_line("Path", fmt::format("{}", fmt::join(route_labels(report), " -> "))) +
           summary_line("Distance", shortest_digits(*route.distance, route.is_float64));
  }
  const ApspRequest& request = report.request;
  const std::string limit =
      request.max_distance ? fmt::format(" within {}", *request.max_distance) : "";
  return summary_line("Path", fmt::format("none from {} to {}{}", request.route_ends[0],
                                          request.route_ends[1], limit));
}

}  // namespace

std::string graph_lines(const ApspRequest& request, const GraphFile& file) {
  const TitledText columns = columns_text(file.record);
  return summary_line("Read", request.input_name() + ", format " + format_text(file.record)) +
         (columns.text.empty() ? "" : summary_line(columns.title, columns.text)) +
         summary_line("Graph", graph_size_text(file.graph) + ", " +
                                   direction_text(file.graph, file.record)) +
         zones_line(file);
}

std::string unassigned_text(const Loads& loads) {
  if (loads.unassigned_trips == 0) return "every trip has a path";
  return fmt::format("no path for {}, with a demand of {:.10g}",
                     counted(loads.unassigned_trips, "trip", "trips"), loads.unassigned_demand);
}

std::string summary_text(const ApspReport& report) {
  const DistanceSummary& summary = report.answer.summary;
  const std::string pairs =
      fmt::format("{} reachable, {} unreachable", grouped(summary.reachable_pairs),
                  grouped(summary.unreachable_pairs));
  const std::string written = fmt::format("{}", fmt::join(report.request.output_paths(), ", "));
  return reading_lines(report) + scope_line(report) + summary_line("Pairs", pairs) +
         summary_line("Distances", distances_text(report.answer)) + measure_lines(report) +
         verified_line(report) + run_text(report.answer.run, report.seconds, written);
}

std::string answers_text(const ApspReport& report) {
  return (shows_pairs(report) ? pair_lines(report) : "") +
         (report.answer.route ? route_lines(report) : "");
}

Json::Members summary_members(const ApspReport& report) {
  const Graph& graph = report.file.graph;
  const ApspAnswer& answer = report.answer;
  const DistanceSummary& summary = answer.summary;
  const bool has_whole_sum = summary.sum && !summary.whole_sum.empty();
  Json::Members members = {
      {"vertices", report.question.rows},
      {"edges", graph.edge_count()},
      {"directed", graph.directed()},
      {"weight", Json::text_or_null(report.file.record.weight_column)},
      {"direction_column", Json::text_or_null(report.file.record.direction_column)},
      {"reachable_pairs", summary.reachable_pairs},
      {"unreachable_pairs", summary.unreachable_pairs},
      {"min", distance_json(summary.min, answer.is_float64)},
      {"max", distance_json(summary.max, answer.is_float64)},
      {"sum", has_whole_sum ? Json::verbatim(summary.whole_sum) : Json(summary.sum)},
      {"mean", summary.mean},
  };
  if (report.question.is_subset()) members.emplace_back("columns", report.question.columns);
  if (report.question.is_cut_to_route) {
    members.emplace_back("only_source", report.request.route_ends.front());
  }
  if (shows_pairs(report)) members.emplace_back("pairs", pairs_json(report));
  if (answer.route) {
    const std::vector<std::string> labels = route_labels(report);
    members.emplace_back("path",
                         labels.empty() ? Json() : Json::array({labels.begin(), labels.end()}));
    members.emplace_back("distance",
                         distance_json(answer.route->distance, answer.route->is_float64));
  }
  if (!report.request.closeness_path.empty())
    members.emplace_back("efficiency", mean_efficiency(answer));
  if (!report.request.loads_path.empty()) {
    members.emplace_back("demand", answer.loads.demand);
    members.emplace_back("unassigned_trips", answer.loads.unassigned_trips);
    members.emplace_back("unassigned_demand", answer.loads.unassigned_demand);
  }
  if (report.request.verify) members.emplace_back("verified_rows", answer.verified_rows);
  add_run_members(members, answer.run, report.seconds);
  return members;
}

}  // namespace runnel::cli
