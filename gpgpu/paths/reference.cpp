#include "paths/reference.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

namespace runnel::detail::apsp::reference {

constexpr double no_path = std::numeric_limits<double>::infinity();

Matrix floyd_warshall(const Matrix& weights) {
  const std::int64_t n = weights.rows();
  std::vector<double> distance(n * n);
  for (std::int64_t i = 0; i < n; ++i) {
    weights.read_row(i, std::span(distance).subspan(i * n, n));
    distance[i * n + i] = 0;
  }
  for (std::int64_t k = 0; k < n; ++k) {
    for (std::int64_t i = 0; i < n; ++i) {
      for (std::int64_t j = 0; j < n; ++j) {
        distance[i * n + j] =
            std::min(distance[i * n + j], distance[i * n + k] + distance[k * n + j]);
      }
    }
  }
  return {n, n, std::move(distance)};
}

std::vector<double> dijkstra(const Matrix& weights, std::int64_t source) {
  const std::int64_t n = weights.rows();
  std::vector<double> distance(n, no_path);
  std::vector<double> edges(n);
  std::vector<char> settled(n, 0);
  distance[source] = 0;

  for (std::int64_t nearest = source; nearest >= 0;) {
    settled[nearest] = 1;
    weights.read_row(nearest, edges);
    const double so_far = distance[nearest];
    double least = no_path;
    nearest = -1;
    for (std::int64_t vertex = 0; vertex < n; ++vertex) {
      distance[vertex] = std::min(distance[vertex], so_far + edges[vertex]);
      const double candidate = settled[vertex] != 0 ? no_path : distance[vertex];
      if (candidate < least) {
        least = candidate;
        nearest = vertex;
      }
    }
  }
  return distance;
}

std::vector<double> min_plus_row(const Matrix& a, const Matrix& b, std::int64_t row) {
  std::vector<double> a_row(a.columns());
  std::vector<double> b_row(b.columns());
  std::vector<double> product(b.columns(), no_path);
  a.read_row(row, a_row);
  for (std::int64_t k = 0; k < a.columns(); ++k) {
    b.read_row(k, b_row);
    for (std::int64_t j = 0; j < b.columns(); ++j) {
      product[j] = std::min(product[j], a_row[k] + b_row[j]);
    }
  }
  return product;
}

}  // namespace runnel::detail::apsp::reference
