// Graphs that are lists of edges, and the choice among all kinds of graph.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "generate/generate.hpp"
#include "generate/random.hpp"
#include "io/graphs/graph_writer.hpp"

namespace runnel::detail {
namespace {

// Random, grid and scale-free graphs.

/// Gathers edges, giving each a random weight.
class EdgeDraws {
 public:
  EdgeDraws(const GraphRecipe& recipe, std::int64_t links_per_vertex)
      : recipe_(recipe), scale_(recipe.weights), weights_(~recipe.seed) {
    check_graph_size(recipe.vertices, 2 * links_per_vertex);
  }

  void add_edge(std::int64_t source, std::int64_t target) {
    edges_.push_back({static_cast<std::int32_t>(source), static_cast<std::int32_t>(target),
                      scale_.from_bits(weights_.next())});
  }

  /// A link can be crossed both ways, even in a directed graph.
  void add_link(std::int64_t one, std::int64_t other) {
    add_edge(one, other);
    if (recipe_.directed) add_edge(other, one);
  }

  [[nodiscard]] Graph finish() {
    return {recipe_.vertices, std::move(edges_), {.directed = recipe_.directed}};
  }

 private:
  GraphRecipe recipe_;
  WeightScale scale_;
  RandomSequence weights_;
  std::vector<Edge> edges_;
};

std::int64_t degree_of(const GraphRecipe& recipe) {
  check_count("vertices", recipe.vertices);
  check_count("edges a vertex", recipe.edges_per_vertex);
  return std::min(recipe.edges_per_vertex, std::max<std::int64_t>(0, recipe.vertices - 1));
}

// A road-like network. Junctions sit on a shaken lattice, where every eighth row and column is a
// main road. A random spanning tree of the other lattice links keeps every junction within reach,
// and a share of the rest are built too.

constexpr std::int64_t main_road_spacing = 8;
constexpr double main_road_speed = 3;  // Streets have speed 1.
constexpr double spare_street_share = 0.4;
/// How far a junction may stray each way, in lattice steps. Up to a quarter, no two links cross.
constexpr double stray = 0.25;
/// One way along a link may take this much longer than the other.
constexpr double most_delay = 0.1;
/// No link takes longer: the longest is √(1.5² + 0.5²) steps.
constexpr double longest_time = 1.6 * (1 + most_delay);

struct Link {
  std::int32_t one = 0;
  std::int32_t other = 0;
  bool main_road = false;
};

/// Which junctions can reach each other so far: a union-find forest.
class Districts {
 public:
  explicit Districts(std::int64_t junctions) : parents_(junctions) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  /// False if they were joined already.
  bool join(const Link& link) {
    const std::int32_t one = root_of(link.one);
    const std::int32_t other = root_of(link.other);
    parents_[other] = one;
    return one != other;
  }

 private:
  std::int32_t root_of(std::int32_t junction) {
    while (parents_[junction] != junction) {
      junction = parents_[junction] = parents_[parents_[junction]];
    }
    return junction;
  }

