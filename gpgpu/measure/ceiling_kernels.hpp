// What measuring ceilings asks of a back end.
#pragma once

#include <cstdint>
#include <memory>

#include "core/registry.hpp"

namespace runnel::detail::measure {

/// Each call queues one run that keeps the whole device busy, and returns the work in it.
class CeilingKernels : public Kernels {
 public:
  /// Of each array that add_arrays() uses: the three together are several times any cache.
  static constexpr std::int64_t array_bytes = 128 << 20;

  /// c = a + b. Returns the bytes read and written.
  virtual double add_arrays() = 0;
  /// Independent chains of float32 multiply-adds in registers, `steps` long.
  virtual double multiply_add(int steps) = 0;
  /// The inner loop of a min-plus product, `steps` times, on operands that never come from memory
  /// beyond the nearest cache. Returns 0 for types that it cannot measure.
  virtual double add_min(ElementType type, int steps) = 0;
};

/// For the back end that the context names. Defined in gpgpu/backends.cpp.
[[nodiscard]] std::unique_ptr<CeilingKernels> build_ceiling_kernels(Context& context);

/// For a back end that has streams, written once as stream kernels.
[[nodiscard]] std::unique_ptr<CeilingKernels> build_stream_ceilings(Context& context);

}  // namespace runnel::detail::measure
