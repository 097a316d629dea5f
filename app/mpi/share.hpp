#pragma once

#include "core/engine.hpp"
#include "mpi/layout.hpp"
#include "mpi/rounds.hpp"
#include "paths/numbers/lane_matrix.hpp"
#include "runnel/graph.hpp"
#include "runnel/job.hpp"

namespace runnel::mpi {

/// One rank's part of the distances.
struct SolvedShare {
  detail::apsp::LaneMatrix types;
  detail::apsp::Shift shift;  ///< For the whole matrix.
  bool is_float64 = false;
  RunRecord run;
  Effort effort;
};

/// Solves a graph that has no terminals. All ranks call it, with the same graph and precision.
[[nodiscard]] SolvedShare solve_share(Cluster& cluster, const Layout& layout,
                                      detail::Engine& engine, const Graph& graph,
                                      const JobOptions& job);

}  // namespace runnel::mpi
