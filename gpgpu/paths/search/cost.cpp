#include "paths/search/cost.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/host_memory.hpp"
#include "graph/graph_data.hpp"
#include "paths/search/searcher.hpp"

namespace runnel::detail::search {
namespace {

constexpr double nanosecond = 1e-9;

/// How much slower work becomes as what it touches outgrows the caches.
double cache_factor(double bytes) {
  constexpr double cached_bytes = 4e5;
  return std::clamp(1 + 0.3 * std::log2(bytes / cached_bytes), 1.0, 2.5);
}

}  // namespace

std::vector<std::int64_t> choose_samples(std::int64_t searches) {
  constexpr std::int64_t most = 32;
  constexpr std::int64_t searches_a_sample = 16;
  const std::int64_t count = std::min(most, (searches + searches_a_sample / 2) / searches_a_sample);
  std::vector<std::int64_t> samples(count);
  for (std::int64_t i = 0; i < count; ++i) {
    const double share = std::fmod(0.5 + static_cast<double>(i) * std::numbers::phi, 1);
    samples[i] = static_cast<std::int64_t>(share * static_cast<double>(searches));
  }
  return samples;
}

Effort full_effort(double nodes, double arcs) {
  return {.scans = nodes,
          .arcs = arcs,
          .queued = nodes * (1 + 0.5 * std::log(std::max(1.0, arcs / (nodes + 1)))),
          .buckets = std::sqrt(nodes)};
}

// The nanoseconds below were fitted to the processor time of road, social and random networks on an
// AMD EPYC with 512 kB of second-level cache a core.
double dijkstra_seconds(const Effort& effort, double nodes) {
  const double work = 9 * effort.scans + 2.8 * effort.arcs + 10 * effort.queued +
                      70 * effort.heaped + 20 * effort.buckets;
  return (200 + work * cache_factor(std::min(nodes, effort.queued) * 64)) * nanosecond;
}

double breadth_first_seconds(const Effort& effort, double width, double sharing, double nodes) {
  const double work = (3 * effort.scans + 1.75 * effort.arcs + 12 * effort.queued) / sharing;
  const double looking_for_offers = effort.buckets * nodes / 100 / width;
  return (100 + work * cache_factor(nodes * 28) + looking_for_offers) * nanosecond;
}

double storing_seconds(double bytes, double scattered_entries) {
  return (0.55 * bytes + 1.8 * scattered_entries) * nanosecond;
}

std::optional<double> seconds_if_dense(const Graph& graph, std::int64_t searches, int threads) {
  const auto n = static_cast<double>(graph.vertex_count());
  const auto arcs = static_cast<double>(graph.data().weights.count);
  if (arcs <= n * n / 16 || n <= 128) return std::nullopt;
  if (bytes_to_search(graph) > static_cast<double>(available_host_bytes())) return apsp::infinity;

  const Effort one = full_effort(n, arcs);
  const auto rounds = [&](std::int64_t tasks) {
    return std::ceil(static_cast<double>(tasks) / threads);
  };
  const double searching = common_weight(graph)
                               ? rounds(searches / batch_size + 1) * 3 * dijkstra_seconds(one, n)
                               : rounds(searches) * dijkstra_seconds(one, n);
  return searching + 25 * nanosecond * arcs;
}

}  // namespace runnel::detail::search
