// Random, grid and scale-free graphs.
#include <algorithm>
#include <utility>
#include <vector>

#include "generate/generate.hpp"
#include "generate/random.hpp"
#include "generate/sizes.hpp"

namespace runnel::detail {
namespace {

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

}  // namespace runnel::detail
