// The tree of shortest paths from each source, grown where the distances lie.
#include <algorithm>
#include <numeric>

#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "graph/graph_data.hpp"
#include "paths/bands/device_passes.hpp"
#include "paths/outputs/outputs.hpp"
#include "paths/outputs/path_tree.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {
namespace {

/// Tracing costs a pass over the edges for each source, and most edges of a graph with more than
/// this many a vertex are on no shortest path.
constexpr std::int64_t degree_worth_pruning = 16;

bool is_worth_pruning(const Graph& graph) {
  return graph.data().matrix || graph.edge_count() > degree_worth_pruning * graph.vertex_count();
}

/// The twin of shaders/paths/passes/prune.glsl. It leaves out the edges that are longer than the
/// distance between their ends, or, without every vertex's row, than any two distances differ.
Graph pruned(Numbers& numbers, const Band& band, bool has_all) {
  constexpr double rounding_allowance = 0x1p-8;
  const Graph& graph = numbers.readable_graph();
  const std::int64_t n = graph.vertex_count();
  const ValueRange range = has_all ? ValueRange() : numbers.passes().total(band, Detail::sum).range;
  const double spread = std::max(range.highest, 0.0) - std::min(range.lowest, 0.0);
  std::vector<std::vector<Edge>> leaving(n);
  const auto prune = [&](const Band& some) {
    const auto prune_rows = [&](std::int64_t i, std::int64_t last) {
      throw_if_stopped(numbers.job().monitor);
      for (std::vector<double> limits(n, spread); i < last; ++i) {
        if (has_all) some.read(i, 0, limits);
        for (const Edge& edge : graph.edges_from(has_all ? some.first_row + i : i)) {
          const double limit = limits[edge.target];
          const double allowance = rounding_allowance * (std::abs(limit) + numbers.spread());
          if (edge.weight <= limit + allowance) leaving[edge.source].push_back(edge);
        }
      }
    };
    parallel_for(numbers.engine().threads(), has_all ? some.rows.count : n, 64, prune_rows);
  };
  has_all ? numbers.passes().fetch_slices(band, prune) : prune(band);
  std::vector<Edge> edges;
  for (std::vector<Edge>& some : leaving) {
    edges.insert(edges.end(), some.begin(), some.end());
    some = std::vector<Edge>();
  }
  return rearranged(graph, n, std::move(edges), {.terminals = graph.terminals()});
}

/// The reduced edges of a graph in compressed rows, as trace.glsl reads them.
struct DeviceEdges {
  std::int64_t count = 0;
  DeviceList starts;
  DeviceList targets;
  DeviceList weights;
  StoredMatrix matrix;  ///< Of all the weights, if these were pruned from one.
};

/// Whether a device has the buffers and the patience to trace so many edges.
bool can_trace(const Device& device, std::int64_t vertices, std::int64_t edges) {
  const Capabilities able = device.capabilities();
  return std::max(2 * vertices, edges) <
             std::min<std::int64_t>(able.largest_buffer / 8, 1U << 31) &&
         32 * vertices + 2 * edges < able.loop_iterations;
}

std::optional<DeviceEdges> listed_edges(Numbers& numbers, const StoredMatrix& distances) {
  const Graph& graph = numbers.readable_graph();
  const std::int64_t n = graph.vertex_count();
  Device& device = *distances.device;
  if (!can_trace(device, n, graph.data().weights.count)) return std::nullopt;
  std::vector<std::int32_t> starts(2 * (n + 1));
  std::vector<std::int32_t> targets;
  std::vector<double> weights;
  for (const auto [source, target, weight] : arcs_of(graph)) {
    if (source == target) continue;
    const double reduced =
        numbers.reduced({source, static_cast<std::int32_t>(arrival_of(graph, target)), weight});
    ++starts[source + 1];
    targets.push_back(target);
    weights.push_back(distances.type == ElementType::f32 ? static_cast<float>(reduced) : reduced);
  }
  std::partial_sum(starts.begin(), starts.begin() + n + 1, starts.begin());
  for (const std::int64_t terminal : graph.terminals()) starts[n + 1 + terminal] = 1;
  return DeviceEdges{std::ssize(targets), DeviceList(device, std::span(std::as_const(starts)), 2),
                     DeviceList(device, std::span(std::as_const(targets))),
                     DeviceList(device, std::span(std::as_const(weights)))};
}

/// For the distances of all vertices in their own order, in one panel.
std::optional<DeviceEdges> pruned_edges(Numbers& numbers, const StoredMatrix& distances) {
  const std::int64_t n = distances.view.rows;
  Device& device = *distances.device;
  const StoredMatrix matrix = numbers.passes().allocate(device, distances.type, n, n);
  numbers.fill(matrix, {n}, {n});
  DeviceEdges edges{.starts = DeviceList(device, ElementType::i32, n), .matrix = matrix};
  const auto prune = [&] {
    launch(device, "paths/passes/prune.glsl", n,
           {{matrix.view, matrix.type},
            {distances.view, distances.type},
            edges.starts,
            edges.targets,
            edges.weights},
           {.stored_none = matrix.none});
  };
  prune();
  std::vector<std::int32_t> starts{0};
  for (const std::int32_t count : edges.starts.download<std::int32_t>(device)) {
    starts.push_back(static_cast<std::int32_t>(edges.count += count));
  }
  if (!can_trace(device, n, edges.count)) return std::nullopt;
  starts.resize(2 * (n + 1));
  edges.starts = DeviceList(device, std::span(std::as_const(starts)), 2);
  edges.targets = DeviceList(device, ElementType::i32, edges.count + 1);
  edges.weights = DeviceList(device, matrix.type, edges.count + 1);
  prune();
  return edges;
}

class PredecessorsOutput final : public Output {
 public:
  PredecessorsOutput(Numbers& numbers, const PathQuery& query, double& caller_seconds)
      : numbers_(numbers),
        passes_(numbers.passes()),
        query_(query),
        caller_seconds_(caller_seconds),
        n_(numbers.graph().vertex_count()) {
    if (query.predecessors) array_ = passes_.borrow(*query.predecessors);
  }
  ~PredecessorsOutput() override {
    if (device_ != nullptr) destroy_on(*device_, edges_);
  }

