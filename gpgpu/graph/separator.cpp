// The multilevel method. Neighbours are merged in pairs, again and again, until the graph is small
// enough to cut by trial. The cut is then carried back through the levels, and improved at each.
#include "graph/separator.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <queue>
#include <tuple>
#include <utility>

namespace runnel::detail::apsp {
namespace {

constexpr int coarsest_size = 60;
/// A half may have this share of the weight. An uneven cut is often far shorter: New York's roads
/// need a tenth fewer triangles than with 0.56.
constexpr double largest_share = 0.64;

/// A vertex or a link here stands for so many of the graph's own.
struct Level {
  Links links;
  Vertices weights;
  Vertices link_weights;
  Vertices merged_into;  ///< On the next level.
};

/// Each vertex joins the free neighbour that it is bound to most tightly, for that one's weight.
Level coarsened(Level& fine, std::int32_t heaviest) {
  const Links& links = fine.links;
  Vertices& into = fine.merged_into;
  into.assign(links.vertex_count(), -1);
  std::vector<std::array<std::int32_t, 2>> pairs;
  pairs.reserve(into.size());
  for (std::int32_t vertex = 0; vertex < links.vertex_count(); ++vertex) {
    if (into[vertex] >= 0) continue;
    std::int32_t partner = vertex;
    float tightest = 0;
    for (std::int32_t i = links.starts[vertex]; i < links.starts[vertex + 1]; ++i) {
      const std::int32_t other = links.ends[i];
      const bool is_free =
          (into[other] < 0) & (fine.weights[vertex] + fine.weights[other] <= heaviest);
      const float bond = static_cast<float>(fine.link_weights[i] * int{is_free}) /
                         static_cast<float>(fine.weights[other]);
      partner = bond > tightest ? other : partner;
      tightest = std::max(tightest, bond);
    }
    into[vertex] = into[partner] = static_cast<std::int32_t>(pairs.size());
    pairs.push_back({vertex, partner});
  }

  Level coarse;
  coarse.links.starts.reserve(pairs.size() + 1);
  coarse.weights.reserve(pairs.size());
  Vertices& ends = coarse.links.ends;
  // Written without branches. A spare place at the end takes the links inside each pair.
  ends.resize(links.ends.size() + 1);
  coarse.link_weights.resize(ends.size());
  Vertices places(pairs.size(), -1);
  std::int32_t count = 0;
  const auto spare = static_cast<std::int32_t>(links.ends.size());
  for (const auto [first, second] : pairs) {
    const std::int32_t row_start = count;
    places[into[first]] = spare;
    for (std::int32_t member = first;; member = second) {
      for (std::int32_t i = links.starts[member]; i < links.starts[member + 1]; ++i) {
        const std::int32_t other = into[links.ends[i]];
        const bool is_new = places[other] < row_start;
        const std::int32_t place = places[other] = is_new ? count : places[other];
        count += int{is_new};
        ends[place] = other;
        coarse.link_weights[place] += fine.link_weights[i];
      }
      if (member == second) break;
    }
    places[into[first]] = -1;
    coarse.links.starts.push_back(count);
    coarse.weights.push_back(fine.weights[first] + (first == second ? 0 : fine.weights[second]));
  }
  ends.resize(count);
  return coarse;
}

/// A cut of one level, and the moves that improve it.
class Cut {
 public:
  Cut(const Level& level, Sides sides)
      : level_(&level), sides_(std::move(sides)), gains_(sides_.size()) {
    for (std::int32_t vertex = 0; vertex < std::ssize(sides_); ++vertex) {
      weights_.at(sides_[vertex]) += level.weights[vertex];
      if (sides_[vertex] == separator_side) separator_.push_back(vertex);
    }
    most_ = static_cast<std::int64_t>(largest_share * (weights_[0] + weights_[1] + weights_[2]));
  }

  /// Any cut within the balance is better than any outside it.
  [[nodiscard]] std::array<std::int64_t, 3> cost() const {
    const std::int64_t larger = std::max(weights_[0], weights_[1]);
    return {std::max(larger, most_), weights_[separator_side], larger};
  }
  [[nodiscard]] Sides sides() && { return std::move(sides_); }

  void improve() {
    constexpr int most_passes = 12;
    int side = weights_[0] < weights_[1] ? 0 : 1;
    for (int pass = 0, idle = 0; pass < most_passes && idle < 2; ++pass, side = 1 - side) {
      idle = grow(side) ? 0 : idle + 1;
    }
  }

 private:
  void move(std::int32_t vertex, int side) {
    weights_.at(sides_[vertex]) -= level_->weights[vertex];
    weights_.at(side) += level_->weights[vertex];
    sides_[vertex] = side;
  }

