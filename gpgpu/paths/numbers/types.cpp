#include "paths/numbers/types.hpp"

#include <fmt/core.h>

#include <limits>
#include <memory>
#include <utility>

#include "graph/graph_data.hpp"
#include "paths/bands/band.hpp"
#include "paths/bands/cap.hpp"

namespace runnel::detail::apsp {

bool float32_holds(const ValueRange& values, double terms) {
  // GPUs may flush denormals to zero, so float32 ends at its smallest normal number. The margin
  // under the cap lets it absorb any negative number that is added to it.
  return values.finest >= std::numeric_limits<float>::min() &&
         values.magnitude() * terms < cap<float> * 0x1p-26;
}

std::vector<ElementType> allowed_types(const Weights& values, double terms, Precision precision) {
  switch (precision) {
    case Precision::i32:
      if (values.whole) return {ElementType::i32};
      throw UnsupportedError(
          "i32 holds whole numbers and decimals, and the input has other fractions",
          {{"precision", "auto"}});
    case Precision::f32:
      if (float32_holds(values, terms)) return {ElementType::f32};
      throw UnsupportedError("the input has numbers too large or too small for f32",
                             {{"precision", "f64"}});
    case Precision::f64: return {ElementType::f64};
    case Precision::automatic: break;
  }
  if (values.whole) return {ElementType::u16, ElementType::i32, ElementType::f64};
  return {values.float32 && float32_holds(values, terms) ? ElementType::f32 : ElementType::f64};
}

std::vector<Remedy> ways_past_float64(const Weights& values) {
  if ((values.whole && !values.scaled()) || !float32_holds(values, 2)) return {};
  return {{"precision", "f32"}};
}

Precision precision_for_result(const Weights& values, double reach, bool is_float64) {
  if (!values.whole && !is_float64) return Precision::f32;
  if (!values.whole) return values.float32 ? Precision::f64 : Precision::automatic;
  if (!is_float64 && reach > std::numeric_limits<float>::max()) {
    throw UnsupportedError("the sums may be too large for float32", {{"precision", "f64"}});
  }
  return reach < result_limit(ElementType::f64, true) ? Precision::automatic : Precision::f64;
}

Weights both_factors(Weights a, const Weights& b) {
  a.merge(b);
  a.float32 = a.float32 && b.float32;
  return a;
}

std::vector<ElementType> product_types(const Weights& a, const Weights& b, double shifted_reach,
                                       Precision precision) {
  const Weights values = both_factors(a, b);
  const bool exact = must_be_exact(values, precision);
  const double magnitude = a.magnitude() + b.magnitude();
  if (magnitude >= (exact ? result_limit(ElementType::f64, true) : cap<double> * 0x1p-55)) {
    throw_too_wide(ElementType::f64, exact);
  }
  std::vector<ElementType> types = allowed_types(values, 2, precision);
  const ElementType widest = types.back();
  std::erase_if(types, [&](ElementType type) {
    return (is_shifted(type) ? shifted_reach : magnitude) >= result_limit(type, exact);
  });
  if (types.empty()) throw_too_wide(widest, exact);
  return types;
}

bool must_be_exact(const Weights& values, Precision precision) {
  return values.whole && !values.limited &&
         precision != (values.scaled() ? Precision::f32 : Precision::f64);
}

double result_limit(ElementType type, bool exact) {
  if (exact && type == ElementType::f32) return 0x1p24;
  if (exact && type == ElementType::f64) return 0x1p53;
  return cap_of(type);
}

bool caps_are_unreachable(const ValueRange& distances, std::int64_t entries, double heaviest_edge,
                          ElementType type) {
  return distances.count == entries || distances.highest + heaviest_edge < cap_of(type);
}

bool needs_float64(const Weights& values, Precision precision, ElementType type, double magnitude) {
  if (values.scaled()) return precision != Precision::f32;
  if (!must_be_exact(values, precision)) return type == ElementType::f64;
  return magnitude > result_limit(ElementType::f32, true);
}

bool swamps_small_weights(const ValueRange& values, ElementType type) {
  return -values.lowest / result_limit(type, true) > 1e-4 * values.finest;
}

double cpu_seconds_for(double relaxations, ElementType type) {
  constexpr double bytes_a_second = 75e9;
  return relaxations * element_size(type) / bytes_a_second;
}

void throw_too_wide(ElementType type, bool exact) {
  const double limit = result_limit(type, exact);
  if (type != ElementType::f64) {
    throw TooWide(fmt::format("results reach {:.10g}, which {} cannot hold{}", limit,
                              to_string(type), exact ? " exactly" : ""),
                  {{"precision", "auto"}});
  }
  if (exact) {
    throw TooWide("results reach 2^53, past which whole numbers would be rounded",
                  {{"precision", "f64"}});
  }
  throw TooWide(fmt::format("results reach {:.3g}, which no type can hold", limit));
}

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
