// `runnel prepare`: order a network once, and save it with its hierarchy.
#include <fmt/format.h>

#include <memory>

#include "cli/apsp/command.hpp"
#include "common/wording.hpp"
#include "core/stopwatch.hpp"
#include "io/bytes/text.hpp"
#include "runnel/output.hpp"

namespace runnel::cli {
namespace {

ExitCode run_prepare(const ApspRequest& request, const CommonOptions& common, Console& console) {
  const std::string& path = request.output_path;
  if (path.empty()) throw InputError("prepare needs -o NET.runnel");
  check_stdout_is_free(path, common);
  const std::vector<std::string> inputs = request.input_paths();
  OutputSet outputs({inputs.begin(), inputs.end()});
  if (!locate_destination(path).is_stream && !detail::io::lower_case(path).ends_with(".runnel")) {
    throw InputError(
        fmt::format("{}: prepare writes a .runnel file, and its name must say so", path));
  }
  OutputFile& output = outputs.open(path);

  const Monitor monitor = console.monitor();
  Context context(common.context);
  detail::Stopwatch watch;
  GraphFile file = read_input(request, common.context.threads, monitor);
  const double reading = watch.lap();
  file.graph = prepare(context, file.graph, monitor);
  const double preparing = watch.lap();
  write_prepared(output, file, monitor);
  outputs.commit();
  const double writing = watch.lap();

  std::vector<std::string> columns(file.links.columns.size());
  std::ranges::transform(file.links.columns, columns.begin(), &LinkColumn::name);
  const std::string summary =
      graph_lines(request, file) +
      (columns.empty() ? "" : summary_line("Kept", fmt::format("{}", fmt::join(columns, ", ")))) +
      summary_line("Time", fmt::format("read {}, prepare {}, write {}", duration(reading),
                                       duration(preparing), duration(writing))) +
      summary_line("Wrote", path);
  return conclude({{"vertices", file.graph.vertex_count()},
                   {"edges", file.graph.edge_count()},
                   {"directed", file.graph.directed()},
                   {"weight", Json::text_or_null(file.record.weight_column)},
                   {"columns", Json::array({columns.begin(), columns.end()})},
                   {"seconds", Json::object({{"read", seconds_json(reading)},
                                             {"compute", seconds_json(preparing)},
                                             {"write", seconds_json(writing)}})}},
                  summary, {path}, common, console);
}

}  // namespace

Command prepare_command() {
  const auto request = std::make_shared<ApspRequest>();
  request->reading.keep_links = true;
  const std::vector<Parameter> files = {
      operand("GRAPH", "A file, or - for stdin; by default a built-in sample", request->graph_path),
      output_flag("Write the network: .runnel", request->output_path),
  };
  return {
      .name = "prepare",
      .summary = "Order a road network once, for apsp to answer at once",
      .parameters = joined({files, zone_flags(*request), reading_flags(request->reading)}),
      .examples = {{"prepare roads.gr -o roads.runnel", "Then give roads.runnel to apsp"},
                   {"prepare city.runnel --weight length -o short.runnel",
                    "Take another column, and keep the order"}},
      .run = run_with(request, run_prepare),
  };
}

}  // namespace runnel::cli
