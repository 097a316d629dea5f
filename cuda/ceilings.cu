// Kernels that each do one thing as fast as the GPU can. The twins of
// shaders/measure/ceilings.glsl.
#include "cuda/backend.hpp"

#include "cuda/core/device.hpp"
#include "cuda/paths/relax_tuned.cuh"

namespace runnel::detail::cuda {
namespace {

constexpr int block_threads = 256;
constexpr int chains = 16;
constexpr int chain_step = 16;

__device__ std::int64_t thread_index() {
  return std::int64_t{blockIdx.x} * block_threads + threadIdx.x;
}

__global__ void scramble(float* values) {
  values[thread_index()] = static_cast<float>(static_cast<unsigned>(thread_index()) * 2654435761U);
}

__global__ void add_quads(const float4* a, const float4* b, float4* c) {
  const float4 x = a[thread_index()];
  const float4 y = b[thread_index()];
  c[thread_index()] = {x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w};
}

__global__ void multiply_add_chains(int steps, float factor, float* result) {
  const auto term = static_cast<float>(threadIdx.x);
  float x[chains];
#pragma unroll
  for (int i = 0; i < chains; ++i) x[i] = static_cast<float>(i);
  for (int done = 0; done < steps; ++done) {
#pragma unroll
    for (int i = 0; i < chains * chain_step; ++i) x[i % chains] = x[i % chains] * factor + term;
  }
  float sum = 0;
#pragma unroll
  for (const float value : x) sum += value;
  if (sum < 0) *result = sum;  // Never, but the compiler must allow for it.
}

/// The tuned product's own inner loop, with no barrier and no traffic to global memory.
template <typename Policy>
__global__ void __launch_bounds__(Policy::threads, Policy::resident_blocks)
    relax_in_place(int steps, MatrixRef<typename Policy::Entry> c) {
  using Entry = typename Policy::Entry;
  __shared__ Stage<Policy> stages[2];
  auto* entries = reinterpret_cast<Entry*>(stages);
  for (unsigned i = threadIdx.x; i < 2 * sizeof(Stage<Policy>) / sizeof(Entry);
       i += Policy::threads) {
    entries[i] = static_cast<Entry>(i * 2654435761U >> 20);
  }
  __syncthreads();  // Both stages are whole.

  const Tile tile{0, 0, c.rows, c.columns};
  Results<Policy> results;
  results.load(c, tile);
  for (int done = 0; done < steps; ++done) results.relax(stages[done % 2]);
  results.store(c, tile);
}

class CudaCeilings final : public measure::CeilingKernels {
 public:
  explicit CudaCeilings(Device& device)
      : device_(device), target_(launch_target(device)), result_(device.allocate({1, 1, 8})) {}

  double add_arrays() override {
    constexpr auto blocks = static_cast<unsigned>(array_bytes / 16 / block_threads);
    if (!arrays_) {
      arrays_ = device_.allocate({3, array_bytes / 4, 4});
      scramble<<<3 * 4 * blocks, block_threads, 0, target_.stream>>>(
          row_of<float>(arrays_->view()));
      check_launch();
    }
    const View arrays = arrays_->view();
    add_quads<<<blocks, block_threads, 0, target_.stream>>>(
        row_of<float4>(arrays, 0), row_of<float4>(arrays, 1), row_of<float4>(arrays, 2));
    check_launch();
    return 3.0 * array_bytes;
  }

  double multiply_add(int steps) override {
    const auto blocks = static_cast<unsigned>(4 * target_.resident_blocks);
    multiply_add_chains<<<blocks, block_threads, 0, target_.stream>>>(
        steps, 0.5F, row_of<float>(result_->view()));
    check_launch();
    return 1.0 * blocks * block_threads * chains * chain_step * steps;
  }

  double add_min(ElementType type, int steps) override {
    switch (type) {
      case ElementType::u16: return relax<RelaxPolicy<PairOfUint16, 2>>(steps);
      case ElementType::i32: return relax<RelaxPolicy<Int32, 2>>(steps);
      case ElementType::f32: return relax<RelaxPolicy<NonNegativeFloat, 2>>(steps);
      default: break;
    }
    return relax<RelaxPolicy<Floating<double>, 1>>(steps);
  }

 private:
  /// The matrix is empty, so nothing is stored; but the compiler must allow for it.
  template <typename Policy>
  double relax(int steps) {
    const auto blocks = static_cast<unsigned>(target_.resident_blocks);
    relax_in_place<Policy><<<blocks, Policy::threads, 0, target_.stream>>>(
        steps, ref_of<typename Policy::Entry>(result_->view().part(0, 0, 0, 0)));
    check_launch();
    return 1.0 * blocks * Policy::tile_rows * Policy::tile_columns * Policy::stage_depth * steps;
  }

  Device& device_;
  LaunchTarget target_;
  std::unique_ptr<Buffer> result_;
  std::unique_ptr<Buffer> arrays_;
};

}  // namespace

std::unique_ptr<measure::CeilingKernels> build_ceilings(Device& device) {
  return std::make_unique<CudaCeilings>(device);
}

}  // namespace runnel::detail::cuda
