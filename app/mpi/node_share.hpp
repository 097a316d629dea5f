// What a rank gets of its node: some of the cores, a device, and some of the memory.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/placement.hpp"
#include "mpi/layout.hpp"

namespace runnel::mpi {

/// Unless told otherwise, mpirun holds each rank of a job of one or two to a single core. This
/// undoes that, and no binding that was asked for. Call it before any thread starts.
void leave_default_core();

/// The cores that this rank may use, each divided among the ranks that may use it; at least 1.
/// All ranks call it.
[[nodiscard]] int fair_threads(Cluster& cluster);

/// Settles the back end, and the device unless that is 0 or more. The ranks of a node take its GPUs
/// in turn. `cpu_seconds` is this rank's work on one core.
[[nodiscard]] ContextOptions choose_device(ContextOptions options, int rank_in_node,
                                           double cpu_seconds);

/// Finds the first of the demand's types that every rank's device has. Throws MemoryError if the
/// shares do not fit beside each other in that, with `band_bytes` more on the host for each. All
/// ranks call it, before any allocates.
[[nodiscard]] detail::Placement place_share(Cluster& cluster, const Layout& layout,
                                            detail::Engine& engine, detail::Demand demand,
                                            double band_bytes);

}  // namespace runnel::mpi