  void take(const Band& band) override {
    if (band.rows.count == 0) return deliver(band, room_for(band, numbers_.engine().host()));
    Band rest = band;
    if (!band.is_on_host()) {
      try {
        trace_on_device(rest);
      } catch (const DeviceIsFull&) {  // NOLINT(bugprone-empty-catch): the host has the rest.
      }
    }
    if (rest.rows.count == 0) return;
    const bool prunes =
        is_worth_pruning(numbers_.graph()) && band.rows.count > 1 && band.limit == infinity;
    const bool has_all = !query_.paths.sources && band.rows.count == n_;
    const Graph graph = prunes ? pruned(numbers_, band, has_all) : numbers_.readable_graph();
    const Tracer tracer(graph, band.is_float64);
    passes_.fetch_slices(rest, [&](const Band& some) { trace_on_host(some, tracer, graph); });
  }

 private:
  struct DeviceIsFull {};

  [[nodiscard]] std::int64_t source_of(std::int64_t row) const {
    return query_.paths.sources ? (*query_.paths.sources)[row] : row;
  }

  /// The rows of the caller's own array, if they can be written as they are found.
  [[nodiscard]] StoredMatrix room_for(const Band& band, Device& device) const {
    if (array_ && array_->device == &device && device.capabilities().has_pointers) {
      return array_->slice(band.first_row, band.rows.count);
    }
    return passes_.allocate(device, ElementType::i32, band.rows.count, n_, true);
  }

  void deliver(const Band& band, const StoredMatrix& before) {
    if (array_) passes_.copy(array_->slice(band.first_row, band.rows.count), before);
    if (query_.take_predecessors) {
      const Array rows = passes_.moved(before, numbers_.engine().host()).array();
      const Stopwatch watch;
      query_.take_predecessors(band.first_row, rows);
      caller_seconds_ += watch.seconds();
    }
  }

  /// Only an answer that comes as one band tells of its tracing, or the stage that makes the bands
  /// would be interrupted.
  void report(const Band& band, std::int64_t done) const {
    const auto& sources = query_.paths.sources;
    const bool is_whole = band.rows.count == (sources ? std::ssize(*sources) : n_);
    if (is_whole) report_progress(passes_.monitor(), "tracing", 1.0 * done / band.rows.count);
  }

  void trace_on_host(const Band& band, const Tracer& tracer, const Graph& graph) {
    const std::int64_t step = passes_.slice_rows(4 * n_);
    for (std::int64_t first = 0; first < band.rows.count; first += step) {
      report(band, first);
      const Band slice = band.slice(first, std::min(step, band.rows.count - first));
      const StoredMatrix before = room_for(slice, numbers_.engine().host());
      const auto trace_rows = [&](std::int64_t i, std::int64_t last) {
        throw_if_stopped(passes_.monitor());
        for (std::vector<double> distances(n_); i < last; ++i) {
          slice.read(i, 0, distances);
          std::ranges::replace_copy(tracer.tree(source_of(slice.first_row + i), distances),
                                    before.row<std::int32_t>(i), -1, query_.no_predecessor);
        }
      };
      parallel_for(numbers_.engine().threads(), slice.rows.count,
                   rows_per_task(n_ + graph.edge_count()), trace_rows);
      deliver(slice, before);
    }
    report(band, band.rows.count);
  }

