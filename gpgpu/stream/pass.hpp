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

/// All that the text of a pass depends on for one parameter. The rest is data, so one program
/// serves streams of any size.
struct ParameterPlan {
  Feed feed = Feed::value;
  bool divides = false;  ///< Whether any axis is repeated. Dividing is slow, so most passes do not.
  int first_plane = 0;   ///< The planes that this pass reads or writes.
  int planes = 0;
  int panels = 1;  ///< More only for a gather array.

  auto operator<=>(const ParameterPlan&) const = default;
};

struct PassPlan {
  int rank = 1;
  std::vector<ParameterPlan> parameters;

  auto operator<=>(const PassPlan&) const = default;
};

/// Bindings go by parameter, then panel, then plane. A value's or an iterator's quads are its
/// words.
[[nodiscard]] PassSource write_pass(const KernelFile& file, const EntryPoint& kernel,
                                    const PassPlan& plan, const StreamLimits& limits);

/// How many panels a gather array spans.
[[nodiscard]] int panels_spanned(const Operand& gather);

/// Calls `run` for boxes that together cover the domain, which is not empty. In each, every input
/// and output lies in one panel, and there are at most `most_elements`.
void for_each_launch(const EntryPoint& kernel, const PassPlan& plan,
                     std::span<const Operand> operands, const Extents& domain,
                     std::int64_t most_elements, const std::function<void(const Launch&)>& run);

}  // namespace runnel::detail::stream
