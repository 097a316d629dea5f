#include "paths/search/searcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <limits>
#include <thread>

#include "core/host_memory.hpp"
#include "core/parallel.hpp"
#include "graph/graph_data.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::search {
namespace {

/// Renumbering costs about as much as this many searches save by it.
constexpr std::int64_t searches_worth_renumbering = 16;

Network checked_network(apsp::Numbers& numbers, const NetworkOptions& options) {
  const Graph& graph = numbers.graph();
  require_host_memory(fmt::format("searching a graph of {} vertices", graph.vertex_count()),
                      bytes_to_search(graph));
  return {numbers, options};
}

double heaviest_arc_from(const Network& network, Node tail) {
  double heaviest = 0;
  for (auto arc = network.first_arc[tail]; arc < network.first_arc[tail + 1]; ++arc) {
    heaviest = std::max(heaviest, network.weights[arc]);
  }
  return heaviest;
}

}  // namespace

const Dijkstra& Searcher::Worker::search(Node origin, std::span<const Node> goals) {
  const Network& network = searcher_.network_;
  if (!dijkstra_) {
    dijkstra_ = std::make_unique<Dijkstra>(network, searcher_.bucket_width_, searcher_.monitor_);
  }
  // Beyond this radius, no offset and no rounding brings a length back within max_distance.
  const double limit = searcher_.numbers_.limit();
  const double lift =
      network.potential.empty() ? 0 : network.potential[origin] - network.least_potential;
  dijkstra_->search(origin, goals, limit + lift + (std::abs(limit) + lift) * 0x1p-22);
  return *dijkstra_;
}

BreadthFirst& Searcher::Worker::breadth_first() {
  if (!breadth_first_) breadth_first_ = std::make_unique<BreadthFirst>(searcher_.network_);
  return *breadth_first_;
}

Searcher::Searcher(apsp::Numbers& numbers, bool backward, std::int64_t searches)
    : numbers_(numbers),
      monitor_(numbers.job().monitor),
      network_(checked_network(numbers, {backward, searches >= searches_worth_renumbering})),
      bucket_width_(bucket_width_for(network_)),
      spare_bytes_(available_host_bytes() / 4) {
  while (std::ssize(workers_) < threads(Algorithm::dijkstra)) workers_.emplace_back(*this);
  seconds_.upload = watch_.lap();
}

int Searcher::threads(Algorithm algorithm) const {
  const bool single = algorithm == Algorithm::dijkstra;
  const std::int64_t bytes = (std::int64_t{network_.node_count()} + 1) *
                             (single ? Dijkstra::bytes_a_node : BreadthFirst::bytes_a_node);
  return static_cast<int>(
      std::clamp<std::int64_t>(spare_bytes_ / bytes, single ? 1 : 0, numbers_.engine().threads()));
}

void Searcher::run(Algorithm algorithm, std::int64_t count, std::optional<Stretch> progress,
                   const Task& task) {
  constexpr double least_step = 0.002;
  watch_.lap();
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<std::int64_t> next = 0;
  double reported = -1;
  const auto report = [&](std::int64_t done) {
    const double share = count == 0 ? 1 : static_cast<double>(done) / static_cast<double>(count);
    if (!progress || (share < reported + least_step && done < count)) return;
    reported = share;
    report_progress(monitor_, "searching", std::lerp(progress->from, progress->to, share));
  };

  report(0);
  // On a busy machine, gathering threads takes milliseconds, and this many steps take far less.
  constexpr std::int64_t few_steps = 1 << 14;
  const bool is_brief =
      count <= few_steps / (1 + network_.node_count() + network_.first_arc.back());
  const int team =
      is_brief ? 1 : static_cast<int>(std::min<std::int64_t>(threads(algorithm), count));
  parallel_for(team, team, 1, [&](std::int64_t worker, std::int64_t /*last*/) {
    try {
      for (std::int64_t index = next++; index < count; index = next++) {
        throw_if_stopped(monitor_);
        if (std::this_thread::get_id() == caller) report(index);
        task(workers_[worker], index);
      }
    } catch (...) {
      next = count;
      throw;
    }
  });
  report(count);
  (progress ? seconds_.compute : seconds_.upload) += watch_.lap();
}

double Searcher::loose_bound() const {
  double longest = 0;
  for (Node node = 0; node < network_.node_count(); ++node) {
    longest += heaviest_arc_from(network_, node);
  }
  return std::max(network_.spread, std::min(longest + network_.spread, numbers_.limit()));
}

double Searcher::tight_bound() const {
  return std::min(loose_bound(), tight_length_bound(network_, monitor_) + network_.spread);
}

/// A shortest path crosses the strongly connected component of a hub at most once, and is no longer
/// there than the way through the hub. Elsewhere it leaves each node at most once.
double tight_length_bound(const Network& network, const Monitor& monitor) {
  if (network.node_count() == 0) return 0;
  const auto degree = [&](Node node) {
    return network.first_arc[node + 1] - network.first_arc[node];
  };
  Node hub = 0;
  for (Node node = 0; node < network.node_count(); ++node) {
    if (degree(node) > degree(hub)) hub = node;
  }
  const double bucket_width = bucket_width_for(network);
  const Network reversed = network.reversed();
  Dijkstra outward(network, bucket_width, monitor);
  Dijkstra inward(reversed, bucket_width, monitor);
  outward.search(hub, {}, apsp::infinity);
  inward.search(hub, {}, apsp::infinity);

  double to_hub = 0;
  double from_hub = 0;
  double way_out = 0;
  double elsewhere = 0;
  for (Node node = 0; node < network.node_count(); ++node) {
    if (std::max(inward.length(node), outward.length(node)) < apsp::infinity) {
      to_hub = std::max(to_hub, inward.length(node));
      from_hub = std::max(from_hub, outward.length(node));
      way_out = std::max(way_out, heaviest_arc_from(network, node));
    } else {
      elsewhere += heaviest_arc_from(network, node);
    }
  }
  return to_hub + from_hub + way_out + elsewhere;
}

RunRecord Searcher::record(Algorithm algorithm, double magnitude) const {
  Device& cpu = numbers_.engine().host();
  return {.device = cpu.info(),
          .variant = algorithm == Algorithm::dijkstra ? "buckets" : "bit-parallel",
          .method = "dijkstra",
          .type = std::string(to_string(numbers_.reported_type(magnitude))),
          .timer = std::string(cpu.queue().timer()),
          .seconds = seconds_};
}

double bytes_to_search(const Graph& graph) {
  constexpr int goal_bytes_a_node = 32;
  const auto nodes = static_cast<double>(graph.vertex_count() + std::ssize(graph.terminals()));
  return Network::bytes_for(graph) + nodes * (Dijkstra::bytes_a_node + goal_bytes_a_node);
}

}  // namespace runnel::detail::search
