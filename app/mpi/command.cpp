// `runnel-mpi apsp`: every rank reads the graph, solves its share and writes some rows, and rank 0
// reports.
#include "mpi/command.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>

#include "cli/apsp/command.hpp"
#include "cli/command.hpp"
#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "graph/graph_data.hpp"
#include "mpi/node_share.hpp"
#include "mpi/ranks_report.hpp"
#include "mpi/request.hpp"
#include "mpi/share.hpp"
#include "mpi/shared_output.hpp"
#include "paths/numbers/types.hpp"
#include "paths/query.hpp"
#include "runnel/host.hpp"

namespace runnel::mpi {
namespace {

/// Some whole rows, which only this rank has.
void write_rows(SharedOutput& output, std::int64_t first, const Matrix& rows, int threads) {
  std::vector<char> bytes(rows.rows() * output.row_bytes());
  detail::parallel_for(threads, rows.rows(), detail::rows_per_task(rows.columns()),
                       [&](std::int64_t i, std::int64_t last) {
                         for (std::vector<double> distances(rows.columns()); i < last; ++i) {
                           rows.read_row(i, distances);
                           output.encode(first + i, distances, &bytes[i * output.row_bytes()]);
                         }
                       });
  output.write(first, bytes);
}

/// This rank's work on one core, roughly.
double cpu_seconds(const detail::apsp::Weights& weights, std::int64_t vertices, Precision precision,
                   int ranks, bool by_sources) {
  constexpr double tile_steps_an_arc = 32;
  const auto n = static_cast<double>(vertices);
  const auto types = allowed_types(to_units(weights, scale_for(weights, precision)), n, precision);
  const double row = by_sources ? tile_steps_an_arc * static_cast<double>(weights.count) : n * n;
  return detail::apsp::cpu_seconds_for(n * row / ranks, types.front());
}

/// Each rank answers for a run of sources by itself, and the answers are pooled. `query` is about
/// them all, and every rank calls `on_solved` before it takes a row.
PathAnswer solve_by_sources(Cluster& cluster, Context& context, const Graph& graph,
                            PathQuery& query, const JobOptions& job,
                            const std::function<void(bool)>& on_solved) {
  const Team& world = cluster.world();
  constexpr double least_bytes_a_vertex = 32;
  require_host_memory(
      "a graph for each rank of this node",
      least_bytes_a_vertex * cluster.node().size * static_cast<double>(graph.vertex_count()));
  const std::int64_t first = graph.vertex_count() * world.rank / world.size;
  std::vector<std::int64_t>& sources =
      query.paths.sources.emplace(graph.vertex_count() * (world.rank + 1) / world.size - first);
  std::iota(sources.begin(), sources.end(), first);
  const auto any_rank = [&](bool own) {
    return std::ranges::count(cluster.gather(world, int{own}), 1) > 0;
  };
  if (query.take_rows) {
    query.take_rows = [&, take = query.take_rows](std::int64_t row, const Matrix& rows) {
      if (row == 0) on_solved(any_rank(rows.is_float64()));
      take(first + row, rows);
    };
  }
  detail::apsp::Totals own;
  PathAnswer answer = answer_query(context.engine(), graph, query, job, nullptr, &own);
  detail::apsp::Scale scale;
  if (answer.run.decimal_places > 0) scale = scale_for(graph.data().weights, job.precision);
  if (any_rank(scale.places() == 0) && scale.places() > 0) {
    // Another rank's distances have outgrown the units of decimals.
    own.range.lowest = scale.from_units(own.range.lowest);
    own.range.highest = scale.from_units(own.range.highest);
    own.range.whole = false;
    own.sum /= scale.factor();
    scale = {};
  }
  answer.is_float64 = any_rank(answer.is_float64);
  answer.summary = pool(cluster, own).summary(scale);
  return answer;
}

void run_apsp(Cluster& cluster, const Request& request, cli::CommonOptions common,
              cli::Console& console) {
  const cli::ApspRequest& apsp = request.apsp;
  check_request(request, cluster.world().size);
  int& threads = common.context.threads;
  if (const int fair = fair_threads(cluster); threads == 0) threads = fair;
  set_default_thread_count(threads);

  detail::Stopwatch watch;
  const GraphFile file = cli::read_input(apsp, threads, {});
  const cli::Question question = cli::ask(apsp, common, file, {});
  const std::optional<MatrixFormat> format = output_format(apsp, file);
  const bool by_sources = shares_sources(request, common, file.graph);
  check_ranks_agree(cluster, request, format, file.graph, by_sources);
  cli::FileSeconds seconds{.read = watch.lap()};

  std::optional<SharedOutput> output;
  const auto open_output = [&](bool is_float64) {
    if (!format) return;
    const std::vector<std::string> inputs = apsp.input_paths();
    output.emplace(cluster, apsp.output_path, *format,
                   std::vector<std::filesystem::path>(inputs.begin(), inputs.end()), file.graph,
                   is_float64);
  };
  // A rehearsal finds what would stop the output before the long part, and leaves no file during
  // it.
  const detail::apsp::Weights& weights = file.graph.data().weights;
  open_output(apsp.precision == Precision::f64 ||
              (apsp.precision != Precision::f32 && !weights.whole && !weights.float32));
  if (output) output->close();
  output.reset();
  const double rehearsal_seconds = watch.lap();

  const std::int64_t vertices = file.graph.vertex_count() + std::ssize(file.graph.terminals());
  std::optional<Layout> layout;
  if (!by_sources) layout = lay_out(cluster, request, vertices);
  Context context(choose_device(
      cli::with_memory(common.context, apsp.memory_bytes), cluster.node().rank,
      cpu_seconds(weights, vertices, apsp.precision, cluster.world().size, by_sources)));
  const double choosing_seconds = watch.lap();
  PathQuery query{.paths = {.method = apsp.method, .max_distance = apsp.max_distance},
                  .summary = true};
  if (format) {
    query.take_rows = [&](std::int64_t first, const Matrix& rows) {
      const detail::Stopwatch writing;
      write_rows(*output, first, rows, threads);
      seconds.write += writing.seconds();
    };
  }
  const JobOptions job{.precision = apsp.precision, .variant = common.variant};
  std::optional<SharedMatrix> shared;
  if (layout) shared.emplace(cluster, *layout, open_output);
  cli::ApspAnswer answer{
      shared ? detail::apsp::answer_query(context.engine(), file.graph, query, job, &*shared)
             : solve_by_sources(cluster, context, file.graph, query, job, open_output)};
  answer.run.seconds.setup += choosing_seconds;
  const RanksReport ranks(
      cluster, layout, answer.run,
      shared ? shared->matrix().buffer->shape()
             : detail::Shape{std::ssize(query.paths.sources.value()), file.graph.vertex_count()},
      shared ? shared->effort() : Effort{.relaxing = answer.run.seconds.compute}, threads);
  if (output) {
    watch.lap();
    output->close();
    output->commit();
    seconds.write += rehearsal_seconds + watch.lap();
  }
  if (!cluster.is_first()) return;

  cli::warn_of_lost_digits(answer, console);
  const cli::ApspReport report{apsp, file, question, answer, seconds};
  if (common.json) {
    cli::Json::Members members = cli::summary_members(report);
    ranks.add_members(members);
    console.print(cli::Json::object(members).line());
  } else if (!common.quiet) {
    console.print(cli::summary_text(report) + ranks.text());
  }
}

}  // namespace

cli::Command apsp_command(std::optional<Cluster>& cluster) {
  const auto request = std::make_shared<Request>();
  return {
      .name = "apsp",
      .summary =
          "Find the distances between all pairs of vertices, with the work spread over ranks",
      .parameters = parameters_of(*request),
      .examples = {{"apsp roads.gr -o distances.npy", "Save the matrix for NumPy"},
                   {"apsp weights.npy --backend cuda --json",
                    "Give each rank a GPU, and print the summary with each rank's times"},
                   {"apsp graph.bin -o distances.bin --grid 1x4 --block 1024",
                    "Choose how the matrix is dealt out"}},
      .run =
          [request, &cluster](const cli::CommonOptions& common, cli::Console& console) {
            run_apsp(*cluster, *request, common, console);
            return cli::ExitCode::done;
          },
  };
}

}  // namespace runnel::mpi
