#include "paths/outputs/tight_arcs.hpp"

#include <numeric>

#include "core/host_memory.hpp"
#include "core/parallel.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::apsp {

ArcList::ArcList(Numbers& numbers, double bytes_each) : graph(numbers.readable_graph()) {
  const std::int64_t size = graph.vertex_count() + graph.data().weights.count;
  if (size >> 30 > 0) throw UnsupportedError("paths are followed in graphs of under 2^30 arcs");
  require_host_memory("following the paths",
                      (sizeof(Edge) + (20 + bytes_each) * numbers.engine().threads()) * size);
  arcs = arcs_of(graph);
  starts.resize(graph.vertex_count() + 1);
  for (Edge& arc : arcs) {
    ++starts[arc.source + 1];
    if (arc.source == arc.target) arc.weight = infinity;
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
}

TightArcs::TightArcs(const ArcList& list)
    : list_(list),
      tight_(list.arcs.size() + usual_degree),
      counts_(list.arcs.size() + 1),
      queue_(tight_.size()) {}

void TightArcs::find(std::int32_t source, std::span<const double> distances, double tolerance,
                     double floor) {
  const std::vector<std::int64_t>& zones = list_.graph.terminals();
  leaving_.assign(distances.begin(), distances.end());
  for (const std::int64_t zone : zones) leaving_[zone] = zone == source ? 0 : infinity;
  const std::int32_t closed = std::ranges::binary_search(zones, source) ? source : -1;
  const auto keep_if = [&](auto is_tight) {
    const double* const from = leaving_.data();
    std::int32_t* const tight = tight_.data();
    std::int32_t* const counts = counts_.data();
    std::int32_t count = 0;
    std::int32_t index = 0;
    for (const Edge& arc : list_.arcs) {
      const double distance = distances[arc.target];
      tight[count] = index;
      count += int{is_tight(from[arc.source] + arc.weight - distance, distance)} &
               int{arc.target != closed};
      counts[++index] = count;
    }
  };
  // An unreachable end makes the slack infinite, or NaN.
  if (tolerance == 0) return keep_if([](double slack, double) { return std::abs(slack) <= 0; });
  keep_if([=](double slack, double distance) {
    return (int{slack <= tolerance * (floor + std::abs(distance))} & int{distance < infinity}) != 0;
  });
}

void for_each_row(Numbers& numbers, const Band& band, std::int64_t all_rows, std::int64_t step,
                  const std::function<void(int, std::int64_t, std::span<const double>)>& take,
                  const BandTaker& finish) {
  const int threads = numbers.engine().threads();
  const Monitor& monitor = numbers.job().monitor;
  step = std::min<std::int64_t>(step, 64 * threads);
  numbers.passes().fetch_slices(band, [&](const Band& fetched) {
    for (std::int64_t first = 0; first < std::max<std::int64_t>(fetched.rows.count, 1);
         first += step) {
      const Band slice = fetched.slice(first, std::min(step, fetched.rows.count - first));
      // Between smaller bands, the stage that makes them goes on.
      if (band.rows.count == all_rows) {
        report_progress(monitor, "tracing",
                        1.0 * slice.first_row / std::max<std::int64_t>(all_rows, 1));
      }
      parallel_for(threads, threads, 1, [&](std::int64_t worker, std::int64_t /*last*/) {
        std::vector<double> distances;
        for (std::int64_t i = worker; i < slice.rows.count; i += threads) {
          throw_if_stopped(monitor);
          distances.resize(slice.columns.count);
          slice.read(i, 0, distances);
          take(static_cast<int>(worker), slice.first_row + i, distances);
        }
      });
      if (finish) finish(slice);
    }
  });
  if (band.rows.count == all_rows) report_progress(monitor, "tracing", 1);
}

}  // namespace runnel::detail::apsp
