// A pass wraps a user's kernel in the code that feeds it and stores its results, and is cut into
// launches that each fit the device.
#pragma once

#include <compare>
#include <functional>
#include <span>
#include <vector>

#include "stream/language/kernel_file.hpp"
#include "stream/operand.hpp"
#include "stream/stream_kernels.hpp"

namespace runnel::detail::stream {

enum class Feed { value, iterator, stream };

/// How a stream's addresses follow from a position.
enum class Addressing {
  packed,    ///< They are its place in row-major order.
  mapped,    ///< By each AxisMap, whose divisors are all 1.
  repeated,  ///< The same with the divisors. Dividing is slow, so most passes do not.
};

/// All that the text of a pass depends on for one parameter. The rest are constants of its
/// launches, so one program serves streams of any size.
struct ParameterPlan {
  Feed feed = Feed::stream;
  Addressing addressing = Addressing::packed;
  int first_plane = 0;  ///< The planes that this pass reads or writes.
  int planes = 1;
  int panels = 1;  ///< That are bound at once.

  auto operator<=>(const ParameterPlan&) const = default;
};

inline constexpr int block_threads = 256;

/// Which elements each thread takes.
struct ThreadPlan {
  /// The threads of a block on each axis. If empty, a block takes a run of elements in row-major
  /// order, and each thread divides to find where it is.
  std::vector<int> tile;
  /// A thread's elements lie a block apart in a run or a row, and one above the other in a plane.
  int elements = 1;

  [[nodiscard]] int threads() const;
  /// The elements of a block along an axis of its tile.
  [[nodiscard]] std::int64_t span(std::size_t axis) const;
  auto operator<=>(const ThreadPlan&) const = default;
};

struct PassPlan {
  int rank = 1;
  ThreadPlan threads;
  bool is_cut = false;  ///< Whether a launch may cover only a part of the domain.
  bool clears_shared = true;
  std::vector<ParameterPlan> parameters;

  auto operator<=>(const PassPlan&) const = default;
};

/// With no domain, for one that is large on every axis.
[[nodiscard]] ThreadPlan plan_threads(const EntryPoint& kernel, int rank, const Extents& domain,
                                      const StreamLimits& limits);

/// Shares the outputs' planes among as few passes as the device allows. Throws UnsupportedError.
[[nodiscard]] std::vector<PassPlan> plan_passes(const EntryPoint& kernel,
                                                std::span<const Operand> operands,
                                                const Extents& domain, const StreamLimits& limits);

/// Whether a pass binds all the panels of a parameter, so that no box need be cut for it.
[[nodiscard]] bool binds_whole(const EntryPoint& kernel, const KernelParameter& parameter);

struct Box {
  Position first{};
  Position last{};

  [[nodiscard]] std::int64_t extent(std::size_t axis) const {
    return last.at(axis) - first.at(axis) + 1;
  }
  [[nodiscard]] std::int64_t elements() const {
    return extent(0) * extent(1) * extent(2) * extent(3);
  }
};

/// Boxes that together cover the domain, which is not empty. In each, every input and output lies
/// in the panels that are bound, and there are about `most_elements` at most.
[[nodiscard]] std::vector<Box> cut_into_boxes(const EntryPoint& kernel, const PassPlan& plan,
                                              std::span<const Operand> operands,
                                              const Extents& domain, const StreamLimits& limits,
                                              std::int64_t most_elements);

/// One launch of a pass, from which its arguments are worked out.
struct Site {
  std::span<const Operand> operands;
  const Extents& domain;
  Box box;
  std::int64_t step = 0;
};

struct WrittenPass {
  ProgramSource source;
  std::vector<std::function<LaunchArgument(const Site&)>> arguments;
};

[[nodiscard]] WrittenPass write_pass(const KernelFile& file, const EntryPoint& kernel,
                                     const PassPlan& plan, const StreamLimits& limits,
                                     Audience audience = Audience::compiler);

[[nodiscard]] Launch make_launch(const EntryPoint& kernel, const PassPlan& plan,
                                 const WrittenPass& pass, const Site& site);

/// What the size of an axis is called, as in image_rows: "count" for the only one.
[[nodiscard]] std::string_view size_name(std::size_t rank, std::size_t axis);

}  // namespace runnel::detail::stream
