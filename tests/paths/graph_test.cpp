#include "runnel/graph.hpp"

#include <gtest/gtest.h>

#include <limits>

#include "runnel/error.hpp"

namespace runnel {
namespace {

TEST(Graph, TheLightestOfParallelEdgesCounts) {
  const Graph graph(2, {{0, 1, 25}, {0, 1, 15}, {0, 1, 20}});
  ASSERT_EQ(graph.edges_from(0).size(), 1U);
  EXPECT_EQ(graph.edges_from(0)[0].weight, 15);
  EXPECT_EQ(graph.edge_count(), 3);
}

TEST(Graph, BothWaysRoundAreOneUndirectedEdge) {
  const auto weight_by = [](Duplicates rule) {
    const Graph graph(2, {{0, 1, 5}, {1, 0, 2}, {0, 1, 3}},
                      {.directed = false, .duplicates = rule});
    EXPECT_EQ(graph.edges_from(0).at(0).weight, graph.edges_from(1).at(0).weight);
    return graph.edges_from(1).at(0).weight;
  };
  EXPECT_EQ(weight_by(Duplicates::min), 2);
  EXPECT_EQ(weight_by(Duplicates::last), 3);
  EXPECT_EQ(weight_by(Duplicates::sum), 10);
  EXPECT_THROW(weight_by(Duplicates::error), InputError);
}

TEST(Graph, AnUndirectedMatrixFollowsTheSameRules) {
  const Matrix weights(2, 2, std::vector<double>{9, 5, 2, 9});
  EXPECT_EQ(Graph(weights, {.directed = false}).edges_from(0).at(0).weight, 2);
  const Graph summed(weights, {.directed = false, .duplicates = Duplicates::sum});
  EXPECT_EQ(summed.edges_from(0).at(0).weight, 7);
  EXPECT_EQ(summed.edge_count(), 2);
}

TEST(Graph, LabelsAreText) {
  const Graph graph(10, {}, {.first_label = 1});
  EXPECT_EQ(graph.find("7"), 6);
  for (const char* other : {"007", "0", "11", "7 ", ""}) EXPECT_FALSE(graph.find(other)) << other;
}

TEST(Graph, RefusesBadEdges) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_THROW(Graph(2, {{0, 2, 1}}), InputError);
  EXPECT_THROW(Graph(2, {{0, 1, nan}}), InputError);
  EXPECT_THROW(Graph(Matrix(2, 2, std::vector<double>{0, 1, nan, 0})), InputError);
  EXPECT_THROW(Graph(Matrix(1, 2, std::vector<double>{0, 1})), InputError);
}

}  // namespace
}  // namespace runnel
