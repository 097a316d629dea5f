// Blocked Floyd-Warshall over a grid of ranks. In a round, each rank relaxes its share through its
// own parts of the pivot's column and row:
//
//     share = min(share, column ⊗ row)
//
// The column comes across the grid as it is. The row comes down the grid once it has been relaxed
// through the closed pivot tile. That is enough: a path enters the pivot by one step of the old
// column, and the new row covers all the rest of its way.
//
// No rank should wait for those panels, so a round looks ahead. The ranks that hold the next
// pivot's column and row relax them first and send them off, and they travel during the bulk.
#include "mpi/rounds.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "core/stopwatch.hpp"
#include "paths/tiles/schedule.hpp"

namespace runnel::mpi {
namespace {

using detail::Device;
using detail::Shape;
using detail::View;
using detail::apsp::Schedule;

/// A rank that awaits the next pivot tile does the bulk in this many slabs, and looks between them.
constexpr std::int64_t slabs_a_round = 8;

template <typename Work>
void timed(double& seconds, Work work) {
  const detail::Stopwatch watch;
  work();
  seconds += watch.seconds();
}

/// A piece of the matrix on its way from one rank's share to the devices of a team.
class Broadcast {
 public:
  Broadcast(Cluster& cluster, const Team& team, Device& device, Shape largest, Effort& effort)
      : cluster_(cluster),
        team_(team),
        queue_(device.queue()),
        effort_(effort),
        buffer_(device.allocate(largest)),
        memory_(std::make_shared<detail::HostMemory>(
            team.size > 1 ? largest.rows * largest.columns * largest.element_bytes : 0)) {}

  /// Every rank of the team calls either this or expect().
  void send(View piece) {
    start(piece.rows, piece.columns, team_.rank, [&] {
      queue_.copy(view_, piece, detail::Transpose::no);
      if (team_.size > 1) queue_.download(memory_->data(), row_bytes(), view_);
    });
  }
  void expect(std::int64_t rows, std::int64_t columns, int sender) {
    start(rows, columns, sender, [] {});
  }

  [[nodiscard]] bool has_arrived() { return !is_awaited_ || cluster_.is_done(*transfer_); }

  /// Waits for the piece, and gives it on the device.
  View open() {
    if (std::exchange(is_awaited_, false)) {
      settle();
      timed(effort_.copying, [&] { queue_.upload(view_, memory_->data(), row_bytes()); });
    }
    return view_;
  }

  /// Waits until this rank's part in the broadcast is over.
  void settle() {
    if (transfer_) timed(effort_.waiting, [&] { cluster_.wait(*transfer_); });
  }

 private:
  [[nodiscard]] std::int64_t row_bytes() const {
    return view_.columns * buffer_->shape().element_bytes;
  }

  template <typename Pack>
  void start(std::int64_t rows, std::int64_t columns, int sender, Pack pack) {
    settle();
    view_ = buffer_->view().part(0, 0, rows, columns);
    if (view_.empty()) return;
    timed(effort_.copying, pack);
    const std::int64_t bytes = team_.size > 1 ? rows * row_bytes() : 0;
    is_awaited_ = sender != team_.rank;
    (is_awaited_ ? effort_.bytes_received : effort_.bytes_sent) += bytes;
    timed(effort_.copying,
          [&] { transfer_ = cluster_.start_broadcast(team_, sender, memory_, bytes); });
  }

  Cluster& cluster_;
  Team team_;
  detail::Queue& queue_;
  Effort& effort_;
  std::unique_ptr<detail::Buffer> buffer_;
  std::shared_ptr<detail::HostMemory> memory_;
  std::shared_ptr<Transfer> transfer_;
  View view_;
  bool is_awaited_ = false;
};

/// Neighbouring rows or columns of a share.
struct Stretch {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

Stretch stretch_of(const Side& side, std::int64_t block) {
  return {side.start_of(block), side.width_of(block)};
}

/// All of a side but its part of the blocks from `first` to `last`, in stretches of up to `most`.
std::vector<Stretch> all_but(const Side& side, std::int64_t first, std::int64_t last,
                             std::int64_t most) {
  std::vector<Stretch> stretches;
  bool is_open = false;
  for (std::int64_t block = side.owner; block < side.blocks(); block += side.owners) {
    if (block >= first && block <= last) {
      is_open = false;
    } else if (std::exchange(is_open, true) && stretches.back().count < most) {
      stretches.back().count += side.width_of(block);
    } else {
      stretches.push_back(stretch_of(side, block));
    }
  }
  return stretches;
}

class Rounds {
 public:
  Rounds(Cluster& cluster, const Layout& layout, Device& device, detail::apsp::TileKernels& kernels,
         View share, Effort& effort)
      : rows_(layout.rows),
        columns_(layout.columns),
        share_(share),
        effort_(effort),
        depth_(rows_.width_of(0)),
        products_(device, kernels, share.buffer->shape(), depth_),
        closings_(device, kernels, shape(depth_, depth_), depth_) {
    // The kernels take a ragged edge only at the edge of a buffer, so the last tile has its own.
    for (const std::int64_t side : {depth_, rows_.width_of(rows_.blocks() - 1)}) {
      tiles_.emplace_back(cluster, layout.across, device, shape(side, side), effort);
      pivot_columns_.emplace_back(cluster, layout.across, device, shape(share.rows, depth_),
                                  effort);
      pivot_rows_.emplace_back(cluster, layout.down, device, shape(depth_, share.columns), effort);
    }
  }

