// assets/kernels/sum.kernel by hand, in whatever order is fastest. A block of 256 threads takes
// 2,048 float4s, and adds its total to the result atomically.
// Launch ceil(x_count / 2048) groups of 256 threads.
__global__ void add_up(const float4* __restrict__ x, float* sum, int x_count) {
  __shared__ float of_warps[8];
  float total = 0;
  for (int i = 0; i < 8; ++i) {
    const int place = (blockIdx.x * 8 + i) * 256 + threadIdx.x;
    const float4 four = place < x_count ? x[place] : float4{};
    total += (four.x + four.y) + (four.z + four.w);
  }
  for (int apart = 16; apart > 0; apart /= 2) total += __shfl_down_sync(~0U, total, apart);
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = total;
  __syncthreads();  // Every warp's total is there.
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < 8; ++warp) total += of_warps[warp];
  atomicAdd(sum, total);
}
