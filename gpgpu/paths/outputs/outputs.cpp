#include "paths/outputs/outputs.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "paths/outputs/path_tree.hpp"

namespace runnel::detail::apsp {
namespace {

class TotalsOutput final : public Output {
 public:
  TotalsOutput(Numbers& numbers, bool by_row, Totals& totals, PathAnswer& answer)
      : numbers_(numbers), by_row_(by_row), totals_(totals), answer_(answer) {}

  void take(const Band& band) override {
    totals_.pairs += band.rows.count * band.columns.count - band.diagonal_entries();
    for (const Totals& part : numbers_.passes().reduce(band, what_to_reduce(band))) {
      add(part);
    }
  }

  void take_listed(const ReachedRows& rows) override {
    for (std::int64_t i = 0; i < rows.rows(); ++i) {
      const auto distances =
          std::span(rows.distances).subspan(rows.starts[i], rows.starts[i + 1] - rows.starts[i]);
      Totals part;
      part.add(distances);
      for (const double distance : distances) part.harmonic.add(distance > 0 ? 1 / distance : 0);
      add(part);
    }
  }

 private:
  void add(const Totals& part) {
    totals_.merge(part);
    if (!by_row_) return;
    const Scale& scale = numbers_.scale();
    const std::int64_t reach = part.range.count;
    answer_.vertex_stats.push_back({reach, reach > 0 ? scale.from_units(part.range.highest) : 0,
                                    part.harmonic.value() * scale.factor()});
  }

  /// Negative fractions are solved relative to a potential at each vertex, and their rounding can
  /// put a distance of 0 a little above 0.
  [[nodiscard]] Reduce what_to_reduce(const Band& band) const {
    if (!by_row_) return {Detail::sum};
    if (numbers_.weights().whole || numbers_.spread() == 0) return {Detail::harmonic, true};
    // The errors of a longer path mostly cancel, and its worst case would hide true distances.
    constexpr double most_edges = 32;
    constexpr double cycle_allowance = 0x1p-40;
    const double edges = std::min(std::ssize(numbers_.potentials()) - 1.0, most_edges);
    return {Detail::harmonic, true, edges * cycle_allowance * numbers_.spread(),
            edges * (band.is_float64 ? 0x1p-53 : 0x1p-24)};
  }

  Numbers& numbers_;
  bool by_row_;
  Totals& totals_;
  PathAnswer& answer_;
};

class DistancesOutput final : public Output {
 public:
  DistancesOutput(Passes& passes, const PathQuery& query, double& caller_seconds,
                  PathAnswer& answer)
      : passes_(passes), query_(query), caller_seconds_(caller_seconds), answer_(answer) {
    if (query.distances) array_ = passes.borrow(*query.distances);
  }

  void take(const Band& band) override {
    // Whatever else is wanted on the host is read from the kept copy.
    const Band source = query_.keep_distances ? passes_.fetch(band) : band;
    if (query_.keep_distances) answer_.distances = source.matrix();
    if (array_) {
      passes_.convert(array_->slice(band.first_row, band.rows.count),
                      array_->is_on_host() ? source : band);
    }
    if (!query_.take_rows) return;
    passes_.fetch_slices(source, [&](const Band& slice) {
      const Stopwatch watch;
      query_.take_rows(slice.first_row, slice.matrix());
      caller_seconds_ += watch.seconds();
    });
  }

 private:
  Passes& passes_;
  const PathQuery& query_;
  double& caller_seconds_;
  PathAnswer& answer_;
  std::optional<StoredMatrix> array_;
};

class ReachedOutput final : public Output {
 public:
  ReachedOutput(Numbers& numbers, const PathQuery& query, double& caller_seconds)
      : numbers_(numbers), query_(query), caller_seconds_(caller_seconds) {}

  void take(const Band& band) override {
    numbers_.passes().fetch_slices(band, [&](const Band& slice) {
      const std::int64_t step = numbers_.passes().slice_rows(16 * slice.columns.count);
      for (std::int64_t first = 0; first < std::max<std::int64_t>(slice.rows.count, 1);
           first += step) {
        take_listed(listed(slice, first, std::min(step, slice.rows.count - first)));
      }
    });
  }

  void take_listed(const ReachedRows& in_units) override {
    ReachedRows rows = in_units;
    numbers_.scale().from_units(rows.distances);
    const Stopwatch watch;
    query_.take_reached(rows);
    caller_seconds_ += watch.seconds();
  }

 private:
  [[nodiscard]] ReachedRows listed(const Band& band, std::int64_t first, std::int64_t count) const {
    std::vector<ReachedRows> each(count);
    parallel_for(numbers_.engine().threads(), count, rows_per_task(band.columns.count),
                 [&](std::int64_t i, std::int64_t last) {
                   throw_if_stopped(numbers_.job().monitor);
                   for (std::vector<double> values(band.columns.count); i < last; ++i) {
                     band.read(first + i, 0, values, infinity);
                     for (std::int32_t j = 0; j < band.columns.count; ++j) {
                       if (values[j] == infinity) continue;
                       each[i].columns.push_back(j);
                       each[i].distances.push_back(values[j]);
                     }
                   }
                 });
    ReachedRows rows{.first_row = band.first_row + first, .is_float64 = band.is_float64};
    for (const ReachedRows& row : each) {
      rows.columns.insert(rows.columns.end(), row.columns.begin(), row.columns.end());
      rows.distances.insert(rows.distances.end(), row.distances.begin(), row.distances.end());
      rows.starts.push_back(std::ssize(rows.columns));
    }
    return rows;
  }

  Numbers& numbers_;
  const PathQuery& query_;
  double& caller_seconds_;
};

class RouteOutput final : public Output {
 public:
  RouteOutput(Numbers& numbers, VertexPair ends, std::int64_t row, PathAnswer& answer)
      : numbers_(numbers), ends_(ends), row_(row), answer_(answer) {}

  void take(const Band& band) override {
    if (row_ < band.first_row || row_ >= band.first_row + band.rows.count) return;
    std::vector<double> distances(band.columns.count);
    numbers_.passes().fetch(band.slice(row_ - band.first_row, 1)).read(0, 0, distances);
    Route& route = answer_.route.emplace(Route{.is_float64 = band.is_float64});
    if (distances[ends_.target] == infinity) return;
    route.distance = band.scale.from_units(distances[ends_.target]);
    route.vertices =
        path_to(ends_.target,
                Tracer(numbers_.readable_graph(), band.is_float64).tree(ends_.source, distances));
  }

 private:
  Numbers& numbers_;
  VertexPair ends_;
  std::int64_t row_;
  PathAnswer& answer_;
};

}  // namespace

std::unique_ptr<Output> totals_output(Numbers& numbers, const PathQuery& query, Totals& totals,
                                      PathAnswer& answer) {
  return std::make_unique<TotalsOutput>(numbers, query.vertex_stats, totals, answer);
}

std::unique_ptr<Output> distances_output(Numbers& numbers, const PathQuery& query,
                                         double& caller_seconds, PathAnswer& answer) {
  return std::make_unique<DistancesOutput>(numbers.passes(), query, caller_seconds, answer);
}

std::unique_ptr<Output> reached_output(Numbers& numbers, const PathQuery& query,
                                       double& caller_seconds) {
  return std::make_unique<ReachedOutput>(numbers, query, caller_seconds);
}

std::unique_ptr<Output> route_output(Numbers& numbers, VertexPair ends, std::int64_t row,
                                     PathAnswer& answer) {
  return std::make_unique<RouteOutput>(numbers, ends, row, answer);
}

}  // namespace runnel::detail::apsp
