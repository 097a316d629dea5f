#include "generate/generate.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "generate/random.hpp"
#include "io/scratch_folder.hpp"

namespace runnel::file_tests {
namespace {

using detail::GraphRecipe;

Graph road_graph(const GraphRecipe& recipe) {
  return detail::road_network(recipe).graph;
}

const auto graph_generators = {detail::random_graph, detail::complete_graph, detail::grid_graph,
                               detail::scale_free_graph, road_graph};

std::int64_t reached_from_zero(const Graph& graph) {
  std::set<std::int64_t> reached{0};
  for (std::vector<std::int64_t> waiting{0}; !waiting.empty();) {
    const std::vector<Edge> arcs = graph.edges_from(waiting.back());
    waiting.pop_back();
    for (const Edge& arc : arcs) {
      if (reached.insert(arc.target).second) waiting.push_back(arc.target);
    }
  }
  return std::ssize(reached);
}

TEST(Generate, GivesTheSameNumbersOnEveryPlatform) {
  // The first output of SplitMix64 from a state of 0.
  EXPECT_EQ(detail::mix_bits(0x9E3779B97F4A7C15U), 0xE220A8397B1DCDAFU);
  EXPECT_EQ(describe(detail::random_matrix(2, 2, {}, 1)), "863 369 / 944 46");
  EXPECT_EQ(describe(detail::random_graph({.vertices = 3, .edges_per_vertex = 1})),
            "0 1 2: 0>2=265 1>0=612 2>1=573");
  EXPECT_EQ(describe(road_graph({.vertices = 2, .weights = {.fractional = true}})),
            "0 1: 0>1=645.0477905273438 1>0=611.68310546875");
}

TEST(Generate, DependsOnTheSeedAlone) {
  for (const auto generate : graph_generators) {
    EXPECT_EQ(describe(generate({.vertices = 31})), describe(generate({.vertices = 31})));
    EXPECT_NE(describe(generate({.vertices = 31})),
              describe(generate({.vertices = 31, .seed = 2})));
  }
}

TEST(Generate, KeepsToTheRecipe) {
  for (const auto generate : graph_generators) {
    for (const std::int64_t vertices : {0, 1, 2, 9, 37}) {
      for (const bool fractional : {false, true}) {
        const Graph graph = generate(
            {.vertices = vertices, .weights = {-0.7, 9.1, fractional}, .directed = fractional});
        ASSERT_EQ(graph.vertex_count(), vertices);
        EXPECT_EQ(graph.directed(), fractional);
        for (std::int64_t vertex = 0; vertex < vertices; ++vertex) {
          for (const Edge& arc : graph.edges_from(vertex)) {
            EXPECT_NE(arc.source, arc.target);
            EXPECT_TRUE(arc.weight >= -0.7 && arc.weight <= 9.1) << arc.weight;
            EXPECT_EQ(arc.weight,
                      fractional ? static_cast<float>(arc.weight) : std::trunc(arc.weight));
          }
        }
      }
    }
  }
}

TEST(Generate, DrawsBothEndsOfARange) {
  const Matrix matrix = detail::random_matrix(1, 101, {3, 5}, 1);
  std::vector<double> row(101);
  matrix.read_row(0, row);
  EXPECT_EQ(std::set(row.begin(), row.end()), (std::set<double>{3, 4, 5}));
  EXPECT_EQ(matrix.at(0, 57), row[57]);
}

TEST(Generate, GivesEachKindItsShape) {
  const Graph random = detail::random_graph({.vertices = 101, .edges_per_vertex = 7});
  for (int vertex = 0; vertex < 101; ++vertex) EXPECT_EQ(random.edges_from(vertex).size(), 7);
  EXPECT_EQ(detail::complete_graph({.vertices = 11}).edge_count(), 110);
  EXPECT_EQ(detail::grid_graph({.vertices = 16, .directed = false}).edge_count(), 24);

  const Graph hubs = detail::scale_free_graph({.vertices = 2003, .edges_per_vertex = 2});
  EXPECT_EQ(reached_from_zero(hubs), 2003);
  std::size_t most_links = 0;
  for (int vertex = 0; vertex < 2003; ++vertex) {
    most_links = std::max(most_links, hubs.edges_from(vertex).size());
  }
  EXPECT_GT(most_links, 40);
}

TEST(Generate, BuildsConnectedRoadsInTheUnitSquare) {
  const auto [graph, positions] = detail::road_network({.vertices = 1009});
  EXPECT_EQ(reached_from_zero(graph), 1009);
  EXPECT_NEAR(static_cast<double>(graph.edge_count()) / 1009, 3, 0.5);
  ASSERT_EQ(positions.size(), 1009);
  for (const auto [x, y] : positions) EXPECT_TRUE(x > 0 && x < 1 && y > 0 && y < 1);
}

TEST(Generate, RefusesBadRecipes) {
  for (const auto generate : graph_generators) {
    EXPECT_THROW(generate({.vertices = -1}), InputError);
    EXPECT_THROW(generate({.weights = {0.2, 0.8}}), InputError);
    EXPECT_THROW(generate({.weights = {2, 1, true}}), InputError);
    EXPECT_THROW(generate({.weights = {0, std::nan("")}}), InputError);
  }
  EXPECT_THROW((void)detail::random_graph({.edges_per_vertex = -1}), InputError);
  EXPECT_THROW((void)detail::random_graph({.vertices = 2'000'000'000, .edges_per_vertex = 100'000}),
               MemoryError);
}

class GenerateFile : public ScratchFolder {};

TEST_F(GenerateFile, WritesDescriptors) {
  detail::write_descriptors(path("f.npy"), {.count = 5, .dimension = 49});
  std::vector<double> row(49);
  read_matrix(path("f.npy")).matrix.read_row(4, row);
  double sum = 0;
  for (const double value : row) sum += value;
  EXPECT_NEAR(sum, 7, 1e-5);

  detail::write_descriptors(path("b.npy"), {.count = 5, .dimension = 49, .bytes = true});
  EXPECT_TRUE(holds(content_of("b.npy"), "'|u1'"));
  read_matrix(path("b.npy")).matrix.read_row(4, row);
  EXPECT_GT(std::ranges::max(row), 200);
  EXPECT_THROW(detail::write_descriptors(path("c.npy"), {.dimension = 0}), InputError);
}

TEST_F(GenerateFile, WritesAStreamOfMatrices) {
  detail::write_mat4_stream(path("m.npy"), 7, 1);
  const std::string bytes = content_of("m.npy");
  EXPECT_TRUE(holds(bytes, "'shape': (7, 4, 4)"));
  std::vector<float> values(7 * 16);
  ASSERT_EQ(bytes.size(), 128 + values.size() * sizeof(float));
  std::memcpy(values.data(), &bytes[128], bytes.size() - 128);
  EXPECT_NEAR(std::ranges::min(values), -0.9, 0.1);
  EXPECT_NEAR(std::ranges::max(values), 0.9, 0.1);
}

}  // namespace
}  // namespace runnel::file_tests
