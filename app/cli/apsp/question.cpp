#include "cli/apsp/question.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "cli/report.hpp"
#include "runnel/error.hpp"
#include "runnel/io.hpp"
#include "runnel/output.hpp"

namespace runnel::cli {
namespace {

/// Beyond this, the summary of all pairs keeps someone who wants one path waiting for minutes.
constexpr std::int64_t most_vertices_beside_route = 30'000;

std::vector<std::string> given_paths(std::vector<std::string> paths) {
  std::erase(paths, "");
  return paths;
}

void check_pairs_stand_alone(const ApspRequest& request) {
  for (const auto& [flag, path] : {std::pair("--sources", request.sources_path),
                                   {"--targets", request.targets_path},
                                   {"--predecessors", request.predecessors_path},
                                   {"--vertex-stats", request.statistics_path},
                                   {"--image", request.image_path}}) {
    if (path.empty()) continue;
    throw InputError(
        fmt::format("--pairs gives a list of distances, and {} is about a matrix of them", flag));
  }
}

std::int64_t find_route_end(const ApspRequest& request, const Graph& graph,
                            const std::string& label) {
  if (const std::optional<std::int64_t> vertex = graph.find(label)) return *vertex;
  const std::string hint =
      graph.vertex_count() > 0 ? fmt::format("; its first is '{}'", graph.label(0)) : "";
  throw InputError(
      fmt::format("--path: {} has no vertex '{}'{}", request.input_name(), label, hint));
}

void read_lists(const ApspRequest& request, const GraphFile& file, const Monitor& monitor,
                Question& question) {
  ListOptions options{.monitor = monitor, .encoding = request.reading.encoding};
  if (request.zones) options.zones = file.zones;
  const auto read = [&](std::string title, const std::string& path, std::int64_t labels_per_line) {
    options.labels_per_line = labels_per_line;
    auto [vertices, skipped_lines] = read_vertex_list(path, file.graph, options);
    question.lists.push_back(
        {std::move(title), path, std::ssize(vertices) / labels_per_line, skipped_lines});
    return vertices;
  };

  PathOptions& paths = question.paths;
  if (!request.pairs_path.empty()) {
    const std::vector<std::int64_t> ends = read("Listed", request.pairs_path, 2);
    for (std::size_t i = 0; i < ends.size(); i += 2) {
      question.pairs.push_back({ends[i], ends[i + 1]});
    }
    return;
  }
  if (request.zones) {
    std::vector<std::int64_t> zones(file.zones);
    std::iota(zones.begin(), zones.end(), 0);
    paths.sources = paths.targets = zones;
  }
  if (!request.sources_path.empty()) paths.sources = read("Sources", request.sources_path, 1);
  if (!request.targets_path.empty()) {
    // A pipe can be read only once.
    const bool is_same = request.targets_path == request.sources_path;
    paths.targets = is_same ? *paths.sources : read("Targets", request.targets_path, 1);
  }
}

}  // namespace

std::string ApspRequest::input_name() const {
  if (graph_path.empty()) return std::string(sample_name);
  return graph_path == "-" ? "standard input" : graph_path;
}

std::vector<std::string> ApspRequest::input_paths() const {
  return given_paths(
      {graph_path, sources_path, targets_path == sources_path ? "" : targets_path, pairs_path});
}

std::vector<std::string> ApspRequest::output_paths() const {
  return given_paths({output_path, predecessors_path, statistics_path, image_path});
}

MatrixFormat distance_format(const ApspRequest& request, GraphFormat input_format) {
  if (request.output_format != MatrixFormat::automatic) return request.output_format;
  const MatrixFormat by_name = matrix_format_of(request.output_path);
  if (by_name != MatrixFormat::automatic) return by_name;
  if (!request.pairs_path.empty() && request.output_path == "-") return MatrixFormat::csv;
  const bool is_binary =
      input_format == GraphFormat::edges_bin || input_format == GraphFormat::dense_u8;
  return is_binary ? MatrixFormat::int32 : by_name;
}

void check_flags(const ApspRequest& request, const CommonOptions& common) {
  if (request.route_ends.size() > 2) throw InputError("--path can be given only once");
  if (request.output_format != MatrixFormat::automatic && request.output_path.empty()) {
    throw InputError("--output-format needs -o OUT; '-o -' is standard output");
  }
  if (!request.pairs_path.empty()) check_pairs_stand_alone(request);
  if (std::ranges::count(request.input_paths(), "-") > 1) {
    throw InputError("only one file can come from standard input");
  }
  check_stdout_is_free(request.output_path, common);
  if (common.json && std::ranges::any_of(request.output_paths(), is_stdout)) {
    throw InputError("--json needs standard output to itself, so give every output a file");
  }
}

Question ask(const ApspRequest& request, const CommonOptions& common, const GraphFile& file,
             const Monitor& monitor) {
  const Graph& graph = file.graph;
  if (request.zones && file.zones == 0) {
    throw InputError(fmt::format("--zones: {} has no zones; only a TNTP network declares them",
                                 request.input_name()),
                     {{"sources", "FILE"}, {"targets", "FILE"}});
  }
  if (request.max_distance.value_or(0) < 0 && !graph.has_negative_weight()) {
    throw InputError("--max-distance is negative, and no distance in this graph is");
  }

  const Backend backend = common.context.backend;
  const bool may_solve_everything =
      request.method == Method::dense || backend == Backend::gl_fragment || !common.variant.empty();
  Question question{.paths = {.method = request.method, .max_distance = request.max_distance}};
  read_lists(request, file, monitor, question);
  if (!request.route_ends.empty()) {
    question.route = {find_route_end(request, graph, request.route_ends[0]),
                      find_route_end(request, graph, request.route_ends[1])};
    const bool wants_only_route =
        request.output_paths().empty() && !question.is_subset() && question.pairs.empty();
    const bool has_no_summary = common.quiet && !common.json;
    question.is_cut_to_route =
        wants_only_route && !may_solve_everything &&
        (has_no_summary || graph.vertex_count() > most_vertices_beside_route);
    if (question.is_cut_to_route) question.paths.sources.emplace(1, question.route->source);
  }

  const auto size_of = [&](const std::optional<std::vector<std::int64_t>>& side) {
    return side ? std::ssize(*side) : graph.vertex_count();
  };
  const bool has_pairs = !question.pairs.empty();
  question.rows = has_pairs ? std::ssize(question.pairs) : size_of(question.paths.sources);
  question.columns = has_pairs ? 1 : size_of(question.paths.targets);
  return question;
}

}  // namespace runnel::cli
