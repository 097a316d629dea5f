#include "paths/hierarchy/elimination_tree.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/host_memory.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::apsp {
namespace {

Vertices inverse_of(const Vertices& order) {
  Vertices places(order.size(), -1);
  for (std::int32_t place = 0; place < std::ssize(order); ++place) places[order[place]] = place;
  return places;
}

}  // namespace

void throw_misfit() {
  throw InputError("the hierarchy is not that of this graph");
}

EliminationTree::EliminationTree(Vertices rank_of_each_vertex, Vertices parent_of_each_rank)
    : ranks(std::move(rank_of_each_vertex)),
      parents(std::move(parent_of_each_rank)),
      firsts(ranks.size()),
      depths(ranks.size()) {
  const auto is_rank = [&](std::int32_t rank) { return rank >= 0 && rank < size(); };
  if (parents.size() != ranks.size() || !std::ranges::all_of(ranks, is_rank)) throw_misfit();
  if (std::ranges::count(inverse_of(ranks), -1) > 0) throw_misfit();
  // From the top down, a node's parent is on the path to the node before it.
  Vertices path;
  for (std::int32_t node = size() - 1; node >= 0; --node) {
    for (; !path.empty() && path.back() != parents[node]; path.pop_back())
      firsts[path.back()] = node + 1;
    if (path.empty() && parents[node] != -1) throw_misfit();
    depths[node] = static_cast<std::int32_t>(path.size());
    path.push_back(node);
    height = std::max(height, depths[node] + 1);
  }
}

EliminationTree EliminationTree::of(const Links& links, const Vertices& order) {
  // A vertex becomes the parent of each tree so far that holds one of its neighbours. The way to a
  // tree's root is shortened as it is walked. An extra node, n, stands above all roots.
  const std::int32_t n = links.vertex_count();
  const Vertices places = inverse_of(order);
  Vertices parents(n, n);
  Vertices shortcuts(n, n);
  for (std::int32_t place = 0; place < n; ++place) {
    for (const std::int32_t other : links.of(order[place])) {
      for (std::int32_t node = places[other]; node < place;
           node = std::exchange(shortcuts[node], place)) {
        if (shortcuts[node] == n) parents[node] = place;
      }
    }
  }

  Vertices sizes(n + 1, 1);
  Vertices largest(n + 1, -1);
  for (std::int32_t node = 0; node < n; ++node) {
    const std::int32_t parent = parents[node];
    sizes[parent] += sizes[node];
    if (largest[parent] < 0 || sizes[node] > sizes[largest[parent]]) largest[parent] = node;
  }
  Vertices renamed(n + 1, n);
  Vertices& next_free = shortcuts;
  next_free.assign(n + 1, 0);
  Vertices ranks(n);
  Vertices ranked_parents(n);
  for (std::int32_t node = n - 1; node >= 0; --node) {
    const std::int32_t parent = parents[node];
    renamed[node] =
        (node == largest[parent] ? renamed[parent] : next_free[parent] += sizes[node]) - 1;
    next_free[node] = renamed[node] + 1 - sizes[node];
    ranks[order[node]] = renamed[node];
    ranked_parents[renamed[node]] = parent == n ? -1 : renamed[parent];
  }
  return {std::move(ranks), std::move(ranked_parents)};
}

bool EliminationTree::fits(const Links& links) const {
  if (links.vertex_count() != size()) return false;
  for (std::int32_t vertex = 0; vertex < size(); ++vertex) {
    for (const std::int32_t other : links.of(vertex)) {
      if (ranks[other] > ranks[vertex] && !is_under(ranks[vertex], ranks[other])) return false;
    }
  }
  return true;
}

std::optional<Links> contract(const Links& links, const EliminationTree& tree,
                              double most_triangles, const Monitor& monitor) {
  // A shortcut, its weights both ways, and its place in the lists that weighing it needs.
  constexpr double bytes_a_shortcut = 48;
  const Vertices vertices = inverse_of(tree.ranks);
  Links higher;
  Vertices row;
  Vertices merged;
  double triangles = 0;
  for (std::int32_t node = 0; node < tree.size(); ++node) {
    if (node % 1024 == 0) throw_if_stopped(monitor);
    row.clear();
    for (const std::int32_t other : links.of(vertices[node])) {
      if (tree.ranks[other] > node) row.push_back(tree.ranks[other]);
    }
    std::ranges::sort(row);
    for (std::int32_t child = node - 1; child >= tree.firsts[node];
         child = tree.firsts[child] - 1) {
      const std::span<const std::int32_t> inherited = higher.of(child).subspan(1);
      merged.resize(row.size() + inherited.size());
      merged.erase(std::ranges::set_union(row, inherited, merged.begin()).out, merged.end());
      std::swap(row, merged);
    }
    // A graph that has lost edges keeps the shortcuts to parents.
    const std::int32_t parent = tree.parents[node];
    if (parent >= 0 && (row.empty() || row.front() != parent)) row.insert(row.begin(), parent);
    triangles += 0.5 * static_cast<double>(row.size() * (row.size() - 1));
    if (triangles > most_triangles) return std::nullopt;
    const std::size_t count = higher.ends.size() + row.size();
    if (count >> 30 > 0) throw MemoryError("the graph's hierarchy has over 2^30 shortcuts");
    if (count > higher.ends.capacity() && count > 1 << 22) {
      require_host_memory("the graph's hierarchy",
                          2 * bytes_a_shortcut * static_cast<double>(count));
    }
    higher.ends.insert(higher.ends.end(), row.begin(), row.end());
    higher.end_row();
  }
  return higher;
}

std::vector<std::vector<Run>> rounds_from_the_top(std::span<const std::int32_t> parents,
                                                  std::span<const std::int64_t> work,
                                                  std::int64_t most_work) {
  const auto n = static_cast<std::int32_t>(parents.size());
  std::vector<std::int64_t> below(work.begin(), work.end());
  Vertices large_children(n);
  for (std::int32_t node = 0; node < n; ++node) {
    if (parents[node] < 0) continue;
    below[parents[node]] += below[node];
    if (below[node] > most_work) ++large_children[parents[node]];
  }

  std::vector<std::vector<Run>> rounds;
  std::vector<Run> subtrees;
  Vertices round_of(n);
  std::int64_t taken = 0;  // By the task of the node before.
  for (std::int32_t node = n - 1; node >= 0; --node) {
    const std::int32_t parent = parents[node];
    const bool is_small = below[node] <= most_work;
    bool joins = true;
    if (!is_small) {
      joins = parent == node + 1 && large_children[parent] == 1 && taken + work[node] <= most_work;
      round_of[node] = parent < 0 ? 0 : round_of[parent] + (joins ? 0 : 1);
      if (round_of[node] == std::ssize(rounds)) rounds.emplace_back();
      taken = (joins ? taken : 0) + work[node];
    } else if (parent < 0 || below[parent] > most_work) {
      joins = !subtrees.empty() && subtrees.back().first == node + 1 &&
              taken + below[node] <= most_work;
      taken = (joins ? taken : 0) + below[node];
    }
    std::vector<Run>& tasks = is_small ? subtrees : rounds[round_of[node]];
    if (!joins) tasks.push_back({});
    tasks.back() = {node, tasks.back().count + 1};
  }
  rounds.push_back(std::move(subtrees));
  return rounds;
}

}  // namespace runnel::detail::apsp
