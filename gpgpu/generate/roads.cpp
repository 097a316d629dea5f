// A road-like network. Junctions sit on a shaken lattice, where every eighth row and column is a
// main road. A random spanning tree of the other lattice links keeps every junction within reach,
// and a share of the rest are built too.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "generate/generate.hpp"
#include "generate/random.hpp"
#include "generate/sizes.hpp"

namespace runnel::detail {
namespace {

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

}  // namespace

RoadNetwork road_network(const GraphRecipe& recipe) {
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

}  // namespace runnel::detail
