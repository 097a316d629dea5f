#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "core/engine.hpp"
#include "core/stopwatch.hpp"
#include "graph/graph_data.hpp"
#include "measure/problems/answer.hpp"
#include "measure/problems/problems.hpp"
#include "measure/problems/testbed.hpp"
#include "paths/bands/passes.hpp"
#include "paths/reference.hpp"
#include "runnel/monitor.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::measure {
namespace {

class GraphProblem final : public Problem {
 public:
  GraphProblem(Graph graph, Matrix weights, Answer answer)
      : graph_(std::move(graph)),
        weights_(std::move(weights)),
        answer_(std::move(answer)),
        kinds_(graph_.data().weights) {}

  [[nodiscard]] Trial from_host(Context& context, const JobOptions& options) const override {
    return [this, &context, options] {
      const Stopwatch watch;
      const ShortestPaths result = shortest_paths(context, graph_, options, {Method::dense});
      const double seconds = watch.seconds();
      return Outcome{result.run, seconds,
                     answer_.first_difference(result.distances, tolerance(result.run))};
    };
  }

  [[nodiscard]] Trial in_place(Context& context, const JobOptions& options,
                               Cache cache) const override {
    Engine& engine = context.engine();
    Device& device = engine.device(engine.options().backend);
    const std::int64_t n = weights_.rows();
    if (!device.capabilities().has_pointers || kinds_.lowest < 0 || n == 0) return {};
    // The weights are kept twice over, so that the job can be repeated with no upload.
    const ElementType stored = stored_type(options.precision);
    const auto passes = std::make_shared<apsp::Passes>(engine, Monitor());
    apsp::StoredMatrix original = passes->allocate(device, stored, n, n);
    if (stored != ElementType::i32) original.none = apsp::infinity;
    passes->convert(original, apsp::Band(weights_));
    const apsp::StoredMatrix working = passes->allocate(device, stored, n, n);
    const auto evictor =
        std::make_shared<CacheEvictor>(device, n * n * element_size(stored), cache);
    return [=, this, &context, &device] {
      const DeviceScope scope(device);
      passes->copy(working, original);
      evictor->evict();
      device.queue().record()->wait();
      const Stopwatch watch;
      const auto solve = [&]<typename T>(T* data) {
        return shortest_paths_in_place(
            context, BorrowedMatrix<T>{data, n, pitch_of(working.view) / element_size(stored)},
            options);
      };
      const RunRecord run = stored == ElementType::i32   ? solve(working.row<std::int32_t>(0))
                            : stored == ElementType::f32 ? solve(working.row<float>(0))
                                                         : solve(working.row<double>(0));
      const double seconds = watch.seconds();
      const auto read_row = [&](std::int64_t row, std::span<double> values) {
        passes->fetch(apsp::Band(working.slice(row, 1))).read(0, 0, values);
      };
      return Outcome{run, seconds, answer_.first_difference(read_row, tolerance(run)),
                     evictor->active()};
    };
  }

  [[nodiscard]] std::int64_t checked_rows() const override { return answer_.known_rows(); }

 private:
  /// The type in which a caller would hold this graph.
  [[nodiscard]] ElementType stored_type(Precision precision) const {
    switch (precision) {
      case Precision::i32: return ElementType::i32;
      case Precision::f32: return ElementType::f32;
      case Precision::f64: return ElementType::f64;
      case Precision::automatic: break;
    }
    if (!kinds_.whole) return weights_.is_float64() ? ElementType::f64 : ElementType::f32;
    return answer_.largest() + kinds_.magnitude() < no_path_i32 ? ElementType::i32
                                                                : ElementType::f64;
  }

  /// Whole numbers are exact. Fractions may be off by a rounding for each edge of a path.
  [[nodiscard]] Tolerance tolerance(const RunRecord& run) const {
    if (kinds_.whole) return {};
    // At n roundings, a large graph would pass in half precision. Its paths are far shorter.
    constexpr std::int64_t most_roundings = 256;
    const auto roundings = static_cast<double>(std::min(weights_.rows(), most_roundings));
    // The float64 reference rounds as well, and reweighting shifts each weight by 2⁻⁴⁰ of itself.
    const double float64_rounding = kinds_.lowest < 0 ? 0x1p-40 : 0x1p-52;
    const double bound = roundings * (run.type == "f64" ? float64_rounding : 0x1p-24);
    // With mixed signs a short distance may be the difference of two long ones.
    return {.relative = bound, .absolute = kinds_.lowest < 0 ? 2 * bound * answer_.largest() : 0};
  }

  Graph graph_;
  Matrix weights_;
  Answer answer_;
  apsp::Weights kinds_;
};

class ProductProblem final : public Problem {
 public:
  ProductProblem(Matrix a, Matrix b, std::span<const std::int64_t> rows, const Sampling& sampling)
      : a_(std::move(a)),
        b_(std::move(b)),
        answer_(a_.rows(), b_.columns(), rows, sampling.threads, [&](std::int64_t row) {
          throw_if_stopped(sampling.monitor);
          return apsp::reference::min_plus_row(a_, b_, row);
        }) {}

  [[nodiscard]] Trial from_host(Context& context, const JobOptions& options) const override {
    return [this, &context, options] {
      const Stopwatch watch;
      const MinPlusProduct result = min_plus(context, a_, b_, options);
      const double seconds = watch.seconds();
      // The float64 sum of two float32 values rounds to their float32 sum, and rounding keeps
      // order, so the rounded reference is what the plain float32 loop gives.
      const Tolerance tolerance{.round_to_float32 = result.run.type == "f32"};
      return Outcome{result.run, seconds, answer_.first_difference(result.product, tolerance)};
    };
  }

  [[nodiscard]] std::int64_t checked_rows() const override { return answer_.known_rows(); }

 private:
  Matrix a_;
  Matrix b_;
  Answer answer_;
};

/// As many rows as a fraction of a second buys, and never fewer than eight.
std::vector<std::int64_t> affordable_rows(std::int64_t rows, std::int64_t steps_a_row,
                                          std::uint64_t seed) {
  constexpr std::int64_t steps = std::int64_t{1} << 27;
  constexpr std::int64_t fewest = 8;
  return sample_rows(rows, std::max(fewest, steps / std::max<std::int64_t>(1, steps_a_row)), seed);
}

}  // namespace

std::unique_ptr<Problem> graph_problem(Graph graph, Matrix weights) {
  Answer answer(apsp::reference::floyd_warshall(weights));
  return std::make_unique<GraphProblem>(std::move(graph), std::move(weights), std::move(answer));
}

std::unique_ptr<Problem> graph_problem(Graph graph, Matrix weights, const Sampling& sampling) {
  const std::int64_t n = weights.rows();
  Answer answer(n, n, affordable_rows(n, n * n, sampling.seed), sampling.threads,
                [&](std::int64_t source) {
                  throw_if_stopped(sampling.monitor);
                  return apsp::reference::dijkstra(weights, source);
                });
  return std::make_unique<GraphProblem>(std::move(graph), std::move(weights), std::move(answer));
}

std::unique_ptr<Problem> product_problem(Matrix a, Matrix b) {
  std::vector<std::int64_t> rows(a.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return std::make_unique<ProductProblem>(std::move(a), std::move(b), rows, Sampling{.threads = 1});
}

std::unique_ptr<Problem> product_problem(Matrix a, Matrix b, const Sampling& sampling) {
  const auto rows = affordable_rows(a.rows(), b.rows() * b.columns(), sampling.seed);
  return std::make_unique<ProductProblem>(std::move(a), std::move(b), rows, sampling);
}

}  // namespace runnel::detail::measure
