// Shortest paths and min-plus products as problems to verify and time.
#pragma once

#include <memory>

#include "measure/problems/problem.hpp"
#include "runnel/graph.hpp"
#include "runnel/matrix.hpp"

namespace runnel::detail::measure {

/// `weights` is the same graph as a matrix, which is all that the reference reads. Every distance
/// is checked, against Floyd-Warshall.
[[nodiscard]] std::unique_ptr<Problem> graph_problem(Graph graph, Matrix weights);
/// Checked against Dijkstra from a sample of sources, so no weight may be negative.
[[nodiscard]] std::unique_ptr<Problem> graph_problem(Graph graph, Matrix weights,
                                                     const Sampling& sampling);

/// Every entry is checked, and must be the plain loop's to the last bit.
[[nodiscard]] std::unique_ptr<Problem> product_problem(Matrix a, Matrix b);
/// The same, for a sample of rows.
[[nodiscard]] std::unique_ptr<Problem> product_problem(Matrix a, Matrix b,
                                                       const Sampling& sampling);

}  // namespace runnel::detail::measure
