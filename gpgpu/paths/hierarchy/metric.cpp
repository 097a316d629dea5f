// Every triangle of shortcuts is visited twice. On the way up, a shortcut learns the shortest way
// through the vertices under both its ends. On the way down it learns the shortest of all, and is
// dropped if that leads through a higher vertex.
#include "paths/hierarchy/metric.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/parallel.hpp"
#include "core/wide_loop.hpp"
#include "graph/graph_data.hpp"

namespace runnel::detail::apsp {
namespace {

/// Of every shortcut in one direction, and in the other. They are one list if the graph is
/// symmetric.
struct Ways {
  double* along;
  const double* against;
};

/// The ends that a vertex has after one of them are all ends of that one too. This calls
/// visit(own, theirs, count) for runs that are consecutive in both lists. Among separators, which
/// have nearly all the triangles, those are long.
[[gnu::always_inline]] inline void for_each_run(const Links& links, std::int32_t arc,
                                                std::int32_t row_end, auto visit) {
  const std::int32_t* const ends = links.ends.data();
  std::int32_t theirs = links.starts[ends[arc]];
  const std::int32_t their_end = links.starts[ends[arc] + 1];
  for (std::int32_t own = arc + 1; own < row_end;) {
    for (; theirs + 8 < their_end && ends[theirs + 8] <= ends[own];) theirs += 8;
    while (ends[theirs] != ends[own]) ++theirs;
    std::int32_t count = row_end - own;
    if (ends[theirs + count - 1] != ends[row_end - 1]) {
      count = 1;
      while (own + count + 8 <= row_end && ends[theirs + count + 7] == ends[own + count + 7])
        count += 8;
      while (ends[theirs + count] == ends[own + count]) ++count;
    }
    visit(own, theirs, count);
    own += count;
    theirs += count;
  }
}

/// From the head of `arc`, by way of its tail.
RUNNEL_WIDE_LOOP void relax_from_below(const Links& links, Ways ways, std::int32_t arc,
                                       std::int32_t row_end) {
  const double descent = ways.against[arc];
  if (descent == infinity) return;
  for_each_run(links, arc, row_end, [&](std::int32_t own, std::int32_t theirs, std::int32_t count) {
#pragma omp simd
    for (std::int32_t i = 0; i < count; ++i) {
      const double through = descent + ways.along[own + i];
      ways.along[theirs + i] = through < ways.along[theirs + i] ? through : ways.along[theirs + i];
    }
  });
}

/// Lowers each of `detours` to a way that starts with another arc of the row. That arc must be the
/// shorter, or two arcs that tie could each be dropped for the other.
RUNNEL_WIDE_LOOP void find_detours(const Links& links, Ways ways, std::int32_t node,
                                   double* detours) {
  const std::int32_t row_start = links.starts[node];
  const std::int32_t row_end = links.starts[node + 1];
  for (std::int32_t arc = row_start; arc < row_end; ++arc) {
    const double first = ways.along[arc];
    double least = detours[arc - row_start];
    for_each_run(links, arc, row_end,
                 [&](std::int32_t own, std::int32_t theirs, std::int32_t count) {
                   double* const found = detours + (own - row_start);
#pragma omp simd reduction(min : least)
                   for (std::int32_t i = 0; i < count; ++i) {
                     const double on = first + ways.along[theirs + i];
                     const double onward = on > first ? on : infinity;
                     found[i] = onward < found[i] ? onward : found[i];
                     const double back = ways.along[own + i] + ways.against[theirs + i];
                     const double backward = back > ways.along[own + i] ? back : infinity;
                     least = backward < least ? backward : least;
                   }
                 });
    detours[arc - row_start] = least;
  }
}

class Customizer {
 public:
  Customizer(const EliminationTree& tree, const Links& links, bool is_symmetric, int threads,
             const Monitor& monitor)
      : links_(links), threads_(threads), monitor_(monitor), sides_(is_symmetric ? 1 : 2) {
    for (Side& side : sides_) {
      side.weights.assign(links.ends.size(), infinity);
      side.is_kept.resize(links.ends.size());
    }
    std::vector<std::int64_t> work(tree.size());
    for (std::int32_t node = 0; node < tree.size(); ++node) {
      work[node] = std::int64_t{links.degree(node) + 4} * (links.degree(node) + 4);
    }
    constexpr std::int64_t least_for_a_task = 1 << 18;
    rounds_ = rounds_from_the_top(
        tree.parents, work,
        std::max(std::reduce(work.begin(), work.end()) / (8 * thread_count(threads)),
                 least_for_a_task));
  }

