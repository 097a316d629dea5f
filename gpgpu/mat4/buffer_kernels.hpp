// What cuda and gl-compute share: matrices lie end to end in buffers, and a kernel indexes them by
// row, one 16-byte vector each.
#pragma once

#include <cstdint>
#include <memory>

#include "core/device.hpp"
#include "mat4/product_kernels.hpp"

namespace runnel::detail::mat4 {

/// Who computes what.
enum class Ownership { matrix_a_thread, row_a_thread };

inline constexpr int block_threads = 256;

[[nodiscard]] constexpr std::int64_t blocks_for(std::int64_t matrices, Ownership ownership) {
  return ceil_div(ownership == Ownership::row_a_thread ? 4 * matrices : matrices, block_threads);
}

struct Factor {
  View floats;
  bool single = false;

  /// A kernel ands this with the index of each row that it reads. So a single matrix repeats, with
  /// neither a branch nor a second kernel.
  [[nodiscard]] int row_mask() const { return single ? 3 : -1; }
};

/// The views are of whole buffers of floats, all of one shape but for a single factor's. Their rows
/// hold whole matrices and need no padding. The last row may run past `count` matrices.
struct Launch {
  Factor a;
  Factor b;
  View c;
  std::int64_t count = 0;
  Mat4Form form = Mat4Form::plain;
};

class BufferKernels : public ProductKernels {
 public:
  explicit BufferKernels(Device& device) : device_(device) {}

  [[nodiscard]] std::unique_ptr<Batch> upload(const Products& products) final;
  virtual void multiply(const Launch& launch) = 0;

 private:
  Device& device_;
};

}  // namespace runnel::detail::mat4
