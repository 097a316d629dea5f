// Sums along paths, and loads on them. Both follow each source's one tree of shortest paths, which
// is that of the predecessors: sums go down it, and demand comes back up.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "core/matrix_source.hpp"
#include "core/stopwatch.hpp"
#include "paths/outputs/outputs.hpp"
#include "paths/outputs/path_tree.hpp"
#include "paths/outputs/tight_arcs.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::apsp {
namespace {

/// One thread's tree, as the arcs of its vertices, each after that of its predecessor.
class ArcTree {
 public:
  explicit ArcTree(const ArcList& list) : list_(list), tight_(list), members_(list.starts.size()) {}

  std::span<const TightArc> grow(std::int32_t source, std::span<const double> distances,
                                 double tolerance, const Tracer& tracer) {
    tight_.find(source, distances, tolerance, 0);
    // The number of edges, and then the last arc. Arcs are in order of source, so the least key has
    // the fewest edges and then the lowest predecessor.
    keys_.assign(distances.size(), unreached);
    keys_[source] = 0;
    std::uint64_t* const keys = keys_.data();
    std::size_t size = 0;
    const std::span<const TightArc> walked = tight_.walk(source, [keys, &size](TightArc arc) {
      const std::uint64_t before = keys[arc.head];
      keys[arc.head] = std::min(before, (keys[arc.tail] | last_arc) + 1 + arc.index);
      size += int{before == unreached};
      return before == unreached;
    });
    if (size + 1 + std::ranges::count(distances, infinity) < distances.size()) {
      return from_predecessors(source, tracer.tree(source, distances));
    }
    const auto has_won = [=](TightArc arc) {
      return std::cmp_equal(keys[arc.head] & last_arc, arc.index) && arc.head != source;
    };
    return {members_.begin(), std::ranges::copy_if(walked, members_.begin(), has_won).out};
  }

 private:
  static constexpr std::uint64_t unreached = ~std::uint64_t{0};
  static constexpr std::uint64_t last_arc = 0xffffffff;

  /// Where rounding or a limit has left some vertex without a tight arc.
  std::span<const TightArc> from_predecessors(std::int32_t source,
                                              std::vector<std::int32_t> before) {
    const Edge* const arcs = list_.arcs.data();
    auto next = members_.begin();
    before[source] = -1;
    for (std::int32_t end = 0; end < std::ssize(before); ++end) {
      const auto first = next;
      for (std::int32_t head = end; before[head] >= 0; head = std::exchange(before[head], -1)) {
        const std::int32_t tail = before[head];
        const Edge* const arc = std::ranges::lower_bound(
            arcs + list_.starts[tail], arcs + list_.starts[tail + 1], head, {}, &Edge::target);
        *next++ = {tail, head, static_cast<std::int32_t>(arc - arcs)};
      }
      std::reverse(first, next);
    }
    return {members_.begin(), next};
  }

  const ArcList& list_;
  TightArcs tight_;
  std::vector<std::uint64_t> keys_;
  std::vector<TightArc> members_;
};

class TreesOutput final : public Output {
 public:
  TreesOutput(Numbers& numbers, const PathQuery& query, double& caller_seconds, PathAnswer& answer)
      : numbers_(numbers),
        query_(query),
        caller_seconds_(caller_seconds),
        answer_(answer),
        list_(numbers, 32),
        n_(list_.graph.vertex_count()),
        rows_(query.paths.sources ? std::ssize(*query.paths.sources) : n_),
        columns_(query.paths.targets ? std::ssize(*query.paths.targets) : n_),
        workers_(numbers.engine().threads()) {
    for (const std::vector<double>& column : query.along) {
      if (column.size() != list_.arcs.size() ||
          !std::ranges::all_of(column, [](double value) { return std::isfinite(value); })) {
        throw InputError(fmt::format("a column to sum needs a finite number for each of {} arcs",
                                     list_.arcs.size()));
      }
      along_.emplace_back(column);
    }
    if (query.trips) sort_trips(*query.trips);
  }

  void take(const Band& band) override {
    if (!tracer_) tracer_.emplace(list_.graph, band.is_float64);
    const double tolerance = slack_tolerance(list_.graph, band.is_float64);
    const std::int64_t step = numbers_.passes().slice_rows(8 * std::ssize(along_) * columns_ + 1);
    std::vector<std::vector<std::vector<double>>> sums(workers_.size());
    const auto take_row = [&](int index, std::int64_t row, std::span<const double> distances) {
      std::optional<Worker>& worker = workers_[index];
      const std::int64_t source = query_.paths.sources ? (*query_.paths.sources)[row] : row;
      const bool has_trips = query_.trips && row_of_origin_[source] == row &&
                             first_trip_[source] < first_trip_[source + 1];
      if (along_.empty() && !has_trips) return;
      if (!worker) worker.emplace(list_);
      const auto tree =
          worker->tree.grow(static_cast<std::int32_t>(source), distances, tolerance, *tracer_);
      for (const WholeUnits& column : along_)
        sums[index].push_back(add_along(*worker, tree, source, column, distances));
      if (has_trips) load(*worker, tree, source, distances);
    };
    for_each_row(numbers_, band, rows_, step, take_row, [&](const Band& slice) {
      if (query_.take_along) deliver(slice, sums);
      for (auto& some : sums) some.clear();
    });
  }

