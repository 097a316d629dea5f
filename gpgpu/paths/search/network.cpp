#include "paths/search/network.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "graph/graph_data.hpp"
#include "paths/bands/cap.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::search {
namespace {

/// Fills the rows of a network by a counting sort. for_each_arc(add) must call add(tail, head,
/// weight) for every arc, and is called twice.
template <typename ForEachArc>
void sort_into_rows(Network& network, std::int64_t nodes, ForEachArc for_each_arc) {
  // Each row's cursor is kept one place up, so that it ends as the start of the next row.
  std::vector<std::int64_t>& first_arc = network.first_arc;
  first_arc.assign(nodes + 2, 0);
  for_each_arc([&](std::int64_t tail, Node /*head*/, double /*weight*/) { ++first_arc[tail + 2]; });
  std::partial_sum(first_arc.begin(), first_arc.end(), first_arc.begin());
  network.heads.resize(first_arc.back());
  network.weights.resize(first_arc.back());
  for_each_arc([&](std::int64_t tail, Node head, double weight) {
    const std::int64_t arc = first_arc[tail + 1]++;
    network.heads[arc] = head;
    network.weights[arc] = weight;
  });
  first_arc.pop_back();
  if (!network.weights.empty()) network.lightest = std::ranges::min(network.weights);
}

template <typename Visit>
void visit_arcs(const Graph& graph, const Monitor& monitor, Visit visit) {
  const GraphData& data = graph.data();
  for (std::size_t count = 0; const Edge& arc : data.arcs) {
    if (count++ % 4096 == 0) throw_if_stopped(monitor);  // From Python, it reads a clock.
    visit(arc);
  }
  for (std::int64_t source = 0; data.matrix && source < data.vertex_count; ++source) {
    throw_if_stopped(monitor);
    for (const Edge& arc : graph.edges_from(source)) visit(arc);
  }
}

/// The nodes patch by patch. A patch grows breadth first until it is full, and the next begins on
/// the rim of an earlier one. So a search finds a node's neighbours in the cache, and searches from
/// consecutive nodes reach most places at nearly the same step.
std::vector<Node> order_by_patches(const Network& network, const Monitor& monitor) {
  constexpr std::size_t patch_size = 256;
  enum class State : std::uint8_t { unseen, on_rim, placed };
  std::vector<State> state(network.node_count(), State::unseen);
  std::vector<Node> order;
  order.reserve(state.size());
  std::vector<Node> rim;

  const auto grow_patch = [&](Node seed) {
    if (state[seed] == State::placed) return;
    throw_if_stopped(monitor);
    const std::size_t full = (order.size() / patch_size + 1) * patch_size;
    state[seed] = State::placed;
    order.push_back(seed);
    for (std::size_t next = order.size() - 1; next < order.size(); ++next) {
      const Node tail = order[next];
      for (auto arc = network.first_arc[tail]; arc < network.first_arc[tail + 1]; ++arc) {
        const Node head = network.heads[arc];
        if (state[head] != State::placed && order.size() < full) {
          state[head] = State::placed;
          order.push_back(head);
        } else if (state[head] == State::unseen) {
          state[head] = State::on_rim;
          rim.push_back(head);
        }
      }
    }
  };
  std::size_t next_seed = 0;
  for (Node start = 0; start < network.node_count(); ++start) {
    grow_patch(start);
    while (next_seed < rim.size()) grow_patch(rim[next_seed++]);
  }
  return order;
}

}  // namespace

Network::Network(apsp::Numbers& numbers, const NetworkOptions& options) {
  numbers.reweight();
  const Monitor& monitor = numbers.job().monitor;
  const Graph& graph = numbers.graph();
  const Graph& split = numbers.split();
  potential = numbers.potentials();
  const bool rounds = options.may_round && numbers.rounds() && potential.empty();
  const auto reduce = [&](const Edge& arc) {
    return rounds ? static_cast<float>(arc.weight) : numbers.reduced(arc);
  };
  sort_into_rows(*this, split.vertex_count(), [&](auto add) {
    visit_arcs(split, monitor, [&](const Edge& arc) {
      if (arc.source == arc.target) return;
      add(options.backward ? arc.target : arc.source, options.backward ? arc.source : arc.target,
          std::min(reduce(arc), apsp::cap<double>));
    });
  });

  origin_of.resize(graph.vertex_count());
  std::iota(origin_of.begin(), origin_of.end(), 0);
  goal_of = origin_of;
  for (const std::int64_t terminal : graph.terminals()) {
    goal_of[terminal] = static_cast<Node>(arrival_of(graph, terminal));
  }
  if (options.backward) {
    std::swap(origin_of, goal_of);
    std::ranges::transform(potential, potential.begin(), std::negate());
  }
  if (!potential.empty()) {
    least_potential = std::ranges::min(potential);
    spread = std::ranges::max(potential) - least_potential;
  }
  if (options.renumber) renumber(monitor);
}

double Network::bytes_for(const Graph& graph) {
  const GraphData& data = graph.data();
  const bool negative = data.weights.lowest < 0;
  const auto nodes = static_cast<double>(data.vertex_count + std::ssize(data.terminals));
  const auto arcs = static_cast<double>(data.weights.count);
  // Renumbering holds the rows twice, and splitting terminals copies and sorts the graph's arcs.
  return nodes * (negative ? 112 : 40) + arcs * (data.terminals.empty() ? 24 : 56);
}

void Network::renumber(const Monitor& monitor) {
  const std::vector<Node> order = order_by_patches(*this, monitor);
  std::vector<Node> renamed(order.size());
  for (Node node = 0; node < node_count(); ++node) renamed[order[node]] = node;

  const auto old_first_arc = std::exchange(first_arc, {0});
  const auto old_heads = std::exchange(heads, {});
  const auto old_weights = std::exchange(weights, {});
  first_arc.reserve(old_first_arc.size());
  heads.reserve(old_heads.size());
  weights.reserve(old_weights.size());
  for (const Node old : order) {
    throw_if_stopped(monitor);
    for (auto arc = old_first_arc[old]; arc < old_first_arc[old + 1]; ++arc) {
      heads.push_back(renamed[old_heads[arc]]);
      weights.push_back(old_weights[arc]);
    }
    first_arc.push_back(std::ssize(heads));
  }

  for (Node& node : origin_of) node = renamed[node];
  for (Node& node : goal_of) node = renamed[node];
  const std::vector<double> old_potential = potential;
  for (std::size_t node = 0; node < potential.size(); ++node) {
    potential[node] = old_potential[order[node]];
  }
}

Network Network::reversed() const {
  Network turned;
  sort_into_rows(turned, node_count(), [&](auto add) {
    for (Node tail = 0; tail < node_count(); ++tail) {
      for (auto arc = first_arc[tail]; arc < first_arc[tail + 1]; ++arc) {
        add(heads[arc], tail, weights[arc]);
      }
    }
  });
  return turned;
}

bool Network::is_symmetric() const {
  // Turning the arcs round sorts each row, so that the rows can be compared as they are.
  const Network once = reversed();
  if (once.first_arc != first_arc) return false;
  const Network twice = once.reversed();
  return once.heads == twice.heads && once.weights == twice.weights;
}

std::optional<double> common_weight(const Graph& graph) {
  const apsp::ValueRange& weights = graph.data().weights;
  if (weights.lowest != weights.highest || weights.lowest < 0) return std::nullopt;
  return weights.lowest;
}

}  // namespace runnel::detail::search
