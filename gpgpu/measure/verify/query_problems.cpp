#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "core/engine.hpp"
#include "core/stopwatch.hpp"
#include "measure/problems/answer.hpp"
#include "measure/verify/verify_cases.hpp"
#include "paths/reference.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::measure {
namespace {

constexpr double too_far = std::numeric_limits<double>::infinity();

std::vector<double> as_decimals(const Matrix& units, int places) {
  std::vector<double> values;
  for (std::int64_t i = 0; i < units.rows(); ++i) {
    for (std::int64_t j = 0; j < units.columns(); ++j) {
      values.push_back(units.at(i, j) / std::pow(10, places));
    }
  }
  return values;
}

Matrix decimal_matrix(const Matrix& units, int places) {
  return {units.rows(), units.columns(), as_decimals(units, places)};
}

/// Empty where the device takes no arrays.
std::optional<Array> sent(Context& context, const Matrix& units, int places) {
  const Capabilities able =
      context.engine().device(context.engine().options().backend).capabilities();
  if (!able.runs_passes && !able.is_host) return std::nullopt;
  return Array({units.rows(), units.columns()}, as_decimals(units, places)).to_device(context);
}

class QueryProblem final : public Problem {
 public:
  QueryProblem(const Matrix& units, int places, Method method, bool directed,
               std::int64_t memory_bytes)
      : weights_(units),
        distances_(apsp::reference::floyd_warshall(units)),
        n_(units.rows()),
        places_(places),
        method_(method),
        directed_(directed),
        memory_bytes_(memory_bytes) {
    const std::vector<double> all = as_decimals(units, 0);
    is_exact_ =
        std::ranges::all_of(all, [](double weight) { return weight == std::trunc(weight); });
    for (std::int64_t i = 0; i < n_ * n_; ++i) {
      const auto [from, to] = std::div(static_cast<int>(i), static_cast<int>(n_));
      if (from != to && all[i] < too_far)
        edges_.push_back({from, to, all[i] / std::pow(10, places)});
    }
  }

  [[nodiscard]] Trial from_host(Context& context, const JobOptions& options) const override {
    Engine& engine = context.engine();
    if (memory_bytes_ == 0)
      return [this, &context, options] { return ask_of_edges(context, options); };
    if (engine.device(engine.options().backend).capabilities().is_host) return {};
    return [this, &engine, options] {
      ContextOptions held = engine.options();
      held.memory_bytes = memory_bytes_;
      Context cramped(std::make_unique<Engine>(held, engine.registry()));
      Outcome outcome = ask_of_edges(cramped, options);
      if (outcome.fault.empty() && outcome.run.streamed_tile == 0)
        outcome.fault = "it did not stream";
      return outcome;
    };
  }

  [[nodiscard]] Trial in_place(Context& context, const JobOptions& options, Cache) const override {
    const std::optional<Array> weights = sent(context, weights_, places_);
    if (!weights || memory_bytes_ > 0) return {};
    return [this, &context, options, weights] {
      const Graph graph(context, Matrix(*weights), {.directed = directed_});
      return ask(
          context, graph,
          {.paths = {Method::dense}, .distances = Array(context, ElementType::f64, {n_, n_})},
          options);
    };
  }

  [[nodiscard]] std::int64_t checked_rows() const override { return n_; }

 private:
  [[nodiscard]] Outcome ask_of_edges(Context& context, const JobOptions& options) const {
    const Graph graph(n_, edges_, {.directed = directed_});
    PathQuery all{.paths = {method_}, .keep_distances = true};
    PathQuery some = all;
    PathQuery pairs = all;
    some.paths.sources = some.paths.targets = std::vector<std::int64_t>();
    pairs.pairs.emplace();
    for (std::int64_t i = 0; i < n_; ++i) {
      if (i % 3 == 0) some.paths.sources->push_back((i * i + 1) % n_);
      if (i % 2 == 0) some.paths.targets->push_back((7 * i * i + i) % n_);
      pairs.pairs->push_back({i * i % n_, 5 * i % n_});
    }
    // Some pair lies exactly at the limit.
    std::vector<double> finite = as_decimals(distances_, places_);
    std::erase(finite, too_far);
    std::ranges::sort(finite);
    if (is_exact_) some.paths.max_distance = finite[finite.size() / 2];

    Outcome outcome = ask(context, graph, all, options);
    for (const PathQuery& query : {some, pairs}) {
      if (outcome.fault.empty() && memory_bytes_ == 0)
        outcome = ask(context, graph, query, options);
    }
    return outcome;
  }

