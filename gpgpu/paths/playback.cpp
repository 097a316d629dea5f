// Rows are cut into short runs, and a frame stores only the runs that it changed. Each run lists
// its versions, so any frame can be read at once, with no replay from a key frame.
#include "paths/playback.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "core/matrix_source.hpp"
#include "core/progress.hpp"
#include "graph/graph_data.hpp"
#include "paths/numbers/lane_choice.hpp"
#include "paths/numbers/lane_rows.hpp"
#include "paths/numbers/scaling.hpp"
#include "paths/shortest_paths.hpp"

namespace runnel::detail::apsp {

/// Every state of a square matrix, in the kernels' lanes.
class History {
 public:
  static constexpr std::int64_t run_length = 64;

  History(std::int64_t size, ElementType lane, Shift shift)
      : size_(size),
        type_(lane),
        shift_(std::move(shift)),
        runs_across_(ceil_div(size, run_length)),
        versions_(size * runs_across_),
        bytes_(std::ssize(versions_) * sizeof(std::vector<Version>)) {}

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }
  /// Over all frames.
  [[nodiscard]] const LaneRange& range() const { return range_; }

  /// Adds `matrix` as the next frame, and counts its changes. Before the first, nothing has a path.
  template <typename T>
  void append(const LaneMatrix& matrix, Frame& frame) {
    const auto number = static_cast<std::uint32_t>(stores_.size());
    std::vector<std::byte> store;
    for (std::int64_t row = 0; row < size_; ++row) {
      for (std::int64_t run = 0; run < runs_across_; ++run) {
        std::vector<Version>& versions = versions_[row * runs_across_ + run];
        const T* now = matrix.row<T>(row) + run * run_length;
        const T* before = versions.empty() ? nullptr : lanes_of<T>(versions.back());
        const std::int64_t count = std::min(run_length, size_ - run * run_length);
        if (before && std::memcmp(before, now, count * sizeof(T)) == 0) continue;

        for (std::int64_t j = 0; j < count; ++j) {
          const T old = before ? before[j] : cap<T>;
          frame.changed += now[j] != old;
          frame.connected += now[j] != old && old == cap<T>;
        }
        range_.merge(range_of(now, count));
        const std::size_t room = versions.capacity();
        versions.push_back({number, static_cast<std::uint32_t>(store.size() / sizeof(T))});
        bytes_ += (versions.capacity() - room) * sizeof(Version);
        const auto bytes = std::as_bytes(std::span(now, count));
        store.insert(store.end(), bytes.begin(), bytes.end());
      }
    }
    store.shrink_to_fit();
    bytes_ += std::ssize(store);
    stores_.push_back(std::move(store));
  }

  template <typename T>
  void read(std::size_t frame, std::int64_t row, std::int64_t first_column,
            std::span<double> values) const {
    for (std::int64_t done = 0; done < std::ssize(values);) {
      const std::int64_t run = (first_column + done) / run_length;
      const std::int64_t skipped = (first_column + done) % run_length;
      const std::int64_t count = std::min(run_length - skipped, std::ssize(values) - done);
      from_lanes(lanes_of<T>(version_at(frame, row, run)) + skipped, &values[done], count);
      done += count;
    }
    if (shift_.rows.empty()) return;
    for (std::size_t j = 0; j < values.size(); ++j) {
      const double value = values[j] + (shift_.rows[row] + shift_.columns[first_column + j]);
      values[j] = type_ == ElementType::f32 ? static_cast<float>(value) : value;
    }
  }

 private:
  struct Version {
    std::uint32_t frame = 0;
    std::uint32_t first_entry = 0;  ///< In that frame's store.
  };

  [[nodiscard]] Version version_at(std::size_t frame, std::int64_t row, std::int64_t run) const {
    const std::vector<Version>& versions = versions_[row * runs_across_ + run];
    return *std::prev(std::ranges::upper_bound(versions, frame, {}, &Version::frame));
  }

  template <typename T>
  [[nodiscard]] const T* lanes_of(Version version) const {
    return reinterpret_cast<const T*>(stores_[version.frame].data()) + version.first_entry;
  }

  std::int64_t size_;
  ElementType type_;
  Shift shift_;
  std::int64_t runs_across_;
  std::vector<std::vector<Version>> versions_;  ///< Of each run, oldest first.
  std::vector<std::vector<std::byte>> stores_;  ///< Of each frame.
  LaneRange range_;
  std::int64_t bytes_;
};

