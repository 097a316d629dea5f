// The table of commands, and the flags that they share.
#include "cli/command.hpp"
#include "runnel/error.hpp"

namespace runnel::cli {
namespace {

/// Far above any core count, and low enough that starting them all does no harm.
constexpr int most_threads = 4096;

Parameter direction_flag(std::string name, std::string help, Direction meaning, Direction& target) {
  const auto store = [meaning, &target](std::span<const std::string>) {
    if (target != Direction::automatic && target != meaning) {
      throw InputError("--directed and --undirected exclude each other");
    }
    target = meaning;
  };
  return {.name = std::move(name), .help = std::move(help), .store = store};
}

}  // namespace

Program runnel_program(CommonOptions& options) {
  return {
      .name = "runnel",
      .summary =
          "Runnel runs exact all-pairs shortest paths, 4x4 products and your own stream kernels\n"
          "on a GPU or a CPU.",
      .commands = {apsp_command(), prepare_command(), minplus_command(), match_command(),
                   mat4_command(), kernel_command(), generate_command(), devices_command(),
                   verify_command(), bench_command(), gui_command(std::make_shared<GuiRequest>())},
      .common = common_parameters(options),
  };
}

Choices<Backend> backend_choices() {
  return named({Backend::cuda, Backend::gl_compute, Backend::gl_fragment, Backend::cpu});
}

std::vector<Parameter> common_parameters(CommonOptions& options) {
  Choices<Backend> backends = backend_choices();
  backends.emplace(backends.begin(), to_string(Backend::automatic), Backend::automatic);
  return {
      choice("--backend", "Where to run; auto takes the fastest that can do the job",
             options.context.backend, backends),
      integer_flag("--device", "Which of the back end's devices, from 0", options.context.device),
      text_flag("--variant", "NAME", "A kernel other than the tuned one; see 'runnel devices'",
                options.variant),
      integer_flag("--threads", "Host threads; by default one for each core",
                   options.context.threads, 0, most_threads),
      switch_flag("--json", "Print one JSON object on stdout, and nothing else there",
                  options.json),
      switch_flag("--quiet", "Print no summary and no progress bar", options.quiet),
  };
}

Parameter output_flag(std::string help, std::string& path) {
  return with_short_name("-o", text_flag("--output", "OUT", std::move(help), path));
}

Parameter output_format_flag(MatrixFormat& format) {
  return choice("--output-format", "By default told from OUT's extension", format,
                named({MatrixFormat::npy, MatrixFormat::csv, MatrixFormat::long_csv,
                       MatrixFormat::int32, MatrixFormat::npz, MatrixFormat::omx}));
}

Parameter precision_flag(Precision& precision) {
  return choice<Precision>("--precision", "auto is exact for whole numbers and decimals", precision,
                           {{"auto", Precision::automatic},
                            {"i32", Precision::i32},
                            {"f32", Precision::f32},
                            {"f64", Precision::f64}});
}

Parameter memory_flag(std::int64_t& bytes) {
  return size_flag("--memory", "The most device memory to use, such as 512M or 4GB", bytes);
}

ContextOptions with_memory(ContextOptions options, std::int64_t bytes) {
  options.memory_bytes = bytes;
  return options;
}

std::vector<Parameter> table_flags(ReadOptions& options) {
  return {
      text_flag("--encoding", "NAME", "Of text that is not UTF-8, such as cp1252 or shift-jis",
                options.encoding),
      choice<Separator>("--separator", "What stands between the cells of a table",
                        options.separator,
                        {{"comma", Separator::comma},
                         {"semicolon", Separator::semicolon},
                         {"tab", Separator::tab},
                         {"bar", Separator::bar},
                         {"space", Separator::space}}),
      choice<DecimalMark>("--decimal", "The decimal mark; the other one may group thousands",
                          options.decimal,
                          {{"point", DecimalMark::point}, {"comma", DecimalMark::comma}}),
      integer_flag("--skip-lines", "Lines at the top that are no part of the table",
                   options.skip_lines),
  };
}

std::vector<Parameter> reading_flags(ReadOptions& options) {
  using enum GraphFormat;
  const Parameter format =
      choice("--format", "The graph's format; by default told from the file", options.format,
             named({automatic, edges, edges_bin, dense_u8, mtx, dimacs, metis, tntp, graphml,
                    matrix, networkx, pajek, gml, npz, prepared}));
  const std::vector<Parameter> graph_flags = {
      format,
      direction_flag("--undirected", "Add the reverse of every edge", Direction::undirected,
                     options.direction),
      direction_flag("--directed", "Take edges one way, unless the file says otherwise",
                     Direction::directed, options.direction),
      text_flag("--direction-column", "COLUMN|none", "What says which way each link runs",
                options.direction_column),
      text_flag("--source-column", "COLUMN", "Where edges start: a name, or a number from 1",
                options.source_column),
      text_flag("--target-column", "COLUMN", "Where edges end", options.target_column),
      text_flag("--weight", "COLUMN", "What edges weigh", options.weight_column),
      switch_flag("--unweighted", "Count every edge as 1", options.unweighted),
      choice<Duplicates>("--duplicates", "What counts of parallel edges; by default min",
                         options.duplicates,
                         {{"min", Duplicates::min},
                          {"last", Duplicates::last},
                          {"sum", Duplicates::sum},
                          {"error", Duplicates::error}}),
      choice<FirstLine>("--first-line", "What the first line of an edge list holds",
                        options.first_line,
                        {{"counts", FirstLine::counts},
                         {"header", FirstLine::header},
                         {"edge", FirstLine::edge}}),
      choice<LabelKind>("--labels", "Whether 2.0 and NA are names, or 2 and a missing end",
                        options.labels,
                        {{"text", LabelKind::text}, {"numbers", LabelKind::numbers}}),
      choice<Zero>("--zero", "Whether a zero in a matrix is an edge", options.zero,
                   {{"edge", Zero::edge}, {"none", Zero::none}}),
  };
  return joined({graph_flags, table_flags(options)});
}

}  // namespace runnel::cli
