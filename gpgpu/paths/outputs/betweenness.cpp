// Brandes's betweenness, from finished distances. The shortest paths from a source are counted
// along its tight arcs, and then each target's one unit flows back, shared in proportion to those
// counts.
#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "paths/outputs/outputs.hpp"
#include "paths/outputs/tight_arcs.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::apsp {
namespace {

/// A count of paths past the range of float64, which a grid of 516 × 516 has.
struct WideCount {
  double fraction = 0;
  int exponent = 0;

  void operator+=(WideCount other) {
    if (other.exponent > exponent) std::swap(*this, other);
    int carry = 0;
    fraction = std::frexp(fraction + std::ldexp(other.fraction, other.exponent - exponent), &carry);
    exponent += carry;
  }
  double operator/(const WideCount& other) const {
    return std::ldexp(fraction / other.fraction, exponent - other.exponent);
  }
};

/// One thread's share of the sources.
class PathCounter {
 public:
  PathCounter(const ArcList& list, const Graph& named)
      : through(list.starts.size() - 1),
        along(list.arcs.size()),
        list_(list),
        named_(named),
        tight_(list) {}

  /// `worth` is how often each vertex is a target.
  void add(std::int32_t source, std::span<const double> distances, std::span<const double> worth,
           double tolerance, double floor) {
    tight_.find(source, distances, tolerance, floor);
    const std::span<const TightArc> order = count_paths(source, counts_);
    if (std::ranges::count(counts_, infinity) == 0) return share(source, order, counts_, worth);
    std::vector<WideCount> wide;
    share(source, count_paths(source, wide), wide, worth);
  }

  std::vector<double> through;
  std::vector<double> along;

 private:
  /// Returns the tight arcs, each after all that lead to it.
  template <typename Count>
  std::span<const TightArc> count_paths(std::int32_t source, std::vector<Count>& counts) {
    counts.assign(through.size(), {});
    counts[source] = {1};
    waiting_.assign(through.size(), 0);
    for (const TightArc arc : tight_.all()) ++waiting_[arc.head];
    if (waiting_[source] > 0) refuse_cycle(source);
    const auto order =
        tight_.walk(source, [paths = counts.data(), waiting = waiting_.data()](TightArc arc) {
          paths[arc.head] += paths[arc.tail];
          return --waiting[arc.head] == 0;
        });
    if (order.size() < tight_.all().size()) {
      refuse_cycle(std::ranges::find_if(waiting_, std::identity()) - waiting_.begin());
    }
    return order;
  }

  template <typename Count>
  void share(std::int32_t source, std::span<const TightArc> order, const std::vector<Count>& counts,
             std::span<const double> worth) {
    onward_.assign(through.size(), 0);
    for (const TightArc arc : order | std::views::reverse) {
      const auto [tail, head, index] = arc;
      const double flow = counts[tail] / counts[head] * (worth[head] + onward_[head]);
      onward_[tail] += flow;
      along[index] += flow;
    }
    onward_[source] = 0;
    std::ranges::transform(through, onward_, through.begin(), std::plus());
  }

  /// Going back from a vertex that still waits for an arc ends in the cycle.
  [[noreturn]] void refuse_cycle(std::int64_t vertex) const {
    std::vector<std::int32_t> before(through.size(), -1);
    for (const TightArc arc : tight_.all()) {
      if (waiting_[arc.tail] > 0) before[arc.head] = arc.tail;
    }
    while (before[vertex] >= 0) vertex = std::exchange(before[vertex], -1);
    throw InputError(fmt::format(
        "betweenness is undefined, since a cycle through {} has {}", named_.label(vertex),
        list_.graph.data().weights.whole ? "a weight of zero"
                                         : "no weight that counts beside the distances"));
  }

  const ArcList& list_;
  const Graph& named_;
  TightArcs tight_;
  std::vector<std::int32_t> waiting_;
  std::vector<double> counts_;
  std::vector<double> onward_;
};

class BetweennessOutput final : public Output {
 public:
  BetweennessOutput(Numbers& numbers, const PathOptions& paths, PathAnswer& answer)
      : numbers_(numbers),
        paths_(paths),
        answer_(answer),
        list_(numbers, 32),
        worth_(list_.graph.vertex_count(), paths.targets ? 0 : 1),
        counters_(numbers.engine().threads()) {
    if (paths.max_distance && numbers.weights().lowest < 0) {
      throw UnsupportedError("betweenness takes no greatest distance where weights are negative");
    }
    if (!paths.targets) return;
    for (const std::int64_t target : *paths.targets) ++worth_[target];
  }

  void take(const Band& band) override {
    // Two ways that are equal but for rounding differ by less, up to thousands of edges.
    const double tolerance = numbers_.weights().whole ? 0 : 0x1p-40;
    const std::int64_t rows = paths_.sources ? std::ssize(*paths_.sources) : std::ssize(worth_);
    for_each_row(numbers_, band, rows, rows + 1,
                 [&](int worker, std::int64_t row, std::span<const double> distances) {
                   std::optional<PathCounter>& counter = counters_[worker];
                   if (!counter) counter.emplace(list_, numbers_.given());
                   counter->add(
                       static_cast<std::int32_t>(paths_.sources ? (*paths_.sources)[row] : row),
                       distances, worth_, tolerance, numbers_.spread());
                 });
  }

  void finish() override {
    auto& [vertices, arcs] = answer_.betweenness;
    vertices.resize(worth_.size());
    arcs.resize(list_.arcs.size());
    for (const std::optional<PathCounter>& counter : counters_) {
      if (!counter) continue;
      std::ranges::transform(vertices, counter->through, vertices.begin(), std::plus());
      std::ranges::transform(arcs, counter->along, arcs.begin(), std::plus());
    }
    if (list_.graph.directed()) return;
    // Each pair has been met from both ends. The arcs that enter a vertex come up in the order of
    // those that leave it.
    for (double& value : vertices) value /= 2;
    std::vector<std::int32_t> next = list_.starts;
    for (std::int32_t arc = 0; arc < std::ssize(arcs); ++arc) {
      const std::int32_t reverse = next[list_.arcs[arc].target]++;
      if (reverse > arc) arcs[arc] = arcs[reverse] = (arcs[arc] + arcs[reverse]) / 2;
    }
  }

 private:
  Numbers& numbers_;
  const PathOptions& paths_;
  PathAnswer& answer_;
  ArcList list_;
  std::vector<double> worth_;
  std::vector<std::optional<PathCounter>> counters_;
};

}  // namespace

std::unique_ptr<Output> betweenness_output(Numbers& numbers, const PathOptions& paths,
                                           PathAnswer& answer) {
  return std::make_unique<BetweennessOutput>(numbers, paths, answer);
}

}  // namespace runnel::detail::apsp
