// A graph as the searches see it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "paths/numbers/numbers.hpp"

namespace runnel::detail::search {

/// The network's own number for a vertex. A terminal has two: one to leave by, and one to enter by.
using Node = std::int32_t;

struct NetworkOptions {
  bool backward = false;  ///< Turn every arc round, to search from the targets.
  bool renumber = false;  ///< Give neighbours nearby numbers, which costs a few searches.
  bool may_round = true;  ///< Round the weights to float32, if the job's distances are.
};

/// Arcs in compressed rows, with no negative weights, no loops and no terminals.
struct Network {
  /// Throws NegativeCycleError.
  Network(apsp::Numbers& numbers, const NetworkOptions& options);

  /// The most memory that building and holding one takes.
  [[nodiscard]] static double bytes_for(const Graph& graph);

  [[nodiscard]] Node node_count() const { return static_cast<Node>(first_arc.size() - 1); }
  /// What turns a length in this network into a distance in the graph.
  [[nodiscard]] double offset(Node origin, Node goal) const {
    return potential.empty() ? 0 : potential[goal] - potential[origin];
  }
  /// Whether each arc has a twin of the same weight that runs the other way.
  [[nodiscard]] bool is_symmetric() const;
  /// The same nodes, with every arc turned round.
  [[nodiscard]] Network reversed() const;

  std::vector<std::int64_t> first_arc;  ///< For each node, and one more for the end.
  std::vector<Node> heads;
  std::vector<double> weights;
  double lightest = 0;

  std::vector<Node> origin_of;  ///< For each vertex, where a search from it begins.
  std::vector<Node> goal_of;    ///< For each vertex, where a search arrives at it.

  std::vector<double> potential;  ///< For each node; empty if no weight was negative.
  double least_potential = 0;
  double spread = 0;  ///< No offset is larger in magnitude.

 private:
  Network() = default;
  void renumber(const Monitor& monitor);
};

/// The weight of every edge, if they all have the same one and it is not negative.
[[nodiscard]] std::optional<double> common_weight(const Graph& graph);

}  // namespace runnel::detail::search
