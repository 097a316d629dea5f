// The parts of `runnel apsp` that `runnel-mpi apsp` shares.
#pragma once

#include <vector>

#include "cli/apsp/question.hpp"

namespace runnel::cli {

/// They store into `request`, which must outlive them.
[[nodiscard]] std::vector<Parameter> apsp_parameters(ApspRequest& request);

[[nodiscard]] GraphFile read_input(const ApspRequest& request, int threads, const Monitor& monitor);

void warn_of_lost_digits(const PathAnswer& answer, Console& console);

}  // namespace runnel::cli
