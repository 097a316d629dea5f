// Products of 4 × 4 matrices in pairs. The twins of shaders/mat4/compute/per_thread.glsl and
// mat4_tuned.glsl.
//
// A product moves 192 bytes for 112 operations, so memory is the limit, and the two kernels differ
// only in how their threads meet it.
#include "core/pitched_buffer.hpp"
#include "cuda/core/check.hpp"
#include "cuda/core/device.hpp"
#include "cuda/mat4/kernels.hpp"
#include "cuda/mat4/row.cuh"

namespace runnel::detail::cuda {
namespace {

using mat4::Ownership;

/// A thread owns a matrix. Neighbouring threads are 64 bytes apart, so each access of a warp is
/// spread over 16 cache lines and uses a quarter of each.
template <Mat4Form Form>
__global__ void multiply_per_thread(ProductRows operands) {
  const auto [a_rows, b_rows, c_rows, a_mask, b_mask, row_count] = operands;
  const std::int64_t first_row = 4 * (std::int64_t{blockIdx.x} * mat4::block_threads + threadIdx.x);
  if (first_row >= row_count) return;

  float4 a[4];
  float4 b[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    a[i] = a_rows[(first_row & a_mask) + i];
    b[i] = b_rows[(first_row & b_mask) + i];
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    c_rows[first_row + i] = product_row<Form>(a[i], b[0], b[1], b[2], b[3]);
  }
}

/// A thread owns a row: it loads that row of A and of B, and stores that row of C. Each access of a
/// warp is then 512 bytes in a run, just as in adding two arrays. The other three rows of B come
/// from its neighbours, through shared memory.
template <Mat4Form Form>
__global__ void multiply_tuned(ProductRows operands) {
  __shared__ float4 staged_b[mat4::block_threads];
  const auto [a_rows, b_rows, c_rows, a_mask, b_mask, row_count] = operands;
  const unsigned thread = threadIdx.x;
  const std::int64_t row = std::int64_t{blockIdx.x} * mat4::block_threads + thread;

  float4 a{};
  if (row < row_count) {
    a = a_rows[row & a_mask];
    staged_b[thread] = b_rows[row & b_mask];
  }
  __syncwarp();  // All four rows of a matrix of B are staged before any is read. One warp has them.
  if (row < row_count) {
    const float4* b = &staged_b[thread & ~3U];
    c_rows[row] = product_row<Form>(a, b[0], b[1], b[2], b[3]);
  }
}

template <Mat4Form Form>
auto kernel_for(Ownership ownership) {
  return ownership == Ownership::row_a_thread ? multiply_tuned<Form> : multiply_per_thread<Form>;
}

class Mat4Kernels final : public mat4::BufferKernels {
 public:
  Mat4Kernels(Device& device, Ownership ownership)
      : BufferKernels(device), stream_(launch_target(device).stream), ownership_(ownership) {}

  void multiply(const mat4::Launch& launch) override {
    const auto kernel = launch.form == Mat4Form::plain
                            ? kernel_for<Mat4Form::plain>(ownership_)
                            : kernel_for<Mat4Form::pretransposed>(ownership_);
    const auto blocks = static_cast<unsigned>(mat4::blocks_for(launch.count, ownership_));
    const ProductRows operands{.a_rows = row_of<float4>(launch.a.floats),
                               .b_rows = row_of<float4>(launch.b.floats),
                               .c_rows = row_of<float4>(launch.c),
                               .a_mask = launch.a.row_mask(),
                               .b_mask = launch.b.row_mask(),
                               .row_count = 4 * launch.count};
    kernel<<<blocks, mat4::block_threads, 0, stream_>>>(operands);
    check_launch();
  }

 private:
  cudaStream_t stream_;
  Ownership ownership_;
};

}  // namespace

std::unique_ptr<Kernels> build_mat4(Device& device, Ownership ownership) {
  return std::make_unique<Mat4Kernels>(device, ownership);
}

}  // namespace runnel::detail::cuda
