// Products of 4 × 4 matrices in pairs. The twins of shaders/mat4/compute/per_thread.glsl and
// tuned.glsl.
//
// A product moves 192 bytes for 112 operations, so memory is the limit, and the two kernels differ
// only in how their threads meet it.
#include "core/pitched_buffer.hpp"
#include "cuda/backend.hpp"
#include "cuda/core/api.hpp"
#include "cuda/core/device.hpp"

namespace runnel::detail::cuda {
namespace {

using mat4::Ownership;

/// Matrices as a run of rows, four to each.
struct MatrixRows {
  explicit MatrixRows(const mat4::Factor& factor)
      : data(row_of<float4>(factor.floats)),
        mask(factor.row_mask()),
        step(factor.floats.columns == 4 ? pitch_of(factor.floats) / 16 : 1) {}

  __device__ float4& operator[](std::int64_t row) const { return data[(row & mask) * step]; }

  float4* data;
  std::int64_t mask;
  std::int64_t step;
};

__device__ inline float dot(float4 left, float4 right) {
  return left.x * right.x + left.y * right.y + left.z * right.z + left.w * right.w;
}

/// One row of a product, from that row of A and the four rows of B.
template <Mat4Form Form>
__device__ float4 product_row(float4 a, float4 b0, float4 b1, float4 b2, float4 b3) {
  if constexpr (Form == Mat4Form::pretransposed) {
    return {dot(a, b0), dot(a, b1), dot(a, b2), dot(a, b3)};
  } else {
    return {dot(a, {b0.x, b1.x, b2.x, b3.x}), dot(a, {b0.y, b1.y, b2.y, b3.y}),
            dot(a, {b0.z, b1.z, b2.z, b3.z}), dot(a, {b0.w, b1.w, b2.w, b3.w})};
  }
}

/// A thread owns a matrix. Neighbouring threads are 64 bytes apart, so each access of a warp is
/// spread over 16 cache lines and uses a quarter of each.
template <Mat4Form Form>
__global__ void multiply_per_thread(MatrixRows a_rows, MatrixRows b_rows, MatrixRows c_rows,
                                    std::int64_t row_count) {
  const std::int64_t first_row = 4 * (std::int64_t{blockIdx.x} * mat4::block_threads + threadIdx.x);
  if (first_row >= row_count) return;

  float4 a[4];
  float4 b[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    a[i] = a_rows[first_row + i];
    b[i] = b_rows[first_row + i];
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
__global__ void multiply_tuned(MatrixRows a_rows, MatrixRows b_rows, MatrixRows c_rows,
                               std::int64_t row_count) {
  __shared__ float4 staged_b[mat4::block_threads];
  const unsigned thread = threadIdx.x;
  const std::int64_t row = std::int64_t{blockIdx.x} * mat4::block_threads + thread;

  float4 a{};
  if (row < row_count) {
    a = a_rows[row];
    staged_b[thread] = b_rows[row];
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
    kernel<<<blocks, mat4::block_threads, 0, stream_>>>(MatrixRows(launch.a), MatrixRows(launch.b),
                                                        MatrixRows(mat4::Factor{launch.c}),
                                                        4 * launch.count);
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
