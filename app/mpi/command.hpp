#pragma once

#include <optional>

#include "cli/command.hpp"
#include "mpi/cluster.hpp"

namespace runnel::mpi {

/// `runnel-mpi apsp`. The cluster must have started by the time that it runs. A negative device in
/// the common options leaves the choice to each rank.
[[nodiscard]] cli::Command apsp_command(std::optional<Cluster>& cluster);

}  // namespace runnel::mpi
