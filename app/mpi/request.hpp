// What `runnel-mpi apsp` is asked, and what it refuses.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "cli/apsp/question.hpp"
#include "mpi/layout.hpp"

namespace runnel::mpi {

/// A number that was not given is 0.
struct Request {
  cli::ApspRequest apsp;
  std::array<int, 2> grid{};  ///< Rows and columns; 0 unless they were given.
  std::int64_t block = 0;

  [[nodiscard]] bool lays_out_matrix() const { return grid[0] > 0 || block > 0; }
};

/// Those of `runnel apsp`, some of which only refuse, and two more. They store into `request`.
[[nodiscard]] std::vector<cli::Parameter> parameters_of(Request& request);

/// Throws for a grid of the wrong size, and for pipes, which only one rank could use.
void check_request(const Request& request, int ranks);

/// Empty if there is no output. Throws for a format whose rows have no fixed places.
[[nodiscard]] std::optional<MatrixFormat> output_format(const cli::ApspRequest& request,
                                                        const GraphFile& input);

/// Whether each rank takes some sources, and not a share of the matrix.
[[nodiscard]] bool shares_sources(const Request& request, const cli::CommonOptions& common,
                                  const Graph& graph);

/// Throws InputError on a rank whose graph or question is not rank 0's. All ranks call it.
void check_ranks_agree(Cluster& cluster, const Request& request, std::optional<MatrixFormat> format,
                       const Graph& graph, bool shares_sources);

/// All ranks call it.
[[nodiscard]] Layout lay_out(Cluster& cluster, const Request& request, std::int64_t vertices);

}  // namespace runnel::mpi
