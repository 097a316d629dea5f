#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "gui/difference/two_solves.hpp"
#include "runnel/error.hpp"

namespace runnel::gui {
namespace {

constexpr double unreached = std::numeric_limits<double>::infinity();

TwoSolves twice_on_the_cpu(const Graph& graph, const DifferenceRequest& request) {
  Context context({.backend = Backend::cpu});
  return solve_twice(graph, request, [&](const BackendChoice&) -> Context& { return context; });
}

Backends having(const std::vector<Backend>& available) {
  Backends backends{{{Backend::cuda, {}, "no GPU"}}};
  for (const Backend backend : available) backends.all.push_back({backend, {DeviceInfo{backend}}});
  return backends;
}

TEST(Difference, CountsMismatchesAndFindsTheLargest) {
  const Matrix a(2, 3, {0, 1000, unreached, 2, unreached, 7});
  const Matrix b(2, 3, {0, 1010, unreached, 1, 5, unreached});
  const Discrepancy found = find_discrepancy(a, b);
  EXPECT_EQ(headline(found), "4 of 6 entries differ (67%)");
  EXPECT_EQ(found.one_sided, 2);
  EXPECT_EQ(found.first_one_sided, (Cell{1, 1}));
  EXPECT_EQ(found.largest_absolute.value().cell, (Cell{0, 1}));
  EXPECT_EQ(found.largest_absolute.value().size, 10);
  EXPECT_EQ(found.largest_relative.value().cell, (Cell{1, 0}));
  EXPECT_EQ(found.largest_relative.value().size, 0.5);
  EXPECT_EQ(headline(find_discrepancy(a, a)), "Identical in every one of 6 entries");
  EXPECT_THROW((void)find_discrepancy(a, Matrix(1, 1, {0})), InputError);

  const Matrix difference = subtracted(a, b);
  EXPECT_EQ(difference.at(0, 1), -10);
  EXPECT_EQ(difference.at(0, 2), unreached);
  EXPECT_TRUE(std::isnan(difference.at(1, 1)) && std::isnan(difference.at(1, 2)));
  EXPECT_EQ(changed_entries(a, b).at(0, 2), 0);
  EXPECT_EQ(changed_entries(a, b).at(1, 2), 1);
}

TEST(Difference, SubtractsRowsOfAnyLength) {
  std::vector<double> values(1201);
  for (std::size_t j = 0; j < values.size(); ++j) values[j] = j;
  std::vector<double> row(values.size());
  subtracted(Matrix(1, 1201, std::vector<double>(1201)), Matrix(1, 1201, values)).read_row(0, row);
  for (std::size_t j = 0; j < values.size(); ++j) ASSERT_EQ(row[j], -values[j]);
}

TEST(Difference, BeginsWithTwoDifferentBackEnds) {
  const auto pair = [](const Backends& backends, Backend asked) {
    const auto [a, b] = first_request(backends, {asked}).sides;
    return std::pair(a.choice.backend, b.choice.backend);
  };
  using enum Backend;
  const Backends three = having({gl_compute, gl_fragment, cpu});
  EXPECT_EQ(pair(three, automatic), std::pair(gl_compute, cpu));
  EXPECT_EQ(pair(three, cuda), std::pair(gl_compute, cpu));
  EXPECT_EQ(pair(three, gl_fragment), std::pair(gl_fragment, cpu));
  EXPECT_EQ(pair(three, cpu), std::pair(cpu, gl_compute));
  Backends software = three;
  software.all[1].devices[0].software = true;
  EXPECT_EQ(pair(software, automatic), std::pair(gl_fragment, cpu));
  EXPECT_EQ(pair(having({cpu}), automatic), std::pair(cpu, cpu));
}

TEST(Difference, WholeWeightsAgreeAndThirdsShowRounding) {
  const DifferenceRequest whole = first_request(having({Backend::cpu}), {});
  for (const Graph& graph :
       {Graph(3, {{0, 1, 1}, {1, 2, 4}}),
        Graph(Matrix(3, 3, {0, 1, unreached, unreached, 0, 4, unreached, unreached, 0}))}) {
    EXPECT_EQ(twice_on_the_cpu(graph, whole).discrepancy.differing, 0);
    const TwoSolves solves =
        twice_on_the_cpu(graph, rounding_request({.variants = list_variants()}, whole));
    EXPECT_EQ(solves.runs[0].type + " " + solves.runs[1].type, "f32 f64");
    EXPECT_DOUBLE_EQ(solves.pyramids[1]->matrix().at(0, 2), 5.0 / 3);
    EXPECT_EQ(solves.discrepancy.differing, 3);
    EXPECT_EQ(solves.discrepancy.one_sided, 0);
    EXPECT_LT(solves.discrepancy.largest_relative.value().size, 2e-7);
  }
}

TEST(Difference, KeepsTerminalsAndRunsOneMethodOnBothSides) {
  const Graph graph(3, {{0, 1, 3}, {1, 2, 3}, {0, 2, 30}}, {.terminals = {1}});
  for (const bool sparse : {false, true}) {
    const TwoSolves solves = twice_on_the_cpu(graph, {.in_thirds = true, .sparse = sparse});
    for (const RunRecord& run : solves.runs) EXPECT_EQ(run.method, sparse ? "sparse" : "dense");
    EXPECT_EQ(solves.pyramids[0]->matrix().at(0, 2), 10);
  }
}

TEST(Difference, NeverAsksTheFragmentBackEndForFloat64) {
  for (const Backend first : {Backend::cpu, Backend::gl_fragment}) {
    const auto [a, b] = rounding_request({.variants = list_variants()},
                                         {{Contender{{first}}, Contender{{Backend::gl_fragment}}}})
                            .sides;
    EXPECT_NE(a.precision, b.precision);
    EXPECT_NE((a.precision == Precision::f64 ? a : b).choice.backend, Backend::gl_fragment);
  }
}

}  // namespace
}  // namespace runnel::gui
