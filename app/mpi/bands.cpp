// The ranks in a row of the grid have the same rows of the matrix, in pieces. In each step they
// trade pieces, so that each has one band of whole rows: one long run of the output file.
#include "mpi/bands.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

namespace runnel::mpi {
namespace {

using detail::apsp::LaneMatrix;

/// A power of two that divides any block, so that a band's rows are neighbours in the matrix too.
/// A band is small enough for MPI's 32-bit counts.
std::int64_t band_height(const Layout& layout) {
  constexpr std::int64_t most_entries = 4 << 20;
  std::int64_t height = smallest_block;
  while (height > 1 && height * layout.columns.vertices > most_entries) height /= 2;
  return height;
}

/// Pieces travel with their shares' pitch, so that senders need not pack them.
std::int64_t pitch_of(const Side& columns, int element_bytes) {
  return detail::host_pitch(columns.size() * element_bytes);
}

/// The counts and offsets of MPI_Alltoallv, for pieces that lie one after another.
struct Pieces {
  std::vector<int> bytes;
  std::vector<int> offsets;
  std::int64_t total = 0;

  void add(std::int64_t size) {
    bytes.push_back(static_cast<int>(size));
    offsets.push_back(static_cast<int>(std::exchange(total, total + size)));
  }
};

/// Interleaves the blocks of one owner's piece into whole rows.
void place_piece(LaneMatrix& band, const Side& columns, const std::byte* piece) {
  const int bytes = band.shape().element_bytes;
  for (std::int64_t row = 0; row < band.shape().rows; ++row, piece += pitch_of(columns, bytes)) {
    for (std::int64_t block = columns.owner; block < columns.blocks(); block += columns.owners) {
      std::memcpy(band.row<std::byte>(row) + block * columns.block * bytes,
                  piece + columns.start_of(block) * bytes, columns.width_of(block) * bytes);
    }
  }
}

}  // namespace

void deal_bands(Cluster& cluster, const Layout& layout, const LaneMatrix& share, int threads,
                const BandTaker& take) {
  const Team& team = layout.across;
  const int bytes = share.shape().element_bytes;
  const std::int64_t height = band_height(layout);
  std::vector<std::byte> arrivals;
  for (std::int64_t top = 0; top < share.shape().rows; top += height * team.size) {
    const auto rows_for = [&](int rank) {
      return std::clamp<std::int64_t>(share.shape().rows - top - rank * height, 0, height);
    };
    Pieces out;
    Pieces in;
    for (int rank = 0; rank < team.size; ++rank) {
      out.add(rows_for(rank) * pitch_of(layout.columns, bytes));
      in.add(rows_for(team.rank) * pitch_of(layout.columns.of(rank), bytes));
    }
    arrivals.resize(in.total);
    cluster.complete([&](MPI_Request* request) {
      return MPI_Ialltoallv(share.row<std::byte>(top), out.bytes.data(), out.offsets.data(),
                            MPI_BYTE, arrivals.data(), in.bytes.data(), in.offsets.data(), MPI_BYTE,
                            team.ranks, request);
    });
    if (rows_for(team.rank) == 0) continue;

    LaneMatrix band(rows_for(team.rank), layout.columns.vertices, share.type(), threads);
    for (int rank = 0; rank < team.size; ++rank) {
      place_piece(band, layout.columns.of(rank), arrivals.data() + in.offsets[rank]);
    }
    take(layout.rows.vertex_at(top + team.rank * height), std::move(band));
  }
}

double band_bytes(const Layout& layout) {
  constexpr double copies = 3;  // As pieces, as rows, and as the file's bytes.
  return copies * sizeof(double) *
         static_cast<double>(band_height(layout) * layout.columns.vertices);
}

}  // namespace runnel::mpi
