#include "mpi/share.hpp"

#include <algorithm>
#include <cstring>

#include "core/stopwatch.hpp"
#include "mpi/node_share.hpp"

namespace runnel::mpi {
namespace {

namespace apsp = detail::apsp;

apsp::Axis axis_of(const Side& side) {
  apsp::Axis axis{side.size()};
  for (std::int64_t i = 0; i < axis.count; ++i) {
    axis.places.push_back(static_cast<std::int32_t>(side.vertex_at(i)));
  }
  return axis;
}

/// A power of two that divides any block, so that a band's rows are neighbours in the matrix too.
/// A band is small enough for MPI's 32-bit counts.
std::int64_t band_height(const Layout& layout) {
  constexpr std::int64_t most_entries = 4 << 20;
  std::int64_t height = smallest_block;
  while (height > 1 && height * layout.columns.vertices > most_entries) height /= 2;
  return height;
}

/// Pieces travel with their shares' pitch, so that senders need not pack them.
std::int64_t piece_pitch(const Side& columns, int element_bytes) {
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
void place_piece(const apsp::StoredMatrix& band, const Side& columns, const std::byte* piece) {
  const int bytes = element_size(band.type);
  for (std::int64_t row = 0; row < band.view.rows; ++row, piece += piece_pitch(columns, bytes)) {
    for (std::int64_t block = columns.owner; block < columns.blocks(); block += columns.owners) {
      std::memcpy(band.row<std::byte>(row) + block * columns.block * bytes,
                  piece + columns.start_of(block) * bytes, columns.width_of(block) * bytes);
    }
  }
}

}  // namespace

detail::Placement SharedMatrix::place(Numbers& numbers, detail::Demand demand) {
  constexpr double copies = 3;  // A band is held as pieces, as rows, and as the file's bytes.
  const double band_bytes =
      copies * sizeof(double) * band_height(layout_) * layout_.columns.vertices;
  matrix_ = {};
  return place_share(cluster_, layout_, numbers.engine(), std::move(demand), band_bytes);
}

apsp::StoredMatrix SharedMatrix::filled(Numbers& numbers, detail::Device& home, ElementType type) {
  StoredMatrix share =
      numbers.passes().allocate(home, type, layout_.rows.size(), layout_.columns.size());
  numbers.fill(share, axis_of(layout_.rows), axis_of(layout_.columns));
  return share;
}

double SharedMatrix::close(Numbers& /*numbers*/, const StoredMatrix& matrix,
                           apsp::TileKernels& kernels, apsp::Symmetry /*symmetry*/) {
  cluster_.barrier();
  const detail::Stopwatch watch;
  run_rounds(cluster_, layout_, *matrix.device, kernels, matrix.view, effort_);
  cluster_.barrier();
  return watch.seconds();
}

/// The ranks in a row of the grid have the same rows of the matrix, in pieces. In each step they
/// trade pieces, so that each has one band of whole rows: one long run of the output file.
void SharedMatrix::deal(Numbers& numbers, apsp::Band band, const apsp::BandTaker& take) {
  detail::Device& host = numbers.engine().host();
  matrix_ = numbers.passes().moved(matrix_, host);
  const Team& team = layout_.across;
  const int bytes = element_size(matrix_.type);
  const std::int64_t height = band_height(layout_);
  std::vector<std::byte> arrivals;
  for (std::int64_t top = 0; top < matrix_.view.rows; top += height * team.size) {
    const auto rows_for = [&](int rank) {
      return std::clamp<std::int64_t>(matrix_.view.rows - top - rank * height, 0, height);
    };
    Pieces out;
    Pieces in;
    for (int rank = 0; rank < team.size; ++rank) {
      out.add(rows_for(rank) * piece_pitch(layout_.columns, bytes));
      in.add(rows_for(team.rank) * piece_pitch(layout_.columns.of(rank), bytes));
    }
    arrivals.resize(in.total);
    cluster_.complete([&](MPI_Request* request) {
      return MPI_Ialltoallv(matrix_.row<std::byte>(top), out.bytes.data(), out.offsets.data(),
                            MPI_BYTE, arrivals.data(), in.bytes.data(), in.offsets.data(), MPI_BYTE,
                            team.ranks, request);
    });
    // The last rows, those of sinks, are no part of an answer.
    const std::int64_t first = layout_.rows.vertex_at(top + team.rank * height);
    const std::int64_t count = std::min(rows_for(team.rank), band.rows.count - first);
    if (count <= 0) continue;
    const StoredMatrix rows =
        numbers.passes().allocate(host, matrix_.type, count, layout_.columns.vertices);
    for (int rank = 0; rank < team.size; ++rank) {
      place_piece(rows, layout_.columns.of(rank), arrivals.data() + in.offsets[rank]);
    }
    apsp::Band dealt = band.slice(first, count).read_from(apsp::Band(rows));
    dealt.columns = band.columns;
    take(dealt);
  }
}

apsp::Totals pool(Cluster& cluster, const apsp::Totals& own) {
  apsp::Totals all;
  for (const apsp::Totals& part : cluster.gather(cluster.world(), own)) all.merge(part);
  return all;
}

}  // namespace runnel::mpi