  /// Empty where the host must trace: a path within a limit can lead beyond it, by a negative edge
  /// or by rounding, and only the host follows it there.
  std::optional<DeviceEdges> edges_for(const Band& band) {
    if (band.limit < infinity && (!numbers_.weights().whole || numbers_.spread() > 0)) return {};
    const StoredMatrix& distances = band.stored;
    const std::int64_t allowed = numbers_.engine().options().memory_bytes;
    if (allowed > 0 && allowed < 4 * n_ * n_ * element_size(distances.type)) return {};
    const bool prunes = is_worth_pruning(numbers_.graph()) && band.columns.places.empty() &&
                        distances.buffer->side() >= n_ && distances.view.rows == n_ &&
                        !query_.paths.sources && numbers_.graph().terminals().empty();
    return prunes ? pruned_edges(numbers_, distances) : listed_edges(numbers_, distances);
  }

  /// Takes from `rest` the rows that it has traced.
  void trace_on_device(Band& rest) {
    const Band band = rest;
    Device& device = *(device_ = band.stored.device);
    const DeviceScope scope(device);
    const auto unless_full = [](const auto& work) {
      try {
        return work();
      } catch (const MemoryError&) {
        throw DeviceIsFull();
      }
    };
    if (band.first_row == 0) {
      if (auto found = unless_full([&] { return edges_for(band); }))
        edges_ = std::make_unique<DeviceEdges>(std::move(*found));
    }
    const DeviceEdges* const edges = edges_.get();
    if (edges == nullptr) return;
    constexpr std::int64_t cost_of_an_edge = 64;  // In relaxations.
    const std::int64_t step = std::max<std::int64_t>(
        1, std::min({passes_.slice_rows(4 * n_),
                     device.capabilities().largest_buffer / 8 / round_up(n_, 32),
                     device.batch_work() / cost_of_an_edge / (n_ + edges->count)}));
    for (std::int64_t first = 0; first < band.rows.count; first += step) {
      report(band, first);
      const Band slice = band.slice(first, std::min(step, band.rows.count - first));
      const std::optional<StoredMatrix> before =
          unless_full([&] { return trees_of(slice, *edges); });
      if (!before) return;
      deliver(slice, *before);
      rest = rest.slice(slice.rows.count, rest.rows.count - slice.rows.count);
    }
    report(band, band.rows.count);
  }

  /// Empty if some tree has missed a vertex.
  std::optional<StoredMatrix> trees_of(const Band& slice, const DeviceEdges& edges) {
    Device& device = *slice.stored.device;
    const std::int64_t rows = slice.rows.count;
    Band reduced = slice;
    reduced.rows.offsets = reduced.columns.offsets = {};
    reduced.limit = infinity;
    reduced.scale = {};
    reduced.is_float64 = true;
    const StoredMatrix distances = passes_.allocate(device, slice.stored.type, rows, n_, true);
    passes_.convert(distances, reduced);

    StoredMatrix before = room_for(slice, device);
    const DeviceList members(device, ElementType::i32, n_, rows);
    std::vector<std::int32_t> listed(rows);
    for (int i = 0; i < rows; ++i) listed[i] = static_cast<int>(source_of(slice.first_row + i));
    const DeviceList sources(device, std::span(std::as_const(listed)));
    const auto degree = static_cast<std::uint64_t>(edges.count / n_);
    launch(device, "paths/passes/trace.glsl", rows,
           {{before.view, before.type},
            {distances.view, distances.type},
            edges.starts,
            edges.targets,
            edges.weights,
            members,
            sources,
            {edges.matrix.view, edges.matrix.type}},
           {.stored_none = distances.none,
            .limit = slice.limit,
            .tolerance = slack_tolerance(numbers_.graph(), distances.type != ElementType::f32),
            .columns = static_cast<int>(degree),
            .mode = query_.no_predecessor,
            .count = static_cast<int>(std::clamp<std::uint64_t>(std::bit_floor(degree), 1, 256))});
    if (std::ranges::count(sources.download<std::int32_t>(device), 0) < rows) return std::nullopt;
    return before;
  }

  Numbers& numbers_;
  Passes& passes_;
  const PathQuery& query_;
  double& caller_seconds_;
  std::int64_t n_;
  std::optional<StoredMatrix> array_;
  Device* device_ = nullptr;
  std::unique_ptr<DeviceEdges> edges_;  ///< On that device, for all the bands.
};

}  // namespace

std::unique_ptr<Output> predecessors_output(Numbers& numbers, const PathQuery& query,
                                            double& caller_seconds) {
  return std::make_unique<PredecessorsOutput>(numbers, query, caller_seconds);
}

}  // namespace runnel::detail::apsp