  [[nodiscard]] Outcome ask(Context& context, const Graph& graph, PathQuery query,
                            const JobOptions& options) const {
    const std::int64_t rows = query.paths.sources ? std::ssize(*query.paths.sources) : n_;
    query.summary = query.vertex_stats = true;
    if (!query.pairs) {
      query.predecessors = Array({rows, n_}, std::vector<std::int32_t>(rows * n_, -7));
      if (query.distances) query.predecessors = query.predecessors->to_device(context);
    }
    const Stopwatch watch;
    PathAnswer answer = solve_paths(context, graph, query, options);
    Outcome outcome{answer.run, watch.seconds()};
    if (query.distances) answer.distances = Matrix(query.distances->to_host(context));
    const double rounding = is_exact_ ? 0 : n_ * (answer.run.type == "f32" ? 0x1p-24 : 0x1p-52);
    outcome.fault = first_wrong_output(query, answer, {.relative = rounding});
    if (outcome.fault.empty() && query.predecessors) {
      outcome.fault =
          first_longer_route(query, Matrix(query.predecessors->to_host(context)), rounding);
    }
    return outcome;
  }

  /// In units.
  [[nodiscard]] double distance(const PathQuery& query, VertexPair pair) const {
    const double units = distances_.at(pair.source, pair.target);
    const double limit = query.paths.max_distance.value_or(too_far);
    return pair.source != pair.target && units / std::pow(10, places_) > limit ? too_far : units;
  }

  [[nodiscard]] static VertexPair pair_at(const PathQuery& query, std::int64_t i, std::int64_t j) {
    if (query.pairs) return (*query.pairs)[i];
    return {query.paths.sources ? (*query.paths.sources)[i] : i,
            query.paths.targets ? (*query.paths.targets)[j] : j};
  }

  [[nodiscard]] std::string first_wrong_output(const PathQuery& query, const PathAnswer& answer,
                                               const Tolerance& tolerance) const {
    const double one = std::pow(10, places_);
    const Tolerance of_sums{.relative = tolerance.relative + 1e-13};
    std::int64_t reachable = 0;
    long double sum = 0;
    for (std::int64_t i = 0; i < answer.distances.rows(); ++i) {
      VertexStats stats{.eccentricity = -too_far};
      for (std::int64_t j = 0; j < answer.distances.columns(); ++j) {
        const VertexPair pair = pair_at(query, i, j);
        const double units = distance(query, pair);
        if (!tolerance.accepts(answer.distances.at(i, j), units / one)) {
          return fmt::format("element ({}, {}) is {}, not {}", i, j, answer.distances.at(i, j),
                             units / one);
        }
        if (pair.source == pair.target || units == too_far) continue;
        sum += units;
        stats = {stats.reach + 1, std::max(stats.eccentricity, units / one),
                 stats.harmonic_closeness + (units > 0 ? one / units : 0)};
      }
      reachable += stats.reach;
      const VertexStats& found = answer.vertex_stats.at(i);
      if (found.reach != stats.reach ||
          !tolerance.accepts(found.eccentricity, stats.reach > 0 ? stats.eccentricity : 0) ||
          !of_sums.accepts(found.harmonic_closeness, stats.harmonic_closeness)) {
        return fmt::format("the statistics of row {} are wrong", i);
      }
    }
    const DistanceSummary& summary = answer.summary;
    const auto expected = static_cast<double>(sum / one);
    if (summary.reachable_pairs == reachable && of_sums.accepts(summary.sum.value_or(0), expected))
      return {};
    return fmt::format("the summary has {} pairs that sum to {}, not {} and {}",
                       summary.reachable_pairs, summary.sum.value_or(0), reachable, expected);
  }