  void run() {
    start_panels(0);
    if (rows_.owns(0)) send_row(0);
    for (std::int64_t pivot = 0; pivot < rows_.blocks(); ++pivot) run_round(pivot);
    for (auto* broadcasts : {&tiles_, &pivot_columns_, &pivot_rows_}) {
      for (Broadcast& broadcast : *broadcasts) broadcast.settle();
    }
  }

 private:
  [[nodiscard]] Shape shape(std::int64_t rows, std::int64_t columns) const {
    Shape shape = share_.buffer->shape();
    shape.rows = rows;
    shape.columns = columns;
    return shape;
  }
  [[nodiscard]] View part(Stretch rows, Stretch columns) const {
    return share_.part(rows.first, columns.first, rows.count, columns.count);
  }
  Broadcast& tile_of(std::int64_t pivot) { return tiles_[pivot + 1 == rows_.blocks() ? 1 : 0]; }

  void run_round(std::int64_t pivot) {
    const std::int64_t next = pivot + 1;
    const View column = pivot_columns_[pivot % 2].open();
    const View row = pivot_rows_[pivot % 2].open();
    const auto relax = [&](Stretch rows, const std::vector<Stretch>& column_stretches) {
      for (const Stretch columns : column_stretches) {
        multiply(part(rows, columns), column.part(rows.first, 0, rows.count, column.columns),
                 row.part(0, columns.first, row.rows, columns.count));
      }
    };

    if (columns_.owns(next)) {
      for (const Stretch rows : all_but(rows_, pivot, pivot, share_.rows)) {
        relax(rows, {stretch_of(columns_, next)});
      }
    }
    if (next < rows_.blocks()) start_panels(next);

    const std::vector<Stretch> other_columns = all_but(columns_, next, next, share_.columns);
    bool owes_row = rows_.owns(next);
    if (owes_row) relax(stretch_of(rows_, next), other_columns);
    const bool is_patient = owes_row && !tile_of(next).has_arrived();
    for (const Stretch rows :
         all_but(rows_, pivot, next, share_.rows / (is_patient ? slabs_a_round : 1))) {
      if (owes_row && tile_of(next).has_arrived()) {
        send_row(next);
        owes_row = false;
      }
      relax(rows, other_columns);
    }
    if (owes_row) send_row(next);
  }

  /// Starts all of a pivot's broadcasts but the sending of its row, which needs the tile.
  void start_panels(std::int64_t pivot) {
    const std::int64_t depth = rows_.width_of(pivot);
    const auto pass_across = [&](Broadcast& broadcast, Stretch rows) {
      if (columns_.owns(pivot)) {
        broadcast.send(part(rows, stretch_of(columns_, pivot)));
      } else {
        broadcast.expect(rows.count, depth, columns_.owner_of(pivot));
      }
    };
    if (rows_.owns(pivot)) {
      pass_across(tile_of(pivot), stretch_of(rows_, pivot));
    } else {
      pivot_rows_[pivot % 2].expect(depth, share_.columns, rows_.owner_of(pivot));
    }
    pass_across(pivot_columns_[pivot % 2], {0, share_.rows});
  }

  /// Each rank in the pivot's row closes the tile for itself, which is sooner than waiting for one.
  void send_row(std::int64_t pivot) {
    const View tile = tile_of(pivot).open();
    timed(effort_.closing, [&] { closings_.solve(tile, detail::apsp::Symmetry::none, {}); });
    const View row = part(stretch_of(rows_, pivot), {0, share_.columns});
    multiply(row, tile, row);
    pivot_rows_[pivot % 2].send(row);
  }

  void multiply(View c, View a, View b) {
    timed(effort_.relaxing, [&] { products_.multiply(c, a, b, {}); });
  }

  Side rows_;
  Side columns_;
  View share_;
  Effort& effort_;
  std::int64_t depth_;  ///< Of every pivot but the last.
  Schedule products_;
  Schedule closings_;
  // Two of each: this round's panels are in use while the next round's travel.
  std::vector<Broadcast> tiles_;
  std::vector<Broadcast> pivot_columns_;
  std::vector<Broadcast> pivot_rows_;
};

}  // namespace

void run_rounds(Cluster& cluster, const Layout& layout, Device& device,
                detail::apsp::TileKernels& kernels, View share, Effort& effort) {
  if (layout.rows.vertices > 0) Rounds(cluster, layout, device, kernels, share, effort).run();
}

double spare_entries(const Side& rows, const Side& columns) {
  const auto depth = static_cast<double>(rows.width_of(0));
  // Two pairs of panels in broadcasts and one in the schedule; two tiles, and the panels that close
  // one.
  return 3 * depth * static_cast<double>(rows.size() + columns.size()) + 4 * depth * depth;
}

}  // namespace runnel::mpi
