#pragma once

#include <cstdint>
#include <functional>

#include "mpi/layout.hpp"
#include "paths/numbers/lane_matrix.hpp"

namespace runnel::mpi {

/// Takes some whole rows of the matrix, the first of which is vertex `first`'s.
using BandTaker = std::function<void(std::int64_t first, detail::apsp::LaneMatrix band)>;

/// Puts the shares together into whole rows, a few at a time, and gives each row to one rank. All
/// ranks call it.
void deal_bands(Cluster& cluster, const Layout& layout, const detail::apsp::LaneMatrix& share,
                int threads, const BandTaker& take);

/// An upper bound on the memory that a band takes on its way to a file.
[[nodiscard]] double band_bytes(const Layout& layout);

}  // namespace runnel::mpi
