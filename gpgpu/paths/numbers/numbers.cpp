#include "paths/numbers/numbers.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/matrix_source.hpp"
#include "core/parallel.hpp"
#include "graph/costs.hpp"
#include "graph/graph_data.hpp"
#include "paths/bands/cap.hpp"
#include "paths/numbers/potentials.hpp"
#include "paths/numbers/types.hpp"

namespace runnel {
namespace detail::apsp {
namespace {

/// Where each of n vertices is on an axis, or -1.
std::vector<std::int32_t> positions_on(const Axis& axis, std::int64_t n) {
  std::vector<std::int32_t> positions(n, -1);
  for (std::int32_t i = 0; i < axis.count; ++i) positions[axis.place(i)] = i;
  return positions;
}

}  // namespace

Numbers::Numbers(Passes& passes, const Graph& graph, const JobOptions& job, const Scale& scale,
                 std::optional<double> limit, std::vector<ElementType> types)
    : passes_(passes),
      given_(graph),
      job_(job),
      scale_(scale),
      graph_(prepared() != nullptr && !limit ? prepared()->graph : to_units(graph, scale, limit)),
      types_(types.empty() ? allowed_types(weights(), 1.0 * graph.vertex_count(), job.precision)
                           : std::move(types)),
      is_exact_(must_be_exact(weights(), job.precision)),
      rounds_(!is_exact_ && types_.front() == ElementType::f32),
      limit_(limit ? scale.units_within(*limit) : infinity),
      length_limit_(result_limit(types_.back(), is_exact_)),
      value_limit_(result_limit(ElementType::f64, is_exact_)) {
  // The limit is rounded as the distances are, so that an edge of 0.1 lies within 0.1.
  if (std::abs(limit_) < cap<float>) limit_ = rounded(limit_);
  if (prepared() == nullptr) return;
  split_ = prepared()->split;
  reweight(prepared()->potentials);
}

const Prepared* Numbers::prepared() const {
  const Prepared* const kept = given_.prepared();
  return kept != nullptr && kept->places == scale_.places() ? kept : nullptr;
}

std::optional<Backend> Numbers::backend_of_weights() const {
  const GraphData& data = given_.data();
  if (!data.is_read_by_passes) return std::nullopt;
  return dynamic_cast<const ArraySource&>(*data.matrix.value().source()).array.place().backend;
}

const Graph& Numbers::readable_graph() {
  if (!graph_.data().is_read_by_passes) return graph_;
  GraphData data = graph_.data();
  data.matrix = passes_.fetch(weights_band()).matrix();
  data.is_read_by_passes = false;
  split_.reset();
  return graph_ = Graph(std::make_shared<const GraphData>(std::move(data)));
}

const Graph& Numbers::split() {
  if (!split_) split_ = split_terminals(graph_);
  return *split_;
}

Band Numbers::weights_band() const {
  Band band = passes_.band_of(given_.data().matrix.value());
  band.rule = given_.data().rule;
  band.input_scale = scale_;
  return band;
}

void Numbers::reweight() {
  if (weights().lowest >= 0 || !potentials_.empty()) return;
  if (!graph_.data().is_read_by_passes || !reweight_on_device()) {
    readable_graph();
    potentials_ = find_potentials(split(), job_.monitor);
  }
  reweight(std::move(potentials_));
}

void Numbers::reweight(std::vector<double> potentials) {
  potentials_ = std::move(potentials);
  if (!potentials_.empty()) spread_ = -std::ranges::min(potentials_);
  check_magnitude(spread_);
}

/// The least of each row, with each vertex's depth as its column's offset, is a round of
/// Bellman-Ford. A few settle most graphs. Long runs of negative edges and cycles are the host's.
bool Numbers::reweight_on_device() {
  constexpr int most_rounds = 64;
  Band band = weights_band();
  std::vector<double>& depths = band.columns.offsets;
  depths.resize(graph_.vertex_count());
  for (int round = 0; round < most_rounds && graph_.directed(); ++round) {
    bool is_settled = true;
    const std::vector<Totals> rows = passes_.reduce(band, {.by_row = true});
    for (std::size_t vertex = 0; vertex < rows.size(); ++vertex) {
      is_settled = is_settled && rows[vertex].range.lowest >= depths[vertex];
      depths[vertex] = std::min(depths[vertex], rows[vertex].range.lowest);
    }
    const double deepest = std::ranges::min(depths);
    if (!is_settled) continue;
    // A small negative cycle could hide in the rounding of a deep potential.
    if (!weights().whole &&
        swamps_small_weights({.lowest = deepest, .finest = weights().finest}, ElementType::f64)) {
      break;
    }
    for (const double depth : depths) potentials_.push_back(deepest - depth);
    return true;
  }
  return false;
}

void Numbers::fill(const StoredMatrix& to, const Axis& rows, const Axis& columns) {
  const GraphData& data = split().data();
  const bool is_whole = rows.count == data.vertex_count && columns.count == data.vertex_count;
  // A list of this many arcs is larger than the matrix, and slower to make.
  const bool is_crowded = is_whole && 8 * std::ssize(data.arcs) > rows.count * columns.count;
  if (!data.matrix && !is_crowded) {
    const std::vector<std::int32_t> row_of = positions_on(rows, data.vertex_count);
    const std::vector<std::int32_t> column_of = positions_on(columns, data.vertex_count);
    std::vector<Edge> entries;
    entries.reserve(data.arcs.size() + rows.count);
    const auto add = [&](std::int64_t source, std::int64_t target, double weight) {
      const Edge entry{row_of[source], column_of[target], weight + 0.0};
      if (entry.source >= 0 && entry.target >= 0) entries.push_back(entry);
    };
    for (const Edge& arc : data.arcs) {
      if (arc.source != arc.target) add(arc.source, arc.target, reduced(arc));
    }
    for (std::int64_t vertex = 0; vertex < data.vertex_count; ++vertex) add(vertex, vertex, 0);
    return passes_.fill(to, entries);
  }

  const auto convert = [&](const StoredMatrix& part, const Axis& from, const Axis& towards) {
    Band band = data.matrix ? weights_band() : Band(adjacency_matrix(split(), true));
    band.rows = from;
    band.columns = towards;
    band.least = 0;
    band.has_diagonal = true;
    if (!potentials_.empty()) {
      for (int i = 0; i < from.count; ++i) band.rows.offsets.push_back(potentials_[from.place(i)]);
      for (int j = 0; j < towards.count; ++j) {
        band.columns.offsets.push_back(-potentials_[towards.place(j)]);
      }
    }
    passes_.convert(part, band);
  };
  convert(to, rows, columns);
  if (data.directed || !data.matrix) return;
  // The lighter of (a, b) and (b, a) counts for both. Of a part, the way back may lie outside.
  if (is_whole) {
    passes_.mirror(to, to, Mirror::take_lesser);
    return;
  }
  constexpr std::int64_t strip = 256;
  for (std::int64_t first = 0; first < columns.count; first += strip) {
    const Axis some = columns.slice(first, std::min(strip, columns.count - first));
    const StoredMatrix back = passes_.allocate(*to.device, to.type, some.count, rows.count);
    convert(back, some, rows);
    passes_.mirror(to.part(0, first, rows.count, some.count), back, Mirror::take_lesser);
  }
}

std::vector<ElementType> Numbers::promising_types() {
  const std::int64_t n = split().vertex_count();
  const std::int64_t arcs = weights().count;
  std::vector<ElementType> types = types_;
  if (types.size() == 1 || arcs == 0) return types;
  // A search of a dense graph takes as long as a GPU's whole solve. Its paths are few edges long,
  // but that is a guess, and so never rules out i32: a back end may have nothing wider.
  const bool is_dense = arcs > n * n / 16 && n > 128;
  const bool guesses = is_dense || given_.data().is_read_by_passes;
  const int edges_a_path = arcs == n * (n - 1) ? 1 : (is_dense ? 2 : 4);
  const double far = guesses ? heaviest_edge() * edges_a_path : far_distance();
  if (far >= cap_of(ElementType::u16)) std::erase(types, ElementType::u16);
  if (far >= cap_of(ElementType::i32) && !guesses) std::erase(types, ElementType::i32);
  return types;
}

/// Some reduced distance, which is usually near the largest.
double Numbers::far_distance() {
  const Graph& graph = split();
  const std::int64_t n = graph.vertex_count();
  // The farthest vertex from anywhere is near the rim, and the farthest from there is about a
  // diameter away. Several starts guard against one that lies in a small component.
  constexpr std::int64_t starts = 3;
  std::array<double, starts> farthest{};
  const bool fits_i32 = heaviest_edge() * static_cast<double>(n) < cap_of(ElementType::i32);
  const double enough = cap_of(fits_i32 ? ElementType::u16 : ElementType::i32);
  parallel_for(n < 1024 ? 1 : engine().threads(), starts, 1, [&](std::int64_t start, std::int64_t) {
    std::int64_t source = (2 * start + 1) * n / (2 * starts);
    for (int sweep = 0; sweep < 2 && farthest.at(start) < enough; ++sweep) {
      const auto cost_of = [&](const Edge& edge) { return reduced(edge); };
      std::vector<double> cost = costs_from(graph, source, cost_of);
      std::ranges::replace(cost, infinity, -1.0);
      source = std::ranges::max_element(cost) - cost.begin();
      farthest.at(start) = std::max(farthest.at(start), cost[source]);
    }
  });
  return std::ranges::max(farthest);
}

bool Numbers::is_float64(ElementType type, double magnitude) const {
  return needs_float64(weights(), job_.precision, type, magnitude);
}

void Numbers::check_magnitude(double magnitude) const {
  if (magnitude >= value_limit_) throw_too_wide(ElementType::f64, is_exact_);
}

Band Numbers::band(const Table& table, std::span<const std::int32_t> places) const {
  const std::int64_t n = graph_.vertex_count();
  const bool is_moved = !places.empty() || !graph_.terminals().empty();
  const auto place = [&](std::int64_t vertex) {
    return static_cast<std::int32_t>(places.empty() ? vertex : places[vertex]);
  };
  const auto potential = [&](std::int64_t vertex) {
    return potentials_.empty() ? 0 : potentials_[vertex];
  };
  Band band;
  band.limit = limit_;
  if (spread_ == 0) band.least = 0;
  band.scale = scale_;
  band.has_diagonal = true;
  if (table.pairs != nullptr) {
    band.rows.count = std::ssize(*table.pairs);
    band.columns = {.count = 1, .offsets = {0}, .keys = {0}};
    for (const auto [source, target] : *table.pairs) {
      band.rows.places.push_back(place(source));
      band.rows.offsets.push_back(potential(arrival_of(graph_, target)) - potential(source));
      band.rows.keys.push_back(source == target ? 0 : -1);
      band.column_shifts.push_back(place(arrival_of(graph_, target)));
    }
    return band;
  }

  const auto& [sources, targets] = std::tie(table.paths.sources, table.paths.targets);
  band.rows.count = sources ? std::ssize(*sources) : n;
  band.columns.count = targets ? std::ssize(*targets) : n;
  for (std::int64_t i = 0; (is_moved || sources || spread_ > 0) && i < band.rows.count; ++i) {
    const std::int64_t source = sources ? (*sources)[i] : i;
    if (is_moved || sources) band.rows.places.push_back(place(source));
    // A terminal's column is its sink's, which is a round trip away from it.
    if (is_moved) band.rows.keys.push_back(place(arrival_of(graph_, source)));
    if (spread_ > 0) band.rows.offsets.push_back(-potential(source));
  }
  for (std::int64_t j = 0; (is_moved || targets || spread_ > 0) && j < band.columns.count; ++j) {
    const std::int64_t arrival = arrival_of(graph_, targets ? (*targets)[j] : j);
    if (is_moved || targets) band.columns.places.push_back(place(arrival));
    if (spread_ > 0) band.columns.offsets.push_back(potential(arrival));
  }
  return band;
}

Band Numbers::band(std::span<const VertexPair> pairs, std::vector<double> distances) const {
  ValueRange range;
  range.add(distances);
  Band band(Matrix(std::ssize(pairs), 1, std::move(distances)));
  for (const auto [source, target] : pairs) band.rows.keys.push_back(source == target ? 0 : -1);
  band.has_diagonal = true;
  band.is_float64 = is_float64(range.magnitude());
  band.scale = scale_;
  return band;
}

void Numbers::refuse(double length) const {
  throw_too_wide(length >= length_limit_ ? types_.back() : ElementType::f64, is_exact_);
}

ElementType Numbers::storage(double magnitude) const {
  if (!weights().whole) return types_.front();
  if (weights().lowest >= 0 && magnitude < cap_of(ElementType::u16)) return ElementType::u16;
  return magnitude < cap_of(ElementType::i32) ? ElementType::i32 : ElementType::f64;
}

ElementType Numbers::reported_type(double magnitude) const {
  return types_.size() == 1 ? types_.front() : storage(magnitude);
}

GraphData surveyed_graph(Passes& passes, const Matrix& matrix, Band entries, GraphOptions options) {
  entries.rule = options.entries;
  entries.has_diagonal = true;
  GraphData data = with_matrix_vertices(matrix, std::move(options));
  data.matrix = matrix;
  data.rule = entries.rule;
  data.is_read_by_passes = true;
  data.weights = passes.total(entries, Detail::weights).range;
  data.weights.float32 = !matrix.is_float64();
  data.edge_count = data.weights.count;
  return data;
}

}  // namespace detail::apsp

Graph::Graph(Context& context, const Matrix& weights, GraphOptions options) {
  detail::apsp::Passes passes(context.engine(), {});
  const detail::apsp::Band entries = passes.band_of(weights);
  if (entries.is_on_host()) {
    *this = Graph(weights, std::move(options));
    return;
  }
  if (!options.terminals.empty() || (!options.directed && options.duplicates != Duplicates::min)) {
    throw UnsupportedError("a graph on a device has no terminals, and its lighter edges count");
  }
  data_ = std::make_shared<const detail::GraphData>(
      surveyed_graph(passes, weights, entries, std::move(options)));
  if (!data_->weights.valid) throw InputError("some edge has a weight of NaN or -infinity");
}

}  // namespace runnel