  /// Each vertex within reach must lead back to the source, by edges that add up to its distance.
  [[nodiscard]] std::string first_longer_route(const PathQuery& query, const Matrix& before,
                                               double rounding) const {
    for (std::int64_t i = 0; i < before.rows(); ++i) {
      const std::int64_t source = pair_at(query, i, 0).source;
      for (std::int64_t target = 0; target < n_; ++target) {
        std::int64_t vertex = target;
        double length = 0;
        for (std::int64_t steps = 0; steps < n_ && before.at(i, vertex) >= 0; ++steps) {
          const auto last = static_cast<std::int64_t>(before.at(i, vertex));
          length += weights_.at(last, vertex);
          vertex = last;
        }
        const double expected = distances_.at(source, target);
        const bool is_right =
            vertex == source ? Tolerance{rounding}.accepts(length, expected)
                             : vertex == target && distance(query, {source, target}) == too_far;
        if (!is_right || before.at(i, vertex) != -1) {
          return fmt::format("the route from {} to {} is not a shortest one", source, target);
        }
      }
    }
    return {};
  }

  Matrix weights_;
  Matrix distances_;
  std::vector<Edge> edges_;
  std::int64_t n_;
  int places_;
  Method method_;
  bool directed_;
  std::int64_t memory_bytes_;
  bool is_exact_ = true;
};

Matrix plain_product(const Matrix& a, const Matrix& b) {
  std::vector<double> values;
  for (std::int64_t row = 0; row < a.rows(); ++row) {
    std::ranges::copy(apsp::reference::min_plus_row(a, b, row), std::back_inserter(values));
  }
  return {a.rows(), b.columns(), std::move(values)};
}

class DecimalProductProblem final : public Problem {
 public:
  DecimalProductProblem(const Matrix& a_units, const Matrix& b_units, int places)
      : a_(decimal_matrix(a_units, places)),
        b_(decimal_matrix(b_units, places)),
        answer_(decimal_matrix(plain_product(a_units, b_units), places)) {}

  [[nodiscard]] Trial from_host(Context& context, const JobOptions& options) const override {
    return [this, &context, options] {
      const Stopwatch watch;
      const auto [product, run] = min_plus(context, a_, b_, options);
      return Outcome{run, watch.seconds(), answer_.first_difference(product, {})};
    };
  }

  [[nodiscard]] Trial in_place(Context& context, const JobOptions& options, Cache) const override {
    const std::optional<Array> a = sent(context, a_, 0);
    if (!a) return {};
    return [this, &context, options, a] {
      const Array product(context, ElementType::f64, {a_.rows(), b_.columns()});
      const Matrix b(sent(context, b_, 0).value());
      const RunRecord run = min_plus_into(context, Matrix(*a), b, product, options);
      return Outcome{run, 0, answer_.first_difference(Matrix(product.to_host(context)), {})};
    };
  }

  [[nodiscard]] std::int64_t checked_rows() const override { return answer_.known_rows(); }

 private:
  Matrix a_;
  Matrix b_;
  Answer answer_;
};

}  // namespace

std::unique_ptr<Problem> query_problem(const Matrix& units, int places, Method method,
                                       bool directed) {
  return std::make_unique<QueryProblem>(units, places, method, directed, 0);
}

std::unique_ptr<Problem> streamed_problem(const Matrix& units) {
  constexpr std::int64_t memory_bytes = 160'000;  // The least that streams 32 bits is 147 kB.
  return std::make_unique<QueryProblem>(units, 0, Method::dense, true, memory_bytes);
}

std::unique_ptr<Problem> decimal_product_problem(const Matrix& a_units, const Matrix& b_units,
                                                 int places) {
  return std::make_unique<DecimalProductProblem>(a_units, b_units, places);
}

}  // namespace runnel::detail::measure
