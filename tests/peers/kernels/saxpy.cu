// assets/kernels/saxpy.kernel by hand: a thread moves 16 bytes of each array at once.
// Launch ceil(x_count / 256) groups of 256 threads.
__global__ void saxpy(float a, const float4* __restrict__ x, const float4* __restrict__ y,
                      float4* __restrict__ result, int x_count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= x_count) return;
  const float4 p = x[i];
  const float4 q = y[i];
  result[i] = make_float4(a * p.x + q.x, a * p.y + q.y, a * p.z + q.z, a * p.w + q.w);
}
