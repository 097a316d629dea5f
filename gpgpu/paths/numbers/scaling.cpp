#include "paths/numbers/scaling.hpp"

#include <fmt/core.h>

#include <memory>
#include <utility>

#include "graph/graph_data.hpp"
#include "paths/bands/band.hpp"

namespace runnel::detail::apsp {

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
  if (data.matrix) {
    Band units(*data.matrix);
    units.input_scale = scale;
    scaled.matrix = units.matrix();
    scaled.is_read_by_passes = data.is_read_by_passes;
  }
  for (Edge& arc : scaled.arcs) arc.weight = scale.to_units(arc.weight);
  return Graph(std::make_shared<const GraphData>(std::move(scaled)));
}

}  // namespace runnel::detail::apsp