namespace {

class FrameSource final : public MatrixSource {
 public:
  FrameSource(std::shared_ptr<const History> history, std::size_t frame)
      : MatrixSource(history->size(), history->size(), history->type() != ElementType::f32),
        history_(std::move(history)),
        frame_(frame) {}

  void read(std::int64_t row, std::int64_t first_column, std::span<double> values) const override {
    visit_type(history_->type(),
               [&]<typename T>(T) { history_->read<T>(frame_, row, first_column, values); });
  }

 private:
  std::shared_ptr<const History> history_;
  std::size_t frame_;
};

class Recorder final : public SolveObserver {
 public:
  Recorder(const RecordingOptions& options, Recording& recording)
      : options_(options), recording_(recording) {}

  int begin(const LaneMatrix& weights, const ReducedGraph& reduced, Tiling tiling) override {
    if (history_) recording_.outgrown_types.push_back(history_->type());
    const std::int64_t size = weights.shape().rows;
    if (size * size * weights.shape().element_bytes > options_.budget_bytes) throw_too_large(size);
    recording_.history = history_ =
        std::make_shared<History>(size, weights.type(), reduced.shift());
    heaviest_edge_ = reduced.heaviest_edge();

    const auto wanted = std::bit_floor(static_cast<unsigned>(std::max(options_.pivot_depth, 1)));
    recording_.pivot_depth =
        std::clamp(static_cast<int>(wanted), tiling.close_size, tiling.pivot_depth);
    recording_.tiling = tiling;
    recording_.reweighted = reduced.spread() > 0;
    recording_.frames = {{.reachable = append(weights, {}).connected - size}};
    return recording_.pivot_depth;
  }

  [[nodiscard]] bool wants(Phase phase) const override {
    return recording_.pivot_depth > 1 || phase == Phase::rest;
  }

  void after_phase(const LaneMatrix& matrix, Pivot pivot, Phase phase) override {
    const auto round = static_cast<int>(pivot.first / recording_.pivot_depth) + 1;
    Frame frame = append(matrix, {.round = round, .phase = phase, .pivot = pivot});
    frame.reachable = recording_.frames.back().reachable + frame.connected;
    recording_.frames.push_back(frame);
    const std::int64_t done = phase == Phase::rest ? pivot.last : pivot.first;
    report_progress(options_.job.monitor, "recording",
                    static_cast<double>(done) / static_cast<double>(history_->size()));
  }

  /// A detour that a later round shortens may outgrow lanes that hold every final distance. A
  /// frame would then show it as no path.
  [[nodiscard]] bool saw_true_numbers() const override {
    return caps_are_unreachable(history_->range(), heaviest_edge_, history_->type());
  }

 private:
  Frame append(const LaneMatrix& matrix, Frame frame) {
    visit_type(matrix.type(), [&]<typename T>(T) { history_->append<T>(matrix, frame); });
    recording_.bytes = history_->bytes();
    if (recording_.bytes > options_.budget_bytes) throw_too_large(history_->size());
    return frame;
  }

  [[noreturn]] void throw_too_large(std::int64_t size) const {
    throw RecordingTooLarge(fmt::format("a recording of {} vertices needs more than {} bytes", size,
                                        options_.budget_bytes));
  }

  const RecordingOptions& options_;
  Recording& recording_;
  std::shared_ptr<History> history_;
  double heaviest_edge_ = 0;
};

}  // namespace

Matrix Recording::matrix(std::size_t frame) const {
  return from_units(Matrix(std::make_shared<FrameSource>(history, frame)), scale);
}

Recording record_solve(Context& context, const Graph& graph, const RecordingOptions& options) {
  // The recorder reports progress, since it hears of every phase.
  JobOptions job = options.job;
  job.monitor.on_progress = nullptr;
  return in_whole_units(graph.data().weights, job.precision, [&](const Scale& scale) {
    Recording recording{.scale = scale};
    Recorder recorder(options, recording);
    recording.run = solve(context.engine(), to_units(graph, scale), job, &recorder).run;
    recording.run.decimal_places = scale.places();
    return recording;
  });
}

}  // namespace runnel::detail::apsp
