// Blocked Floyd-Warshall once more, a level up: the tiles are as large as the device can hold.
//
//          pivot     j
//        +-------+-------+     A round closes the pivot tile P on the device. Then each tile B of
//  pivot |   P   |   B   |     the pivot's row stays there in turn, P first, while the column of
//        +-------+-------+     tiles through it streams past in strips: C = min(C, A ⊗ B).
//        |   A   |   C   |
//        + - - - + - - - +     So the pivot's own column is final before any other reads it as A,
//        |       |       |     and the old B covers the rest of every path's way.
//        +-------+-------+
//
// An entry of C crosses the bus three times a round, counting its share of A, for as many
// relaxations as the tile is deep. That depth is set by the device's memory, not by the matrix.
// While one strip is relaxed, a TransferQueue brings back the last and sends the next.
#include "paths/tiles/streamed.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/transfer_queue.hpp"

namespace runnel::detail::apsp {
namespace {

/// A multiple of every variant's close_size.
constexpr std::int64_t cut_step = 64;

/// Some consecutive vertices.
struct Span {
  std::int64_t first = 0;
  std::int64_t count = 0;

  bool operator==(const Span&) const = default;
};

/// Only the first may be short.
std::vector<Span> cut_up(Span whole, std::int64_t longest) {
  std::vector<Span> spans;
  for (std::int64_t left = whole.count; left > 0; left -= spans.back().count) {
    spans.push_back({whole.first + whole.count - left, (left - 1) % longest + 1});
  }
  return spans;
}

View corner_of(Buffer& buffer, Span rows, Span columns) {
  return buffer.view().part(0, 0, rows.count, columns.count);
}

/// Rows of one column of tiles.
struct Strip {
  Span rows;
  Span columns;
  bool mirrored = false;  ///< Whether its result also goes across the diagonal.
};

/// The device's room for one strip.
struct StripBuffers {
  StripBuffers(Device& device, StreamedCut cut, int bytes, Symmetry symmetry)
      : a(device.allocate({cut.strip, cut.tile, bytes})),
        c(device.allocate({cut.strip, cut.tile, bytes})),
        mirror(symmetry == Symmetry::symmetric ? device.allocate({cut.tile, cut.strip, bytes})
                                               : nullptr) {}

  std::unique_ptr<Buffer> a;
  std::unique_ptr<Buffer> c;
  std::unique_ptr<Buffer> mirror;
};

class StreamedSolve {
 public:
  StreamedSolve(Device& device, TileKernels& kernels, const StoredMatrix& matrix, StreamedCut cut,
                Symmetry symmetry, const Monitor& monitor)
      : device_(device),
        queue_(device.queue()),
        matrix_(matrix),
        cut_(cut),
        symmetry_(symmetry),
        monitor_(monitor),
        tiles_(cut_up({0, matrix.view.rows}, cut.tile)),
        resident_(device.allocate({cut.tile, cut.tile, element_size(matrix.type)})),
        buffers_{StripBuffers(device, cut, element_size(matrix.type), symmetry),
                 StripBuffers(device, cut, element_size(matrix.type), symmetry)},
        schedule_(device, kernels, resident_->shape(), cut.tile),
        transfers_(device) {
    for (const Span pivot : tiles_) {
      total_work_ += work_of({pivot, pivot}, pivot);
      for (const Span columns : tiles_) {
        for (const Strip& strip : strips_of(pivot, columns)) total_work_ += work_of(strip, pivot);
      }
    }
  }

  void run() {
    for (const Span pivot : tiles_) {
      const View tile = make_resident(pivot, pivot);
      schedule_.solve(tile, symmetry_, watch(work_of({pivot, pivot}, pivot)));
      download(queue_, tile, pivot, pivot);
      stream(strips_of(pivot, pivot), pivot, tile);
      for (const Span columns : tiles_) {
        if (columns != pivot)
          stream(strips_of(pivot, columns), pivot, make_resident(pivot, columns));
      }
    }
  }

 private:
  [[nodiscard]] static double work_of(const Strip& strip, Span pivot) {
    return static_cast<double>(strip.rows.count * strip.columns.count) *
           static_cast<double>(pivot.count);
  }

  /// Of a symmetric matrix, a round needs the pivot's column and the upper triangle of the rest.
  [[nodiscard]] std::vector<Strip> strips_of(Span pivot, Span columns) const {
    const bool symmetric = symmetry_ == Symmetry::symmetric;
    std::vector<Strip> strips;
    for (const Span tile : tiles_) {
      if (tile == pivot && (columns == pivot || symmetric)) continue;
      if (symmetric && columns != pivot && tile.first > columns.first) continue;
      for (const Span rows : cut_up(tile, cut_.strip)) {
        strips.push_back({rows, columns, symmetric && tile != columns});
      }
    }
    return strips;
  }

