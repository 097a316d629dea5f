#include "paths/numbers/scaling.hpp"

#include <fmt/core.h>

#include <memory>
#include <utility>

#include "core/matrix_source.hpp"
#include "core/wide_loop.hpp"
#include "graph/graph_data.hpp"

namespace runnel::detail::apsp {
namespace {

/// Does Scale::to_units() on vectors, and returns true, unless some value needs more care.
RUNNEL_WIDE_LOOP bool multiply_if_few(double* values, std::size_t size, double factor) {
  double largest = 0;
#pragma omp simd reduction(max : largest)
  for (std::size_t i = 0; i < size; ++i) {
    const double magnitude = values[i] < infinity ? std::abs(values[i]) : 0.0;
    largest = magnitude > largest ? magnitude : largest;
  }
  if (largest * factor >= few_units) return false;
  for (std::size_t i = 0; i < size; ++i) values[i] = std::rint(values[i] * factor);
  return true;
}

RUNNEL_WIDE_LOOP void divide(double* values, std::size_t size, Scale scale) {
  for (std::size_t i = 0; i < size; ++i) values[i] = scale.from_units(values[i]);
}

class UnitSource final : public MatrixSource {
 public:
  UnitSource(Matrix decimals, Scale scale)
      : MatrixSource(decimals.rows(), decimals.columns(), true),
        decimals_(std::move(decimals)),
        scale_(scale) {}

  void read(std::int64_t row, std::int64_t first_column, std::span<double> values) const override {
    decimals_.source()->read(row, first_column, values);
    to_units(values, scale_);
  }

 private:
  Matrix decimals_;
  Scale scale_;
};

class DecimalSource final : public MatrixSource {
 public:
  explicit DecimalSource(ScaledMatrix scaled)
      : MatrixSource(scaled.units.rows(), scaled.units.columns(), !scaled.scale.to_float32()),
        scaled_(std::move(scaled)) {}

  [[nodiscard]] const ScaledMatrix& scaled() const { return scaled_; }

  void read(std::int64_t row, std::int64_t first_column, std::span<double> values) const override {
    scaled_.units.source()->read(row, first_column, values);
    from_units(values, scaled_.scale);
  }

 private:
  ScaledMatrix scaled_;
};

}  // namespace

Scale scale_for(const Weights& weights, Precision precision) {
  if (weights.whole || weights.float32 || weights.places == not_decimal) return {};
  const Scale scale(weights.places, precision == Precision::f32);
  // In float32, scaling gains only while each weight stays exact.
  const bool is_inexact =
      weights.magnitude() * scale.factor() >= result_limit(ElementType::f32, true);
  return scale.to_float32() && is_inexact ? Scale() : scale;
}

void check_float64_keeps_digits(const Weights& weights) {
  if (!swamps_small_weights(weights, ElementType::f64)) return;
  throw UnsupportedError(
      fmt::format("beside a weight of {:g}, one of {:g} would lose its digits even in float64",
                  weights.lowest, weights.finest));
}

void throw_in_units(const TooWide& error, const Scale& scale) {
  throw TooWide(
      fmt::format("in units of {:.{}f}, {}", 1 / scale.factor(), scale.places(), error.what()),
      error.remedies());
}

void to_units(std::span<double> values, const Scale& scale) {
  if (scale.places() == 0 || multiply_if_few(values.data(), values.size(), scale.factor())) return;
  for (double& value : values) value = scale.to_units(value);
}

Weights to_units(Weights weights, const Scale& scale) {
  if (scale.places() == 0) return weights;
  for (double* bound : {&weights.lowest, &weights.highest, &weights.finest}) {
    *bound = scale.to_units(*bound);
  }
  weights.whole = true;
  weights.factor = scale.factor();
  weights.places = 0;
  return weights;
}

Matrix to_units(const Matrix& matrix, const Scale& scale) {
  return scale.places() == 0 ? matrix : Matrix(std::make_shared<UnitSource>(matrix, scale));
}

Graph to_units(const Graph& graph, const Scale& scale, std::optional<double> limit) {
  if (scale.places() == 0) return graph;
  const GraphData& data = graph.data();
  GraphData scaled{.vertex_count = data.vertex_count,
                   .edge_count = data.edge_count,
                   .directed = data.directed,
                   .first_label = data.first_label,
                   .terminals = data.terminals,
                   .arcs = data.arcs,
                   .weights = to_units(data.weights, scale)};
  scaled.weights.limited =
      data.weights.lowest >= 0 && limit && scale.units_within(*limit) < whole_limit;
  // Only a negative cycle is ever named.
  if (data.weights.lowest < 0) scaled.labels = data.labels;
  if (data.matrix) scaled.matrix = to_units(*data.matrix, scale);
  for (Edge& arc : scaled.arcs) arc.weight = scale.to_units(arc.weight);
  return Graph(std::make_shared<const GraphData>(std::move(scaled)));
}

std::optional<double> limit_in_units(std::optional<double> limit, const Scale& scale) {
  return limit ? std::optional(scale.units_within(*limit)) : std::nullopt;
}

void from_units(std::span<double> values, const Scale& scale) {
  if (scale.places() > 0) divide(values.data(), values.size(), scale);
}

Matrix from_units(const Matrix& units, const Scale& scale) {
  if (scale.places() == 0) return units;
  return Matrix(std::make_shared<DecimalSource>(ScaledMatrix{units, scale}));
}

ScaledMatrix units_of(const Matrix& matrix) {
  const auto* decimals = dynamic_cast<const DecimalSource*>(matrix.source());
  return decimals != nullptr ? decimals->scaled() : ScaledMatrix{matrix, {}};
}

}  // namespace runnel::detail::apsp
