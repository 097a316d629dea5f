#pragma once

#include <map>
#include <string_view>

#include "stream/compiled_kernel.hpp"

namespace runnel::detail::stream {

enum class ReductionPass { plain, groups, wide_groups };

/// The user's file with a kernel added, its last, that does one level of a reduction: by groups if
/// that is asked for and the device and the type allow it, and otherwise plainly.
[[nodiscard]] KernelFile with_reduction_pass(const KernelFile& file, const EntryPoint& function,
                                             const StreamLimits& limits, ReductionPass kind);

/// A reduce function on one runtime, which must outlive it.
class CompiledReduction {
 public:
  CompiledReduction(Runtime& runtime, const KernelFile& file, std::string_view name);

  /// Throws InputError unless the stream suits the function, and `extents` divide its own.
  void check(const AnyStream& stream, const Extents& extents) const;
  /// Each element of a box of these `extents` takes its own block of the stream, in row-major
  /// order. They go to `result`, which is packed and has that many.
  void run(const AnyStream& stream, const Extents& extents, const AnyStream& result);

  [[nodiscard]] const std::string& name() const { return function_.name; }

 private:
  /// A packed stream as three axes, of which the middle one is reduced.
  struct Runs {
    std::int64_t outer = 1;
    std::int64_t length = 1;
    std::int64_t inner = 1;
  };

  CompiledKernel& kernel_for(ReductionPass pass);
  [[nodiscard]] AnyStream reduce(AnyStream terms, Runs runs, const AnyStream* result);
  [[nodiscard]] AnyStream scratch(const AnyStream& like, std::int64_t count);

  Runtime& runtime_;
  KernelFile file_;
  EntryPoint function_;
  int fan_in_;
  bool gains_by_groups_;
  std::map<ReductionPass, CompiledKernel> kernels_;
  std::map<std::int64_t, AnyStream> scratch_;  ///< By size.
};

}  // namespace runnel::detail::stream
