// Checks the distances of any graph, by searches of its own that take nothing on trust.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "measure/problems/problem.hpp"
#include "runnel/graph.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::measure {

struct DistanceCheck {
  std::int64_t checked_rows = 0;
  std::string fault;  ///< The first thing wrong, in row-major order; empty if there is none.
};

/// A few seconds of one core.
inline constexpr std::int64_t default_search_steps = std::int64_t{1} << 30;

/// Searches from every source if `steps` buy that many, and otherwise from a sample of at least
/// eight. Whole numbers and decimals must be exact, and other fractions within the bounds of
/// docs/shortest-paths.md.
class DistanceChecker {
 public:
  /// `paths` and `precision` are what was asked for. The result has no say in what is allowed.
  DistanceChecker(Graph graph, PathOptions paths, Precision precision, Sampling sampling = {},
                  std::int64_t steps = default_search_steps);
  DistanceChecker(const DistanceChecker&) = delete;
  DistanceChecker& operator=(const DistanceChecker&) = delete;
  ~DistanceChecker();

  /// Checks those of the sample that are among these rows, of which the first is row `first`.
  [[nodiscard]] DistanceCheck check_rows(std::int64_t first, const Matrix& rows);
  /// The same for rows of predecessors.
  [[nodiscard]] DistanceCheck check_trees(std::int64_t first, const Array& rows);
  /// Checks its distance, and that it is a shortest one.
  [[nodiscard]] DistanceCheck check_route(VertexPair ends, const Route& route);
  /// Checks that the route to each vertex that has a predecessor is a shortest one.
  [[nodiscard]] DistanceCheck check_routes(std::int64_t source,
                                           std::span<const std::int32_t> predecessors);
  /// `distances` is one column, with a row for each pair.
  [[nodiscard]] DistanceCheck check_pairs(std::span<const VertexPair> pairs,
                                          const Matrix& distances);

 private:
  class Searches;
  /// Made when first needed.
  const Searches& searches();
  /// Calls fault_in(row, source) for those of the sample that are among these rows.
  [[nodiscard]] DistanceCheck check_sample(
      std::int64_t first, std::int64_t rows,
      const std::function<std::string(std::int64_t, std::int64_t)>& fault_in);

  Graph graph_;
  PathOptions paths_;
  Precision precision_;
  Sampling sampling_;
  std::int64_t steps_;
  std::unique_ptr<Searches> searches_;
  std::vector<std::int64_t> sample_;
};

}  // namespace runnel::detail::measure
