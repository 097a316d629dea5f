// `runnel apsp`: read a graph, check all that can be checked, solve, write, and report.
#include "cli/apsp/command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cli/apsp/answer.hpp"
#include "cli/apsp/report.hpp"
#include "cli/command.hpp"
#include "cli/job_flags.hpp"
#include "cli/output.hpp"
#include "cli/sample.hpp"
#include "core/stopwatch.hpp"

namespace runnel::cli {
namespace {

/// Whether to start the GPU while the graph is read. With `auto`, that is for all pairs of a file
/// which takes as long to read as a GPU takes to start.
bool is_sure_to_want_gpu(const ApspRequest& request, const CommonOptions& common) {
  constexpr std::uintmax_t large_file = 64 << 20;
  if (request.method == Method::dijkstra) return false;
  if (common.context.backend != Backend::automatic) return true;
  std::error_code failure;
  return request.input_paths().size() == 1 && !request.zones && request.route_ends.empty() &&
         std::filesystem::file_size(request.graph_path, failure) >= large_file && !failure;
}

ExitCode run_apsp(const ApspRequest& request, const CommonOptions& common, Console& console) {
  check_flags(request, common);
  const Monitor monitor = console.monitor();
  const int threads = common.context.threads;

  Context context(with_memory(common.context, request.memory_bytes));
  if (is_sure_to_want_gpu(request, common)) context.start_gpu();
  const detail::Stopwatch reading;
  const GraphFile file = read_input(request, threads, monitor);
  const Question question = ask(request, common, file, monitor);
  const double reading_seconds = reading.seconds();

  // Whatever can be refused is refused before the long part.
  ApspOutputs outputs(request, file, question, threads, monitor);
  const ApspAnswer answer =
      find_answer(context, request, common, file.graph, question, outputs, monitor);
  warn_of_lost_digits(answer, console);
  if (!answer.fault.empty()) {
    console.remark(wrong_result_text(answer.run, answer.fault));
    return ExitCode::wrong_result;
  }
  outputs.commit();

  const ApspReport report{request, file, question, answer, {reading_seconds, outputs.seconds()}};
  if (common.json) {
    console.print(Json::object(summary_members(report)).line());
    return ExitCode::done;
  }
  const std::string text = (common.quiet ? "" : summary_text(report)) + answers_text(report);
  if (std::ranges::any_of(request.output_paths(), is_stdout)) {
    console.remark(text);
  } else {
    console.print(text);
  }
  return ExitCode::done;
}

std::vector<Parameter> question_flags(ApspRequest& request) {
  return {
      text_flag("--sources", "FILE", "Only from these vertices, a label a line",
                request.sources_path),
      text_flag("--targets", "FILE", "Only to these vertices", request.targets_path),
      text_flag("--pairs", "FILE", "Only between these pairs, two labels a line",
                request.pairs_path),
      switch_flag("--zones", "Only between the zones of a TNTP network", request.zones),
      switch_flag("--through-zones", "Let paths cross the nodes below FIRST THRU NODE",
                  request.reading.through_zones),
      number_flag("--max-distance", "D", "Count farther pairs as unreachable",
                  request.max_distance),
      list_flag("--path", {"A", "B"}, "Show a shortest path between two vertices",
                request.route_ends),
      text_flag("--predecessors", "OUT.npy", "Write the vertex before each on a shortest path",
                request.predecessors_path),
      text_flag("--vertex-stats", "OUT.csv", "Write reach, eccentricity and harmonic closeness",
                request.statistics_path),
      text_flag("--image", "OUT.png", "Draw the distances as a heat map", request.image_path),
  };
}

}  // namespace

GraphFile read_input(const ApspRequest& request, int threads, const Monitor& monitor) {
  ReadOptions options = request.reading;
  options.threads = threads;
  options.monitor = monitor;
  return request.graph_path.empty() ? read_sample(options)
                                    : read_graph(request.graph_path, options);
}

void warn_of_lost_digits(const PathAnswer& answer, Console& console) {
  if (answer.lost_digits.empty()) return;
  console.remark(fmt::format("runnel: {}{}\n", answer.lost_digits,
                             answer.run.type == "f32" ? "; try --precision f64" : ""));
}

std::vector<Parameter> apsp_parameters(ApspRequest& request) {
  const std::vector<Parameter> files = {
      operand("GRAPH", "A file, or - for stdin; by default a built-in sample", request.graph_path),
      output_flag("Write the distances: .npy, .csv, or .bin for int32", request.output_path),
      output_format_flag(request.output_format),
  };
  const std::vector<Parameter> solving_flags = {
      choice("--method", "auto takes the one expected to finish first", request.method,
             named({Method::automatic, Method::dense, Method::sparse, Method::dijkstra})),
      precision_flag(request.precision),
      memory_flag(request.memory_bytes),
      switch_flag("--verify", "Check the distances by an independent method", request.verify),
  };
  return joined({files, question_flags(request), solving_flags, reading_flags(request.reading)});
}

Command apsp_command() {
  const auto request = std::make_shared<ApspRequest>();
  return {
      .name = "apsp",
      .summary = "Find the distances between all pairs of vertices",
      .parameters = apsp_parameters(*request),
      .examples = {{"apsp --path Village Summit", "Solve the built-in sample and show one path"},
                   {"apsp roads.gr -o distances.npy", "Save the matrix for NumPy"},
                   {"apsp links.csv --undirected --weight time --json",
                    "Choose a column, and print the summary for a script"},
                   {"apsp city_net.tntp --zones -o skim.csv", "Save the times from zone to zone"},
                   {"apsp roads.gr --sources depots.txt --targets shops.txt -o table.csv",
                    "Take only some rows and columns of a large graph"},
                   {"apsp links.csv -o - --output-format long --quiet",
                    "Pipe out a row for each reachable pair"}},
      .run = run_with(request, run_apsp),
  };
}

}  // namespace runnel::cli
