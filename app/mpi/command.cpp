// `runnel-mpi apsp`: every rank reads the graph, solves its share and writes some rows, and rank 0
// reports.
#include "mpi/command.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "cli/apsp/command.hpp"
#include "cli/apsp/report.hpp"
#include "cli/job_flags.hpp"
#include "core/matrix_source.hpp"
#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "graph/graph_data.hpp"
#include "graph/terminals.hpp"
#include "mpi/bands.hpp"
#include "mpi/node_share.hpp"
#include "mpi/ranks_report.hpp"
#include "mpi/request.hpp"
#include "mpi/share.hpp"
#include "mpi/shared_output.hpp"
#include "paths/numbers/scaling.hpp"
#include "paths/outputs/asked_distances.hpp"
#include "paths/outputs/summary.hpp"
#include "paths/search/searcher.hpp"

namespace runnel::mpi {
namespace {

using detail::apsp::Scale;
using detail::apsp::Totals;

/// Some rows of a square matrix, in their places. No others may be read.
class BandSource final : public detail::MatrixSource {
 public:
  BandSource(std::int64_t first, Matrix band)
      : MatrixSource(band.columns(), band.columns(), band.is_float64()),
        first_(first),
        band_(std::move(band)) {}

  void read(std::int64_t row, std::int64_t first_column, std::span<double> values) const override {
    band_.source()->read(row - first_, first_column, values);
  }

 private:
  std::int64_t first_;
  Matrix band_;
};

Matrix in_place(std::int64_t first, detail::apsp::LaneMatrix band, const SolvedShare& solved) {
  detail::apsp::Shift shift{.columns = solved.shift.columns};
  if (!solved.shift.rows.empty()) {
    const auto rows = std::span(solved.shift.rows).subspan(first, band.shape().rows);
    shift.rows.assign(rows.begin(), rows.end());
  }
  return Matrix(std::make_shared<BandSource>(
      first, std::move(band).publish(std::move(shift), solved.is_float64)));
}

/// Sums up all the distances, and writes them if there is an output. All ranks call it. The share
/// and the limit are in the units of `scale`.
DistanceSummary deliver(Cluster& cluster, const Layout& layout, const SolvedShare& solved,
                        const Graph& graph, const PathOptions& paths, const Scale& scale,
                        int threads, std::optional<SharedOutput>& output) {
  const std::int64_t n = graph.vertex_count();
  const std::int64_t row_bytes = output ? output->row_bytes() : 0;
  Totals own;
  std::vector<char> bytes;
  deal_bands(
      cluster, layout, solved.types, threads, [&](std::int64_t top, detail::apsp::LaneMatrix band) {
        const std::int64_t rows = std::min(band.shape().rows, n - top);
        if (rows <= 0) return;  // The rows of sinks are no part of the answer.
        const Matrix asked =
            detail::apsp::asked_distances(in_place(top, std::move(band), solved), graph, {}, paths);
        std::vector<Totals> by_row(rows);
        bytes.resize(rows * row_bytes);
        detail::parallel_for(threads, rows, detail::rows_per_task(n),
                             [&](std::int64_t first, std::int64_t last) {
                               std::vector<double> distances(n);
                               for (std::int64_t i = first; i < last; ++i) {
                                 asked.read_row(top + i, distances);
                                 distances[top + i] = detail::apsp::infinity;
                                 by_row[i].add(distances);
                                 if (!output) continue;
                                 distances[top + i] = 0;
                                 from_units(distances, scale);
                                 output->encode(top + i, distances, &bytes[i * row_bytes]);
                               }
                             });
        for (const Totals& row : by_row) own.merge(row);
        if (output) output->write(top, bytes);
      });

  Totals all{.pairs = n * (n - 1)};
  for (const Totals& part : cluster.gather(cluster.world(), own)) all.merge(part);
  return all.from_units(scale).summary();
}

/// This rank's work on one core, roughly.
double cpu_seconds(const Graph& graph, Precision precision, int ranks) {
  const auto n = static_cast<double>(graph.vertex_count());
  const detail::apsp::Weights& weights = graph.data().weights;
  const auto types = allowed_types(to_units(weights, scale_for(weights, precision)), n, precision);
  return detail::apsp::cpu_seconds_for(n * n * n / ranks, types.front());
}

void run_apsp(Cluster& cluster, const Request& request, cli::CommonOptions common,
              cli::Console& console) {
  const cli::ApspRequest& apsp = request.apsp;
  check_request(request, cluster.world().size);
  int& threads = common.context.threads;
  if (const int fair = fair_threads(cluster); threads == 0) threads = fair;
  detail::set_default_thread_count(threads);

  detail::Stopwatch watch;
  const GraphFile file = cli::read_input(apsp, threads, {});
  const cli::Question question = cli::ask(apsp, common, file, {});
  const std::optional<MatrixFormat> format = output_format(apsp, file);
  check_ranks_agree(cluster, request, format, file.graph);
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

  const Graph split = detail::apsp::split_terminals(file.graph);
  const Layout layout = lay_out(cluster, request, split.vertex_count());
  Context context(choose_device(cli::with_memory(common.context, apsp.memory_bytes),
                                cluster.node().rank,
                                cpu_seconds(split, apsp.precision, cluster.world().size)));
  const double choosing_seconds = watch.lap();
  Scale scale;
  SolvedShare solved = in_whole_units(weights, apsp.precision, [&](const Scale& tried) {
    scale = tried;
    return solve_share(cluster, layout, context.engine(), to_units(split, scale, apsp.max_distance),
                       {.precision = apsp.precision, .variant = common.variant});
  });
  solved.run.decimal_places = scale.places();
  solved.run.seconds.setup += choosing_seconds;

  watch.lap();
  PathOptions paths;
  if (apsp.max_distance) {
    paths.max_distance = detail::search::NumberRules(to_units(file.graph, scale), apsp.precision,
                                                     limit_in_units(apsp.max_distance, scale))
                             .max_distance();
  }
  open_output(solved.is_float64);
  const DistanceSummary summary =
      deliver(cluster, layout, solved, file.graph, paths, scale, threads, output);
  const RanksReport ranks(cluster, layout, solved, threads);
  if (output) {
    output->close();
    output->commit();
    seconds.write = rehearsal_seconds + watch.lap();
  } else {
    solved.run.seconds.download += watch.lap();
  }
  if (!cluster.is_first()) return;

  cli::warn_of_lost_digits(file.graph, solved.run, console);
  const cli::ApspAnswer answer{
      .run = solved.run, .is_float64 = solved.is_float64, .summary = summary};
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
          "Find the distances between all pairs of vertices, with the matrix spread over ranks",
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
