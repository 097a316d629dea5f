#pragma once

#include <string_view>

#include "stream/compiled_kernel.hpp"

namespace runnel::detail::stream {

/// A reduce function on one runtime, which must outlive it.
class CompiledReduction {
 public:
  CompiledReduction(Runtime& runtime, const KernelFile& file, std::string_view name);

  /// To a stream of one element.
  [[nodiscard]] AnyStream whole(const AnyStream& stream);
  [[nodiscard]] AnyStream along(const AnyStream& stream, int axis);

 private:
  [[nodiscard]] AnyStream shorten(const AnyStream& stream, std::size_t axis);

  Runtime& runtime_;
  EntryPoint function_;
  int fan_in_;
  CompiledKernel pass_;
};

}  // namespace runnel::detail::stream
