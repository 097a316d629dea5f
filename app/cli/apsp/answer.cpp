#include "cli/apsp/answer.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "cli/job_flags.hpp"
#include "core/matrix_source.hpp"
#include "graph/graph_data.hpp"
#include "measure/problems/distance_check.hpp"
#include "paths/numbers/scaling.hpp"
#include "paths/outputs/summary.hpp"

namespace runnel::cli {
namespace {

using detail::apsp::infinity;
using detail::apsp::Totals;
using detail::measure::DistanceCheck;
using detail::measure::DistanceChecker;

/// The targets' columns of rows that run to every vertex.
class TargetColumns final : public detail::MatrixSource {
 public:
  TargetColumns(Matrix whole, std::span<const std::int64_t> targets)
      : MatrixSource(whole.rows(), std::ssize(targets), whole.is_float64()),
        whole_(std::move(whole)),
        targets_(targets) {}

  void read(std::int64_t row, std::int64_t first_column, std::span<double> values) const override {
    for (std::int64_t j = 0; j < std::ssize(values); ++j) {
      whole_.source()->read(row, targets_[first_column + j], values.subspan(j, 1));
    }
  }

 private:
  Matrix whole_;
  std::span<const std::int64_t> targets_;
};

/// The same, such that a summary can still add whole units.
Matrix target_columns(const Matrix& whole, std::span<const std::int64_t> targets) {
  const auto [units, scale] = detail::apsp::units_of(whole);
  return from_units(Matrix(std::make_shared<TargetColumns>(units, targets)), scale);
}

class Answerer {
 public:
  Answerer(const ApspRequest& request, const CommonOptions& common, const Graph& graph,
           const Question& question, ApspOutputs& outputs, const Monitor& monitor)
      : request_(request),
        graph_(graph),
        question_(question),
        outputs_(outputs),
        wants_summary_(common.json || !common.quiet),
        context_(with_memory(common.context, request.memory_bytes)),
        job_{.precision = request.precision, .variant = common.variant, .monitor = monitor},
        sampling_{.threads = common.context.threads, .monitor = monitor},
        checker_(graph, question.paths, request.precision, sampling_) {}

  ApspAnswer answer() {
    const std::optional<std::int64_t> route_row = find_route_row();
    if (!question_.pairs.empty()) {
      answer_pairs();
    } else if (route_row || request_.verify || !request_.output_paths().empty()) {
      answer_by_rows(route_row);
    } else {
      answer_summary();
    }
    if (question_.route && !answer_.route && answer_.fault.empty()) answer_route_alone();
    return std::move(answer_);
  }

 private:
  /// The row that the route can be traced in, if that costs no more than a solve of its own.
  [[nodiscard]] std::optional<std::int64_t> find_route_row() const {
    if (!question_.route || !question_.pairs.empty()) return std::nullopt;
    if (question_.paths.targets && !question_.solves_everything && question_.rows > 1 &&
        request_.predecessors_path.empty()) {
      return std::nullopt;
    }
    for (std::int64_t row = 0; row < question_.rows; ++row) {
      if (question_.source_of(row) == question_.route->source) return row;
    }
    return std::nullopt;
  }

  /// Whether the result is still right.
  bool note(const DistanceCheck& check) {
    answer_.verified_rows += check.checked_rows;
    answer_.fault = check.fault;
    return check.fault.empty();
  }

  /// Whether float32 digits would misstate distances that came without a matrix to say so.
  [[nodiscard]] bool needs_float64_digits(const RunRecord& run, double magnitude) const {
    return run.type == "f64" ||
           (run.type != "f32" && (!graph_.data().weights.whole || magnitude > 0x1p24));
  }

  void answer_summary() {
    auto [summary, run] = summarize_paths(context_, graph_, job_, question_.paths);
    const double magnitude = std::max(-summary.min.value_or(0), summary.max.value_or(0));
    answer_.is_float64 = needs_float64_digits(run, magnitude);
    answer_.summary = std::move(summary);
    answer_.run = std::move(run);
  }