  /// A vertex that leaves the separator for one side draws in its neighbours from the other. The
  /// best goes first, even at a loss, and whatever followed the best cut so far is then undone.
  bool grow(int side) {
    const Links& links = level_->links;
    const int other_side = 1 - side;
    std::priority_queue<std::pair<std::int32_t, std::int32_t>> queue;
    const auto offer = [&](std::int32_t vertex) {
      std::int32_t gain = level_->weights[vertex];
      for (const std::int32_t other : links.of(vertex)) {
        gain -= level_->weights[other] * int{sides_[other] == other_side};
      }
      queue.emplace(gains_[vertex] = gain, -vertex);
    };
    std::ranges::for_each(separator_, offer);

    moves_.clear();
    std::size_t best_moves = 0;
    auto best = cost();
    const auto patience = std::min<std::int64_t>(3 * std::ssize(separator_), 300);
    for (std::int64_t in_vain = 0; !queue.empty() && in_vain <= patience;) {
      const std::int32_t vertex = -queue.top().second;
      queue.pop();
      if (sides_[vertex] != separator_side) continue;
      if (weights_.at(side) + level_->weights[vertex] > most_) break;
      move(vertex, side);
      moves_.push_back(vertex);
      for (const std::int32_t drawn : links.of(vertex)) {
        if (sides_[drawn] != other_side) continue;
        move(drawn, separator_side);
        moves_.push_back(drawn);
        offer(drawn);
        for (const std::int32_t eased : links.of(drawn)) {
          if (sides_[eased] == separator_side)
            queue.emplace(gains_[eased] += level_->weights[drawn], -eased);
        }
      }
      ++in_vain;
      if (cost() < best) std::tie(best, best_moves, in_vain) = std::tuple(cost(), moves_.size(), 0);
    }
    for (; moves_.size() > best_moves; moves_.pop_back()) {
      move(moves_.back(), sides_[moves_.back()] == side ? separator_side : other_side);
    }
    std::erase_if(separator_,
                  [&](std::int32_t vertex) { return sides_[vertex] != separator_side; });
    std::ranges::copy_if(moves_, std::back_inserter(separator_),
                         [&](std::int32_t vertex) { return sides_[vertex] == separator_side; });
    return best_moves > 0;
  }

  const Level* level_;
  Sides sides_;
  Vertices gains_;
  Vertices separator_;
  Vertices moves_;
  std::array<std::int64_t, 3> weights_{};
  std::int64_t most_ = 0;
};

/// One side spreads from a seed until it has nearly half the weight, and its rim is the separator.
Sides spread_from(const Level& level, std::int32_t seed, std::int64_t total) {
  Sides sides(level.weights.size(), 1);
  Vertices reached{seed};
  sides[seed] = separator_side;
  std::int64_t inside = 0;
  std::int64_t outside = total - level.weights[seed];
  for (std::int32_t next = 0, apart = 0; inside < outside; ++next) {
    const auto reach = [&](std::int32_t vertex) {
      if (sides[vertex] != 1) return;
      sides[vertex] = separator_side;
      outside -= level.weights[vertex];
      reached.push_back(vertex);
    };
    while (next == std::ssize(reached)) reach(apart++);  // Another component.
    sides[reached[next]] = 0;
    inside += level.weights[reached[next]];
    std::ranges::for_each(level.links.of(reached[next]), reach);
  }
  return sides;
}

}  // namespace

Sides separate(const Links& links, const Monitor& monitor) {
  const std::int32_t n = links.vertex_count();
  std::vector<Level> levels{{links, Vertices(n, 1), Vertices(links.ends.size(), 1)}};
  while (levels.back().links.vertex_count() > coarsest_size) {
    throw_if_stopped(monitor);
    const std::int32_t before = levels.back().links.vertex_count();
    levels.push_back(coarsened(levels.back(), std::max(2 * (n / coarsest_size), 2)));
    if (levels.back().links.vertex_count() > 0.9 * before) break;  // Stars have few pairs.
  }

  const Level& coarsest = levels.back();
  std::optional<Cut> best;
  const int count = n <= coarsest_size ? 1 : 4;
  for (int trial = 0; trial < count; ++trial) {
    const auto seed = (std::ssize(coarsest.weights) - 1) * (count - trial) / count;
    Cut cut(coarsest, spread_from(coarsest, static_cast<std::int32_t>(seed), n));
    cut.improve();
    if (!best || cut.cost() < best->cost()) best = std::move(cut);
  }
  Sides sides = std::move(*best).sides();
  for (levels.pop_back(); !levels.empty(); levels.pop_back()) {
    throw_if_stopped(monitor);
    Sides finer(levels.back().weights.size());
    std::ranges::transform(levels.back().merged_into, finer.begin(),
                           [&](std::int32_t coarse) { return sides[coarse]; });
    Cut cut(levels.back(), std::move(finer));
    cut.improve();
    sides = std::move(cut).sides();
  }
  return sides;
}

}  // namespace runnel::detail::apsp
