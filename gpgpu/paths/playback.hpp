// A solve recorded phase by phase: the real schedule and kernels, read back from the device.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/element_type.hpp"
#include "paths/tiles/schedule.hpp"
#include "runnel/error.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::apsp {

struct RecordingOptions {
  JobOptions job;
  /// The nearest that the kernels take is used. Zero asks for the shallowest.
  int pivot_depth = 0;
  std::int64_t budget_bytes = std::int64_t{512} << 20;
};

/// The changes of a solve did not fit RecordingOptions::budget_bytes.
class RecordingTooLarge : public MemoryError {
 public:
  using MemoryError::MemoryError;
};

/// What led to one state of the matrix.
struct Frame {
  int round = 0;  ///< From 1. Round 0 is the weights, before any phase.
  Phase phase = Phase::rest;
  Pivot pivot;
  std::int64_t changed = 0;    ///< Entries that this phase lowered.
  std::int64_t connected = 0;  ///< Those of them that had no path before.
  std::int64_t reachable = 0;  ///< Pairs of distinct vertices with a path by now.
};

class History;

/// Immutable once made. Copies share their storage, and any thread may read.
struct Recording {
  /// The weights, then a frame a phase. Where a pivot is one vertex, the first two phases have
  /// nothing to do and no frame.
  std::vector<Frame> frames;
  int pivot_depth = 0;
  Tiling tiling;  ///< Pivots could have been from close_size to pivot_depth deep.
  RunRecord run;  ///< Its times include the recording.
  std::vector<ElementType>
      outgrown_types;       ///< Those of earlier attempts, whose frames were dropped.
  bool reweighted = false;  ///< Whether the kernels saw other numbers than the frames show.
  std::int64_t bytes = 0;
  std::shared_ptr<const History> history;

  /// The matrix of a frame, in the graph's own numbers. Nothing is copied.
  [[nodiscard]] Matrix matrix(std::size_t frame) const;
};

/// Solves the whole matrix, even a symmetric one, and does not heed terminals. Throws
/// RecordingTooLarge, and whatever
/// shortest_paths() does.
[[nodiscard]] Recording record_solve(Context& context, const Graph& graph,
                                     const RecordingOptions& options = {});

}  // namespace runnel::detail::apsp
