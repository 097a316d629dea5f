// The references are held to answers worked out on paper, and to each other.
#include "paths/reference.hpp"

#include <gtest/gtest.h>

#include <limits>

#include "measure/verify/awkward_inputs.hpp"

namespace runnel::detail::apsp::reference {
namespace {

using Values = std::vector<double>;
constexpr double none = std::numeric_limits<double>::infinity();

Values row_of(const Matrix& matrix, std::int64_t row) {
  Values values(matrix.columns());
  matrix.read_row(row, values);
  return values;
}

TEST(Reference, FloydWarshallTakesDetoursAndKeepsInfinityBesideNegativeEdges) {
  const Matrix distances = floyd_warshall({3, 3, Values{9, 4, 1, none, 9, none, none, -2, 9}});
  EXPECT_EQ(row_of(distances, 0), (Values{0, -1, 1}));
  EXPECT_EQ(row_of(distances, 1), (Values{none, 0, none}));
  EXPECT_EQ(row_of(distances, 2), (Values{none, -2, 0}));
}

TEST(Reference, MinPlusRowOfAnOblongProduct) {
  const Matrix a(2, 2, Values{1, 5, none, -3});
  const Matrix b(2, 3, Values{7, 2, none, 0, none, none});
  EXPECT_EQ(min_plus_row(a, b, 0), (Values{5, 3, none}));
  EXPECT_EQ(min_plus_row(a, b, 1), (Values{-3, none, none}));
}

TEST(Reference, DijkstraAgreesWithFloydWarshall) {
  using enum measure::Layout;
  for (const measure::Layout layout : {sparse, islands, chain, complete}) {
    const Matrix weights = measure::awkward_graph({53, layout, {0, 30}}, 1).weights;
    const Matrix distances = floyd_warshall(weights);
    for (std::int64_t source = 0; source < weights.rows(); ++source) {
      ASSERT_EQ(dijkstra(weights, source), row_of(distances, source)) << "from " << source;
    }
  }
}

}  // namespace
}  // namespace runnel::detail::apsp::reference
