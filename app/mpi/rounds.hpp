#pragma once

#include <cstdint>

#include "mpi/layout.hpp"
#include "paths/tiles/tile_kernels.hpp"

namespace runnel::mpi {

/// Where a rank's time went during the rounds, and what it exchanged.
struct Effort {
  double relaxing = 0;          ///< Seconds in min-plus products.
  double closing = 0;           ///< In closing pivot tiles.
  double copying = 0;           ///< In moving panels to and from the device.
  double waiting = 0;           ///< For other ranks' panels, with nothing else to do.
  std::int64_t bytes_sent = 0;  ///< A broadcast counts once, however many ranks receive it.
  std::int64_t bytes_received = 0;
};

/// Replaces the weights in every rank's `share` by distances, and adds to `effort`. All ranks call
/// it, each with its device current.
void run_rounds(Cluster& cluster, const Layout& layout, detail::Device& device,
                detail::apsp::TileKernels& kernels, detail::View share, Effort& effort);

/// An upper bound on the entries that this holds beside a share, on the host and on the device.
[[nodiscard]] double spare_entries(const Side& rows, const Side& columns);

}  // namespace runnel::mpi
