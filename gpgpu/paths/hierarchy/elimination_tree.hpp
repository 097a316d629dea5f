// The shape of a contraction hierarchy, which does not depend on the weights.
//
// Vertices are eliminated in order, and the neighbours that each still has are then joined by
// shortcuts. The lowest of those neighbours is its parent, and all of them are its ancestors. So
// work on a vertex needs only its ancestors, and those can be kept in a short stack, by depth.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/pieces.hpp"
#include "graph/links.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {

/// For a hierarchy that came from a file.
[[noreturn]] void throw_misfit();

/// Its nodes are numbered by rank. A subtree's are consecutive, and end with its root, which
/// follows its largest child.
struct EliminationTree {
  /// Throws InputError unless they make such a tree.
  EliminationTree(Vertices rank_of_each_vertex, Vertices parent_of_each_rank);
  /// With the same shortcuts as that order has.
  [[nodiscard]] static EliminationTree of(const Links& links, const Vertices& order);

  [[nodiscard]] std::int32_t size() const { return static_cast<std::int32_t>(ranks.size()); }
  /// Whether `node` is `root` or lies under it.
  [[nodiscard]] bool is_under(std::int32_t node, std::int32_t root) const {
    return firsts[root] <= node && node <= root;
  }

  /// Whether every link joins a node to one of its ancestors.
  [[nodiscard]] bool fits(const Links& links) const;

  Vertices ranks;
  Vertices parents;  ///< -1 for a root.
  Vertices firsts;   ///< Of each subtree.
  Vertices depths;
  std::int32_t height = 0;  ///< One more than the greatest depth.
};

/// For each rank, the higher ones that it has a link or a shortcut to, in ascending order. It gives
/// up past `most_triangles`. The tree must fit the links. Throws MemoryError.
[[nodiscard]] std::optional<Links> contract(const Links& links, const EliminationTree& tree,
                                            double most_triangles, const Monitor& monitor);

/// Cuts a forest that is numbered in that way into tasks, each a run of nodes with about
/// `most_work` at most. A node's ancestors are in its own task or in an earlier round. The last
/// round has whole subtrees, and those before it have chains.
[[nodiscard]] std::vector<std::vector<Run>> rounds_from_the_top(
    std::span<const std::int32_t> parents, std::span<const std::int64_t> work,
    std::int64_t most_work);

}  // namespace runnel::detail::apsp
