// assets/kernels/histogram.kernel by hand, for blocks of 256 threads and 256 bins.
__global__ void histogram(const int* __restrict__ values, int* bins, int values_count) {
  __shared__ int counts[256];
  counts[threadIdx.x] = 0;
  __syncthreads();  // All counts are zero.
  for (int i = blockIdx.x * 256 + threadIdx.x; i < values_count; i += gridDim.x * 256) {
    const int value = values[i];
    if (value >= 0 && value < 256) atomicAdd(&counts[value], 1);
  }
  __syncthreads();  // The block has counted all its values.
  if (counts[threadIdx.x] > 0) atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}
