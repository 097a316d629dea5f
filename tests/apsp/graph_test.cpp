#include "runnel/graph.hpp"

#include <gtest/gtest.h>

#include "runnel/error.hpp"

namespace runnel {
namespace {

TEST(Graph, TheLightestOfParallelEdgesCounts) {
  const Graph graph(2, {{0, 1, 25}, {0, 1, 15}, {0, 1, 20}});
  ASSERT_EQ(graph.edges_from(0).size(), 1U);
  EXPECT_EQ(graph.edges_from(0)[0].weight, 15);
  EXPECT_EQ(graph.edge_count(), 3);
}

TEST(Graph, RefusesAVertexOutOfRange) {
  EXPECT_THROW(Graph(2, {{0, 2, 1}}), InputError);
}

}  // namespace
}  // namespace runnel
