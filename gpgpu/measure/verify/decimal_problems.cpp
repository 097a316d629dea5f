#include "measure/verify/decimal_problems.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "core/stopwatch.hpp"
#include "measure/problems/answer.hpp"
#include "paths/reference.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::measure {
namespace {

constexpr double too_far = std::numeric_limits<double>::infinity();

/// Each entry divided by 10^places. Those off the diagonal that are over `limit` become infinite.
Matrix as_decimals(const Matrix& units, int places, double limit = too_far) {
  std::vector<double> values;
  for (std::int64_t i = 0; i < units.rows(); ++i) {
    for (std::int64_t j = 0; j < units.columns(); ++j) {
      const double entry = units.at(i, j);
      values.push_back(i != j && entry > limit ? too_far : entry / std::pow(10, places));
    }
  }
  return {units.rows(), units.columns(), std::move(values)};
}

class DecimalGraphProblem final : public Problem {
 public:
  DecimalGraphProblem(Matrix units, int places)
      : weights_(std::move(units)),
        distances_(apsp::reference::floyd_warshall(weights_)),
        graph_(as_decimals(weights_, places)),
        places_(places) {}

  [[nodiscard]] Trial from_host(Context& context, const JobOptions& options) const override {
    return [this, &context, options] {
      const Stopwatch watch;
      Outcome outcome;
      for (const double limit : {too_far, middle_distance()}) {
        const auto [found, run] = shortest_paths(
            context, graph_, options,
            {.method = Method::dense, .max_distance = limit / std::pow(10, places_)});
        outcome = {run, watch.seconds(),
                   Answer(as_decimals(distances_, places_, limit)).first_difference(found, {})};
        if (outcome.fault.empty()) outcome.fault = first_longer_route(found);
        if (!outcome.fault.empty()) break;
      }
      return outcome;
    };
  }

  [[nodiscard]] std::int64_t checked_rows() const override { return distances_.rows(); }

 private:
  [[nodiscard]] double middle_distance() const {
    const std::int64_t n = distances_.rows();
    std::vector<double> all(n * n);
    for (std::int64_t i = 0; i < n * n; ++i) all[i] = distances_.at(i / n, i % n);
    std::erase(all, too_far);
    std::ranges::sort(all);
    return all[all.size() / 2];
  }

  /// A tree of routes is right if each of its edges makes up the difference between its ends.
  [[nodiscard]] std::string first_longer_route(const Matrix& found) const {
    std::vector<double> row(found.columns());
    for (std::int64_t source = 0; source < found.rows(); ++source) {
      found.read_row(source, row);
      const std::vector<std::int32_t> before = find_predecessors(graph_, source, row);
      for (std::int64_t target = 0; target < found.columns(); ++target) {
        const std::int32_t last = before[target];
        if (last >= 0 && distances_.at(source, last) + weights_.at(last, target) !=
                             distances_.at(source, target)) {
          return fmt::format("the route from {} to {} is not a shortest one", source, target);
        }
      }
    }
    return {};
  }

  Matrix weights_;
  Matrix distances_;
  Graph graph_;
  int places_;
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
      : a_(as_decimals(a_units, places)),
        b_(as_decimals(b_units, places)),
        answer_(as_decimals(plain_product(a_units, b_units), places)) {}

  [[nodiscard]] Trial from_host(Context& context, const JobOptions& options) const override {
    return [this, &context, options] {
      const Stopwatch watch;
      const auto [product, run] = min_plus(context, a_, b_, options);
      return Outcome{run, watch.seconds(), answer_.first_difference(product, {})};
    };
  }

  [[nodiscard]] std::int64_t checked_rows() const override { return answer_.known_rows(); }

 private:
  Matrix a_;
  Matrix b_;
  Answer answer_;
};

}  // namespace

std::unique_ptr<Problem> decimal_graph_problem(Matrix units, int places) {
  return std::make_unique<DecimalGraphProblem>(std::move(units), places);
}

std::unique_ptr<Problem> decimal_product_problem(const Matrix& a_units, const Matrix& b_units,
                                                 int places) {
  return std::make_unique<DecimalProductProblem>(a_units, b_units, places);
}

}  // namespace runnel::detail::measure