  /// GL sends whole rows of a buffer much faster than parts of them, so the short tile takes some
  /// columns of its neighbour along.
  void upload(Queue& queue, Buffer& to, Span rows, Span columns) const {
    transfer(queue, {&device_, nullptr, to.view().part(0, 0, rows.count, cut_.tile), matrix_.type},
             matrix_.part(rows.first, columns.first, rows.count, cut_.tile), monitor_);
  }

  void download(Queue& queue, View from, Span rows, Span columns) const {
    transfer(queue, matrix_.part(rows.first, columns.first, rows.count, columns.count),
             {&device_, nullptr, from, matrix_.type}, monitor_);
  }

  View make_resident(Span rows, Span columns) {
    upload(queue_, *resident_, rows, columns);
    return corner_of(*resident_, rows, columns);
  }

  /// Step s sends strip s, relaxes strip s - 1 and brings back strip s - 2.
  void stream(const std::vector<Strip>& strips, Span pivot, View resident) {
    const std::int64_t count = std::ssize(strips);
    for (std::int64_t step = 0; step < count + 2; ++step) {
      const auto exchange = [&](Queue& queue) {
        if (step >= 2) fetch(queue, strips[step - 2], buffers_.at(step % 2));
        if (step < count) send(queue, strips[step], pivot, buffers_.at(step % 2));
      };
      transfers_.run_beside(exchange, [&] {
        if (step == 0 || step > count) return;
        relax(strips[step - 1], pivot, buffers_.at((step - 1) % 2), resident);
      });
    }
  }

  void send(Queue& queue, const Strip& strip, Span pivot, const StripBuffers& buffers) {
    upload(queue, *buffers.a, strip.rows, pivot);
    upload(queue, *buffers.c, strip.rows, strip.columns);
  }

  void relax(const Strip& strip, Span pivot, const StripBuffers& buffers, View resident) {
    const auto [rows, columns, mirrored] = strip;
    const View c = corner_of(*buffers.c, rows, columns);
    schedule_.multiply(c, corner_of(*buffers.a, rows, pivot), resident,
                       watch(work_of(strip, pivot)));
    if (mirrored) queue_.copy(corner_of(*buffers.mirror, columns, rows), c, Transpose::yes);
  }

  void fetch(Queue& queue, const Strip& strip, const StripBuffers& buffers) {
    const auto [rows, columns, mirrored] = strip;
    download(queue, corner_of(*buffers.c, rows, columns), rows, columns);
    if (mirrored) download(queue, corner_of(*buffers.mirror, columns, rows), columns, rows);
  }

  /// For the next piece of work, whose progress is reported as part of the whole.
  [[nodiscard]] Monitor watch(double work) {
    const double before = std::exchange(started_work_, started_work_ + work);
    const auto report = [this, before, work](std::string_view /*stage*/, double share) {
      if (!monitor_.on_progress) return;
      monitor_.on_progress("solving", std::min((before + share * work) / total_work_, 1.0));
    };
    return {report, monitor_.stop};
  }

  Device& device_;
  Queue& queue_;
  const StoredMatrix& matrix_;
  StreamedCut cut_;
  Symmetry symmetry_;
  const Monitor& monitor_;
  std::vector<Span> tiles_;
  std::unique_ptr<Buffer> resident_;
  std::array<StripBuffers, 2> buffers_;
  Schedule schedule_;
  TransferQueue transfers_;
  double total_work_ = 0;
  double started_work_ = 0;
};

}  // namespace

StreamedCut StreamedCut::fitted(std::int64_t vertices, double entries, Symmetry symmetry) {
  for (std::int64_t tiles = 2;; ++tiles) {
    const std::int64_t tile = round_up(ceil_div(vertices, tiles), cut_step);
    if (tile <= cut_step) return {};
    // Lower strips spend more of their time packing the resident tile, and higher ones leave the
    // device idle for longer at each end of a column.
    const StreamedCut cut{tile, round_up(tile / 8, cut_step)};
    if (cut.device_entries(symmetry) <= entries) return cut;
  }
}

double StreamedCut::device_entries(Symmetry symmetry) const {
  const std::int64_t strips = symmetry == Symmetry::symmetric ? 6 : 4;
  return static_cast<double>(tile * (tile + strips * strip)) +
         Schedule::panel_entries(tile, tile, tile);
}

double resident_entries(std::int64_t vertices) {
  const auto n = static_cast<double>(vertices);
  return n * n + Schedule::panel_entries(vertices, vertices, vertices);
}

void solve_streamed(Device& device, TileKernels& kernels, const StoredMatrix& matrix,
                    StreamedCut cut, Symmetry symmetry, const Monitor& monitor) {
  StreamedSolve(device, kernels, matrix, cut, symmetry, monitor).run();
}

}  // namespace runnel::detail::apsp
