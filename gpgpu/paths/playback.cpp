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
#include "core/stopwatch.hpp"
#include "paths/bands/cap.hpp"
#include "paths/numbers/types.hpp"
#include "paths/query.hpp"
#include "paths/tiles/resident.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {

/// Every state of a square matrix, in the kernels' type.
class History {
 public:
  static constexpr std::int64_t run_length = 64;

  History(std::int64_t size, ElementType type, Band reading)
      : size_(size),
        type_(type),
        reading_(std::move(reading)),
        runs_across_(ceil_div(size, run_length)),
        versions_(size * runs_across_),
        bytes_(std::ssize(versions_) * sizeof(std::vector<Version>)) {}

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }
  /// Of the entries under the cap, in any frame.
  [[nodiscard]] double highest() const { return highest_; }
  /// How a frame's entries become the graph's own numbers.
  [[nodiscard]] const Band& reading() const { return reading_; }

  /// Adds `matrix` as the next frame, and counts its changes. Before the first, nothing has a path.
  template <typename T>
  void append(const StoredMatrix& matrix, Frame& frame) {
    const auto number = static_cast<std::uint32_t>(stores_.size());
    std::vector<std::byte> store;
    for (std::int64_t row = 0; row < size_; ++row) {
      for (std::int64_t run = 0; run < runs_across_; ++run) {
        std::vector<Version>& versions = versions_[row * runs_across_ + run];
        const T* now = matrix.row<T>(row) + run * run_length;
        const T* before = versions.empty() ? nullptr : entries_of<T>(versions.back());
        const std::int64_t count = std::min(run_length, size_ - run * run_length);
        if (before && std::memcmp(before, now, count * sizeof(T)) == 0) continue;

        for (std::int64_t j = 0; j < count; ++j) {
          const T old = before ? before[j] : cap<T>;
          if (now[j] < cap<T>) highest_ = std::max<double>(highest_, now[j]);
          frame.changed += now[j] != old;
          frame.connected += now[j] != old && old == cap<T>;
        }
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
      const T* entries = entries_of<T>(version_at(frame, row, run)) + skipped;
      std::transform(entries, entries + count, &values[done],
                     [](T entry) { return entry < cap<T> ? entry : infinity; });
      done += count;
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
  [[nodiscard]] const T* entries_of(Version version) const {
    return reinterpret_cast<const T*>(stores_[version.frame].data()) + version.first_entry;
  }

  std::int64_t size_;
  ElementType type_;
  Band reading_;
  std::int64_t runs_across_;
  std::vector<std::vector<Version>> versions_;  ///< Of each run, oldest first.
  std::vector<std::vector<std::byte>> stores_;  ///< Of each frame.
  double highest_ = 0;
  std::int64_t bytes_;
};

namespace {

/// A home that reads the matrix back between the phases of the solve.
class Recorder final : public ResidentMatrix {
 public:
  Recorder(const RecordingOptions& options, Recording& recording)
      : ResidentMatrix({.may_stream = false, .may_use_symmetry = false}),
        asked_(options),
        recording_(recording) {}

  /// A detour that a later round shortens may outgrow a type that holds every final distance. A
  /// frame would then show it as no path.
  [[nodiscard]] bool accepts_result() const override {
    const std::int64_t n = history_->size();
    return recording_.frames.front().reachable == n * (n - 1) ||
           history_->highest() + heaviest_edge_ < cap_of(history_->type());
  }

 private:
  double close(Numbers& numbers, const StoredMatrix& matrix, TileKernels& kernels,
               Symmetry /*symmetry*/) override {
    const Stopwatch watch;
    Schedule schedule(*matrix.device, kernels, matrix.buffer->shape(), matrix.view.rows);
    const auto read_back = [&] { return numbers.passes().moved(matrix, numbers.engine().host()); };
    begin(numbers, matrix, schedule.tiling());
    recording_.frames = {{.reachable = append(read_back(), {}).connected - matrix.view.rows}};
    const auto after_phase = [&](Pivot pivot, Phase phase) {
      if (recording_.pivot_depth == 1 && phase != Phase::rest) return;
      const auto round = static_cast<int>(pivot.first / recording_.pivot_depth) + 1;
      Frame frame = append(read_back(), {.round = round, .phase = phase, .pivot = pivot});
      frame.reachable = recording_.frames.back().reachable + frame.connected;
      recording_.frames.push_back(frame);
      const std::int64_t done = phase == Phase::rest ? pivot.last : pivot.first;
      report_progress(asked_.job.monitor, "recording",
                      static_cast<double>(done) / static_cast<double>(history_->size()));
    };
    schedule.solve_observed(matrix.view, recording_.pivot_depth, after_phase,
                            numbers.job().monitor);
    return watch.seconds();
  }

  void begin(const Numbers& numbers, const StoredMatrix& matrix, Tiling tiling) {
    if (history_) recording_.outgrown_types.push_back(history_->type());
    const std::int64_t size = matrix.view.rows;
    if (size * size * element_size(matrix.type) > asked_.budget_bytes) throw_too_large(size);
    Band reading = numbers.band({});
    reading.is_float64 = matrix.type != ElementType::f32;
    recording_.history = history_ =
        std::make_shared<History>(size, matrix.type, std::move(reading));
    heaviest_edge_ = numbers.heaviest_edge();
    const auto wanted = std::bit_floor(static_cast<unsigned>(std::max(asked_.pivot_depth, 1)));
    recording_.pivot_depth =
        std::clamp(static_cast<int>(wanted), tiling.close_size, tiling.pivot_depth);
    recording_.tiling = tiling;
    recording_.reweighted = numbers.spread() > 0;
  }

  Frame append(const StoredMatrix& matrix, Frame frame) {
    visit_type(matrix.type, [&]<typename T>(T) { history_->append<T>(matrix, frame); });
    recording_.bytes = history_->bytes();
    if (recording_.bytes > asked_.budget_bytes) throw_too_large(history_->size());
    return frame;
  }

  [[noreturn]] void throw_too_large(std::int64_t size) const {
    throw RecordingTooLarge(fmt::format("a recording of {} vertices needs more than {} bytes", size,
                                        asked_.budget_bytes));
  }

  const RecordingOptions& asked_;
  Recording& recording_;
  std::shared_ptr<History> history_;
  double heaviest_edge_ = 0;
};

}  // namespace

Matrix Recording::matrix(std::size_t frame) const {
  Band band = history->reading();
  band.entries = computed_matrix(
      history->size(), history->size(), history->type() != ElementType::f32,
      [history = history, frame](std::int64_t row, std::int64_t first, std::span<double> values) {
        visit_type(history->type(),
                   [&]<typename T>(T) { history->template read<T>(frame, row, first, values); });
      });
  return band.matrix();
}

Recording record_solve(Context& context, const Graph& graph, const RecordingOptions& options) {
  // The recorder reports progress, since it hears of every phase.
  JobOptions job = options.job;
  job.monitor.on_progress = nullptr;
  GraphData open = graph.data();
  open.terminals.clear();
  Recording recording;
  Recorder recorder(options, recording);
  const Graph unsplit(std::make_shared<const GraphData>(std::move(open)));
  recording.run = answer_query(context.engine(), unsplit, {}, job, &recorder).run;
  return recording;
}

}  // namespace runnel::detail::apsp
