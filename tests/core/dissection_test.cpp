#include "graph/dissection.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "generate/generate.hpp"
#include "paths/hierarchy/elimination_tree.hpp"

namespace runnel::detail::apsp {
namespace {

TEST(Dissection, OrdersEveryVertexOnceAndAlikeOnAnyThreads) {
  const Links links = links_of(road_network({.vertices = 30'000}).graph);
  Vertices order = dissection_order(links, 1e300, 1, {}).value();
  EXPECT_EQ(dissection_order(links, 1e300, 5, {}), order);
  // A planar graph's separators grow as the root of its size.
  EXPECT_LT(EliminationTree::of(links, order).height, 3 * 173);
  std::ranges::sort(order);
  Vertices all(30'000);
  std::iota(all.begin(), all.end(), 0);
  EXPECT_EQ(order, all);
}

TEST(Dissection, GivesUpOnASmallWorld) {
  const Links links = links_of(scale_free_graph({.vertices = 20'000, .edges_per_vertex = 8}));
  EXPECT_FALSE(dissection_order(links, 1e9, 2, {}));
}

}  // namespace
}  // namespace runnel::detail::apsp