  void set_weight(std::int32_t from, std::int32_t to, double weight) {
    const std::span<const std::int32_t> row = links_.of(std::min(from, to));
    const std::int32_t* const arc = &*std::ranges::lower_bound(row, std::max(from, to));
    (from < to ? sides_.front() : sides_.back()).weights[arc - links_.ends.data()] = weight;
  }

  /// Each vertex gathers from those below it, so that no two threads write one shortcut.
  void go_up() {
    struct FromBelow {
      std::int32_t arc, row_end;
    };
    Vertices starts(links_.starts.size() + 1);
    for (const std::int32_t head : links_.ends) ++starts[head + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    const auto below = std::make_unique_for_overwrite<FromBelow[]>(links_.ends.size());
    for (std::int32_t node = 0, arc = 0; node < links_.vertex_count(); ++node) {
      for (const std::int32_t head : links_.of(node))
        below[starts[head + 1]++] = {arc++, links_.starts[node + 1]};
    }
    for (std::int64_t round = std::ssize(rounds_) - 1; round >= 0; --round) {
      for_each_task(round, 0.5 - 0.5 * round / std::ssize(rounds_), [&](Run task) {
        for (std::int64_t node = task.first; node < task.first + task.count; ++node) {
          throw_if_stopped(monitor_);
          for (std::int32_t i = starts[node]; i < starts[node + 1]; ++i) {
            for (std::size_t side = 0; side < sides_.size(); ++side) {
              relax_from_below(links_, ways(side), below[i].arc, below[i].row_end);
            }
          }
        }
      });
    }
  }

  void go_down() {
    for (std::int64_t round = 0; round < std::ssize(rounds_); ++round) {
      for_each_task(round, 0.5 + 0.5 * round / std::ssize(rounds_), [&](Run task) {
        std::vector<double> detours;
        for (auto node = static_cast<std::int32_t>(task.first + task.count - 1); node >= task.first;
             --node) {
          throw_if_stopped(monitor_);
          for (std::size_t side = 0; side < sides_.size(); ++side) {
            detours.assign(links_.degree(node), infinity);
            find_detours(links_, ways(side), node, detours.data());
            for (std::int32_t arc = links_.starts[node]; const double detour : detours) {
              double& weight = sides_[side].weights[arc];
              sides_[side].is_kept[arc++] = weight < detour ? 1 : 0;
              weight = std::min(weight, detour);
            }
          }
        }
      });
    }
  }

  [[nodiscard]] Metric kept() const {
    std::vector<std::shared_ptr<HigherArcs>> lists(sides_.size());
    parallel_for(links_.ends.size() < 1 << 16 ? 1 : threads_, std::ssize(sides_), 1,
                 [&](std::int64_t index, std::int64_t /*last*/) {
                   const Side& side = sides_[index];
                   HigherArcs& arcs = *(lists[index] = std::make_shared<HigherArcs>());
                   // Each is written, and counted only if it is kept, so there is no branch to
                   // mispredict.
                   arcs.ends.resize(std::ranges::count(side.is_kept, 1) + 1);
                   arcs.weights.resize(arcs.ends.size());
                   arcs.starts.reserve(links_.starts.size());
                   for (std::int32_t node = 0, arc = 0, count = 0; node < links_.vertex_count();
                        ++node) {
                     for (; arc < links_.starts[node + 1]; count += side.is_kept[arc++]) {
                       arcs.ends[count] = links_.ends[arc];
                       arcs.weights[count] = side.weights[arc];
                     }
                     arcs.starts.push_back(count);
                   }
                   arcs.ends.pop_back();
                   arcs.weights.pop_back();
                 });
    return {lists.front(), lists.back()};
  }

 private:
  struct Side {
    std::vector<double> weights;
    std::vector<std::uint8_t> is_kept;
  };

  [[nodiscard]] Ways ways(std::size_t side) {
    return {sides_[side].weights.data(), sides_[sides_.size() - 1 - side].weights.data()};
  }

  void for_each_task(std::int64_t round, double progress, const std::function<void(Run)>& work) {
    report_progress(monitor_, "weighing", progress);
    parallel_for(threads_, std::ssize(rounds_[round]), 1,
                 [&](std::int64_t task, std::int64_t /*last*/) { work(rounds_[round][task]); });
  }

  const Links& links_;
  int threads_;
  const Monitor& monitor_;
  std::vector<Side> sides_;
  std::vector<std::vector<Run>> rounds_;
};

/// Where vertices can reach their tree's root and be reached from it, no path is longer than the
/// way through the root. A path that meets none of them is bounded by the longest climb and
/// descent.
double bound_of(const EliminationTree& tree, const Metric& metric) {
  struct Lengths {
    double with_root = 0;
    double elsewhere = 0;
  };
  std::vector<std::array<Lengths, 2>> of_nodes(tree.size());
  std::array<Lengths, 2> longest{};
  for (std::int32_t node = tree.size() - 1; node >= 0; --node) {
    auto& own = of_nodes[node];
    for (std::size_t side = 0; side < 2 && tree.parents[node] >= 0; ++side) {
      const HigherArcs& arcs = side == 0 ? *metric.up : *metric.down;
      Lengths found{infinity, 0};
      for (std::int32_t arc = arcs.starts[node]; arc < arcs.starts[node + 1]; ++arc) {
        const Lengths& above = of_nodes[arcs.ends[arc]].at(side);
        found = {std::min(found.with_root, above.with_root + arcs.weights[arc]),
                 std::max(found.elsewhere, above.elsewhere + arcs.weights[arc])};
      }
      own.at(side) = found;
    }
    const bool is_with_root = own[0].with_root + own[1].with_root < infinity;
    for (std::size_t side = 0; side < 2; ++side) {
      if (is_with_root) own.at(side).elsewhere = 0;
      const auto [with_root, elsewhere] = own.at(side);
      longest.at(side) = {
          std::max(longest.at(side).with_root, with_root < infinity ? with_root : 0),
          std::max(longest.at(side).elsewhere, elsewhere)};
    }
  }
  return std::max(longest[0].with_root + longest[1].with_root,
                  longest[0].elsewhere + longest[1].elsewhere);
}

}  // namespace

Metric customize(const Graph& graph, const std::function<double(const Edge&)>& weight_of,
                 const EliminationTree& tree, const Links& shortcuts, int threads,
                 const Monitor& monitor) {
  const GraphData& data = graph.data();
  Customizer customizer(tree, shortcuts, has_symmetric_arcs(graph), threads, monitor);
  const std::vector<Edge> of_matrix = data.matrix ? arcs_of(graph) : std::vector<Edge>();
  for (const Edge& arc : data.matrix ? of_matrix : data.arcs) {
    if (arc.source == arc.target) continue;
    customizer.set_weight(tree.ranks[arc.source], tree.ranks[arc.target], weight_of(arc));
  }
  customizer.go_up();
  customizer.go_down();
  Metric metric = customizer.kept();
  metric.bound = bound_of(tree, metric);
  return metric;
}

}  // namespace runnel::detail::apsp