  void finish() override {
    if (!query_.trips) return;
    Loads& loads = answer_.loads;
    loads.on_arcs.resize(list_.arcs.size());
    for (const std::optional<Worker>& worker : workers_) {
      if (!worker || worker->loads.on_arcs.empty()) continue;
      std::ranges::transform(loads.on_arcs, worker->loads.on_arcs, loads.on_arcs.begin(),
                             std::plus());
      loads.unassigned_trips += worker->loads.unassigned_trips;
      loads.unassigned_demand += worker->loads.unassigned_demand;
    }
    demand_.scale.from_units(loads.on_arcs);
    loads.unassigned_demand = demand_.scale.from_units(loads.unassigned_demand);
    loads.demand =
        demand_.scale.from_units(std::reduce(demand_.values.begin(), demand_.values.end()));
  }

 private:
  struct Worker {
    explicit Worker(const ArcList& list) : tree(list), at_vertices(list.starts.size()) {}

    ArcTree tree;
    std::vector<double> at_vertices;
    Loads loads;
  };

  void sort_trips(std::span<const Trip> trips) {
    row_of_origin_.assign(n_, -1);
    for (std::int64_t row = 0; row < rows_; ++row) {
      row_of_origin_[query_.paths.sources ? (*query_.paths.sources)[row] : row] = row;
    }
    first_trip_.resize(n_ + 2);
    for (const auto [origin, destination, demand] : trips) {
      if (std::min(origin, destination) < 0 || std::max(origin, destination) >= n_ ||
          !(demand >= 0) || demand == infinity) {
        throw InputError(
            "a trip needs two vertices of the graph, and a finite demand of 0 or more");
      }
      if (demand == 0) continue;
      if (row_of_origin_[origin] < 0) {
        throw InputError(fmt::format("there are trips from {}, which is not among the sources",
                                     numbers_.given().label(origin)));
      }
      ++first_trip_[origin + 2];
    }
    std::partial_sum(first_trip_.begin(), first_trip_.end(), first_trip_.begin());
    destinations_.resize(first_trip_.back());
    std::vector<double> demands(first_trip_.back());
    for (const Trip& trip : trips) {
      if (trip.demand == 0) continue;
      const std::int64_t place = first_trip_[trip.origin + 1]++;
      destinations_[place] = trip.destination;
      demands[place] = trip.demand;
    }
    demand_ = WholeUnits(std::move(demands));
  }

  std::vector<double> add_along(Worker& worker, std::span<const TightArc> tree, std::int64_t source,
                                const WholeUnits& column, std::span<const double> distances) const {
    double* const sums = worker.at_vertices.data();
    sums[source] = 0;
    for (const TightArc arc : tree) {
      sums[arc.head] = sums[arc.tail] + column.values[arc.index];
    }
    std::vector<double> row(columns_);
    for (std::int64_t j = 0; j < columns_; ++j) {
      const std::int64_t target = query_.paths.targets ? (*query_.paths.targets)[j] : j;
      row[j] = distances[target] < infinity ? sums[target] : infinity;
    }
    column.scale.from_units(row);
    return row;
  }

  void load(Worker& worker, std::span<const TightArc> tree, std::int64_t source,
            std::span<const double> distances) const {
    std::vector<double>& flows = worker.at_vertices;
    Loads& loads = worker.loads;
    loads.on_arcs.resize(list_.arcs.size());
    std::ranges::fill(flows, 0);
    for (std::int64_t trip = first_trip_[source]; trip < first_trip_[source + 1]; ++trip) {
      if (distances[destinations_[trip]] < infinity) {
        flows[destinations_[trip]] += demand_.values[trip];
      } else {
        ++loads.unassigned_trips;
        loads.unassigned_demand += demand_.values[trip];
      }
    }
    for (const TightArc arc : tree | std::views::reverse) {
      const double flow = flows[arc.head];
      flows[arc.tail] += flow;
      loads.on_arcs[arc.index] += flow;
    }
  }

  /// The workers took the rows in turn, and each has listed a row's columns together.
  void deliver(const Band& slice, std::vector<std::vector<std::vector<double>>>& sums) {
    Band asked = slice;
    if (query_.paths.targets) asked.columns = slice.columns.picked(*query_.paths.targets);
    std::vector<Matrix> tables{asked.matrix()};
    for (std::size_t column = 0; column < along_.size(); ++column) {
      auto rows = std::make_shared<std::vector<std::vector<double>>>(slice.rows.count);
      for (std::size_t i = 0; i < rows->size(); ++i) {
        (*rows)[i] = std::move(sums[i % sums.size()][i / sums.size() * along_.size() + column]);
      }
      tables.push_back(computed_matrix(
          slice.rows.count, columns_, true,
          [rows](std::int64_t row, std::int64_t first, std::span<double> values) {
            std::copy_n((*rows)[row].begin() + first, values.size(), values.begin());
          }));
    }
    const Stopwatch watch;
    query_.take_along(slice.first_row, tables);
    caller_seconds_ += watch.seconds();
  }

  Numbers& numbers_;
  const PathQuery& query_;
  double& caller_seconds_;
  PathAnswer& answer_;
  ArcList list_;
  std::int64_t n_;
  std::int64_t rows_;
  std::int64_t columns_;
  std::optional<Tracer> tracer_;
  std::vector<std::optional<Worker>> workers_;
  std::vector<WholeUnits> along_;

  // The trips, by origin. Of a source that is listed twice, one row loads them.
  std::vector<std::int64_t> row_of_origin_;
  std::vector<std::int64_t> first_trip_;
  std::vector<std::int32_t> destinations_;
  WholeUnits demand_;
};

}  // namespace

std::unique_ptr<Output> trees_output(Numbers& numbers, const PathQuery& query,
                                     double& caller_seconds, PathAnswer& answer) {
  return std::make_unique<TreesOutput>(numbers, query, caller_seconds, answer);
}

}  // namespace runnel::detail::apsp