  std::vector<std::int32_t> parents_;
};

/// Main roads first, and otherwise in random order.
std::vector<Link> lattice_links(std::int64_t junctions, std::int32_t side, RandomSequence& random) {
  const auto is_main = [](std::int64_t line) {
    return line % main_road_spacing == main_road_spacing / 2;
  };
  std::vector<Link> links;
  for (std::int32_t junction = 0; junction < junctions; ++junction) {
    if (junction % side > 0) links.push_back({junction - 1, junction, is_main(junction / side)});
    if (junction >= side) links.push_back({junction - side, junction, is_main(junction % side)});
  }
  for (std::int64_t count = std::ssize(links); count > 1; --count) {
    std::swap(links[count - 1], links[random.below(count)]);
  }
  std::ranges::stable_partition(links, &Link::main_road);
  return links;
}

std::vector<Position> lattice_positions(std::int64_t vertices) {
  const std::int64_t side = lattice_side(vertices);
  std::vector<Position> positions(vertices);
  for (std::int64_t vertex = 0; vertex < vertices; ++vertex) {
    const std::int64_t row = vertex / side;
    positions[vertex] = {static_cast<double>(vertex % side), static_cast<double>(row)};
  }
  return positions;
}

/// Exactly or a little low, before the graph is made.
double expected_arcs(GraphKind kind, const GraphRecipe& recipe) {
  const auto n = static_cast<double>(recipe.vertices);
  const double degree =
      std::min(static_cast<double>(recipe.edges_per_vertex), std::max(n - 1, 0.0));
  const double lattice_arcs = 4 * (n - std::ceil(std::sqrt(n)));
  constexpr double share_of_roads = 0.68;
  switch (kind) {
    case GraphKind::road: return share_of_roads * lattice_arcs;
    case GraphKind::grid: return lattice_arcs;
    case GraphKind::scale_free: return degree * (2 * n - degree - 1);
    case GraphKind::complete: return n * (n - 1);
    case GraphKind::random: break;
  }
  // Two vertices that draw each other make one undirected edge.
  return recipe.directed || n < 2 ? n * degree : n * degree * (2 - degree / (n - 1));
}

}  // namespace

Graph random_graph(const GraphRecipe& recipe) {
  const std::int64_t degree = degree_of(recipe);
  EdgeDraws draws(recipe, degree);
  RandomSequence random(recipe.seed);
  const std::int64_t others = recipe.vertices - 1;
  std::vector<std::int64_t> drawn_by(recipe.vertices, -1);
  for (std::int64_t source = 0; source < recipe.vertices; ++source) {
    // Floyd's sampling: one draw for each of `degree` distinct numbers below `others`.
    for (std::int64_t top = others - degree; top < others; ++top) {
      std::int64_t other = random.below(top + 1);
      if (drawn_by[other] == source) other = top;
      drawn_by[other] = source;
      draws.add_edge(source, other < source ? other : other + 1);
    }
  }
  return draws.finish();
}

Graph grid_graph(const GraphRecipe& recipe) {
  EdgeDraws draws(recipe, 2);
  const std::int64_t side = lattice_side(recipe.vertices);
  for (std::int64_t vertex = 0; vertex < recipe.vertices; ++vertex) {
    if (vertex % side > 0) draws.add_link(vertex - 1, vertex);
    if (vertex >= side) draws.add_link(vertex - side, vertex);
  }
  return draws.finish();
}

Graph scale_free_graph(const GraphRecipe& recipe) {
  const std::int64_t degree = degree_of(recipe);
  EdgeDraws draws(recipe, degree);
  RandomSequence random(recipe.seed);
  // A vertex is here once for each of its links, so a uniform draw favours it by its degree.
  std::vector<std::int64_t> ends;
  std::vector<std::int64_t> drawn_by(recipe.vertices, -1);
  for (std::int64_t vertex = 0; vertex < recipe.vertices; ++vertex) {
    const std::int64_t older_ends = std::ssize(ends);
    for (std::int64_t link = 0; link < std::min(degree, vertex); ++link) {
      std::int64_t older = link;  // The first vertices are all joined to each other.
      if (vertex > degree) {
        do {
          older = ends[random.below(older_ends)];
        } while (drawn_by[older] == vertex);
      }
      drawn_by[older] = vertex;
      draws.add_link(vertex, older);
      ends.insert(ends.end(), {vertex, older});
    }
  }
  return draws.finish();
}

GeneratedGraph road_network(const GraphRecipe& recipe) {
  check_graph_size(recipe.vertices, 4);
  const WeightScale scale(recipe.weights);
  RandomSequence random(recipe.seed);
  const auto side = static_cast<std::int32_t>(lattice_side(recipe.vertices));

  std::vector<Position> positions(recipe.vertices);
  const auto place = [&](std::int32_t line) {
    return (line + 0.5 + stray * (2 * random.unit() - 1)) / side;
  };
  for (std::int32_t junction = 0; junction < recipe.vertices; ++junction) {
    positions[junction] = {.x = place(junction % side), .y = place(junction / side)};
  }

  Districts districts(recipe.vertices);
  std::vector<Edge> edges;
  for (const Link& link : lattice_links(recipe.vertices, side, random)) {
    const bool needed = districts.join(link) || link.main_road;
    if (!needed && random.unit() >= spare_street_share) continue;
    const double across = positions[link.one].x - positions[link.other].x;
    const double down = positions[link.one].y - positions[link.other].y;
    const double steps = std::sqrt(across * across + down * down) * side;
    const double time = link.main_road ? steps / main_road_speed : steps;
    // Both ways are always drawn, so that a seed gives one map whether it is directed or not.
    const double there = scale.from_share(time * (1 + most_delay * random.unit()) / longest_time);
    const double back = scale.from_share(time * (1 + most_delay * random.unit()) / longest_time);
    edges.push_back({link.one, link.other, there});
    if (recipe.directed) edges.push_back({link.other, link.one, back});
  }
  return {Graph(recipe.vertices, std::move(edges), {.directed = recipe.directed}),
          std::move(positions)};
}

GeneratedGraph generate_graph(GraphKind kind, const GraphRecipe& recipe) {
  switch (kind) {
    case GraphKind::grid: return {grid_graph(recipe), lattice_positions(recipe.vertices)};
    case GraphKind::random: return {random_graph(recipe)};
    case GraphKind::scale_free: return {scale_free_graph(recipe)};
    case GraphKind::complete: return {complete_graph(recipe)};
    case GraphKind::road: break;
  }
  return road_network(recipe);
}

Graph write_random_graph(const std::filesystem::path& path, GraphKind kind,
                         const GraphRecipe& recipe, const GraphWriteOptions& options) {
  check_count("vertices", recipe.vertices);
  check_graph_output(path,
                     {recipe.vertices, expected_arcs(kind, recipe), recipe.directed,
                      sample_weights(recipe.weights, recipe.seed)},
                     options.format);
  Graph graph = generate_graph(kind, recipe).graph;
  write_graph(path, graph, options);
  return graph;
}

}  // namespace runnel::detail
