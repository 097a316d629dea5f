// The solve behind shortest_paths(), for callers that want to watch it.
#pragma once

#include <optional>

#include "core/engine.hpp"
#include "paths/numbers/lane_matrix.hpp"
#include "paths/numbers/reduced_graph.hpp"
#include "paths/tiles/schedule.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::apsp {

/// Sees the matrix between the phases of a solve, which then makes no use of symmetry.
class SolveObserver {
 public:
  SolveObserver() = default;
  SolveObserver(const SolveObserver&) = delete;
  SolveObserver& operator=(const SolveObserver&) = delete;
  virtual ~SolveObserver() = default;

  /// An attempt starts from these weights; a second call means a retry in wider types. Returns the
  /// pivot depth to use, which Schedule::solve_observed must accept.
  virtual int begin(const LaneMatrix& weights, const ReducedGraph& reduced, Tiling tiling) = 0;
  /// Whether the matrix is worth reading back after such a phase.
  [[nodiscard]] virtual bool wants(Phase phase) const = 0;
  virtual void after_phase(const LaneMatrix& matrix, Pivot pivot, Phase phase) = 0;
  /// False asks for a retry in wider types, even though the result is right.
  [[nodiscard]] virtual bool saw_true_numbers() const = 0;
};

struct MethodChoice {
  const SparsePlan* plan = nullptr;  ///< The graph is this plan's ordered one; null for dense.
  /// See Demand; by default, that of the dense method.
  std::optional<double> cpu_seconds;
};

/// Throws a MemoryError, which names the ways on, unless the host has room for such a matrix.
void require_host_matrix(std::int64_t vertices, ElementType type);

/// `observer` may be null. The graph's terminals are not heeded.
[[nodiscard]] ShortestPaths solve(Engine& engine, const Graph& graph, const JobOptions& options,
                                  SolveObserver* observer, const MethodChoice& choice = {});

}  // namespace runnel::detail::apsp