  void answer_by_rows(std::optional<std::int64_t> route_row) {
    // A path may lead through vertices that were not asked about.
    const auto& targets = question_.paths.targets;
    const bool traces_all = !request_.predecessors_path.empty();
    const bool lengthens_rows = targets && (route_row || traces_all);
    PathOptions solved = question_.paths;
    if (lengthens_rows) solved.targets.reset();

    Totals totals;
    PathOptions part{.targets = targets};
    const auto take = [&](std::int64_t first, const Matrix& rows) {
      if (!answer_.fault.empty()) return;
      const Matrix asked = lengthens_rows ? target_columns(rows, *targets) : rows;
      if (request_.verify && !note(checker_.check_rows(first, asked, traces_all ? &rows : nullptr)))
        return;
      answer_.is_float64 = rows.is_float64();
      if (route_row && *route_row >= first && *route_row < first + rows.rows()) {
        trace_route(rows, *route_row - first);
      }
      if (wants_summary_) {
        auto& sources = part.sources.emplace(rows.rows());
        for (std::int64_t i = 0; i < rows.rows(); ++i) sources[i] = question_.source_of(first + i);
        totals.merge(detail::apsp::totals_of(asked, part, sampling_.threads));
      }
      outputs_.take(first, asked, rows);
    };
    answer_.run = shortest_paths_by_rows(context_, graph_, take, job_, solved);
    answer_.summary = totals.summary();
  }

  void answer_pairs() {
    const std::vector<VertexPair>& pairs = question_.pairs;
    const auto [distances, run] = pair_distances(context_, graph_, pairs, job_, question_.paths);
    answer_.run = run;

    const detail::apsp::Scale scale(run.decimal_places);
    std::vector<double> distinct;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      if (pairs[i].source != pairs[i].target) distinct.push_back(scale.to_units(distances[i]));
    }
    Totals totals{.pairs = std::ssize(distinct)};
    totals.add(distinct);
    answer_.summary = totals.from_units(scale).summary();
    answer_.is_float64 = needs_float64_digits(run, totals.range.magnitude());

    Matrix& column = answer_.pair_distances;
    column = answer_.is_float64 ? Matrix(question_.rows, 1, distances)
                                : Matrix(question_.rows, 1,
                                         std::vector<float>(distances.begin(), distances.end()));
    if (request_.verify && !note(checker_.check_pairs(pairs, column))) return;
    outputs_.take(0, column, column);
  }

  void answer_route_alone() {
    const PathOptions paths{.method = question_.paths.method,
                            .sources = std::vector{question_.route->source},
                            .max_distance = question_.paths.max_distance};
    const auto [row, run] = shortest_paths(context_, graph_, job_, paths);
    for (const auto phase : {&PhaseSeconds::setup, &PhaseSeconds::upload, &PhaseSeconds::compute,
                             &PhaseSeconds::download}) {
      answer_.run.seconds.*phase += run.seconds.*phase;
    }
    if (request_.verify) {
      answer_.fault =
          DistanceChecker(graph_, paths, request_.precision, sampling_).check_rows(0, row).fault;
    }
    if (answer_.fault.empty()) {
      trace_route(row, 0);
    } else {
      answer_.run = run;
    }
  }

  void trace_route(const Matrix& rows, std::int64_t row) {
    const auto [source, target] = *question_.route;
    Route& route = answer_.route.emplace(Route{.is_float64 = rows.is_float64()});
    std::vector<double> distances(rows.columns());
    rows.read_row(row, distances);
    if (distances[target] == infinity) return;

    route.distance = distances[target];
    const std::vector<std::int32_t> predecessors =
        find_predecessors(graph_, source, distances, rows.is_float64());
    if (request_.verify) answer_.fault = checker_.check_routes(source, predecessors).fault;
    for (std::int64_t at = target; at >= 0; at = predecessors[at]) route.vertices.push_back(at);
    std::ranges::reverse(route.vertices);
  }

  const ApspRequest& request_;
  const Graph& graph_;
  const Question& question_;
  ApspOutputs& outputs_;
  bool wants_summary_;
  Context context_;
  JobOptions job_;
  detail::measure::Sampling sampling_;
  DistanceChecker checker_;
  ApspAnswer answer_;
};

}  // namespace

ApspAnswer find_answer(const ApspRequest& request, const CommonOptions& common, const Graph& graph,
                       const Question& question, ApspOutputs& outputs, const Monitor& monitor) {
  return Answerer(request, common, graph, question, outputs, monitor).answer();
}

}  // namespace runnel::cli
