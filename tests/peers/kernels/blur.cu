// assets/kernels/blur.kernel by hand: a thread smooths six rows, and makes four pixels of them.
// Launch ceil(image_columns / 128) by ceil(image_rows / 8) groups of 128 by 2 threads.
__device__ float smoothed(float before, float middle, float after) {
  return 0.25F * before + 0.5F * middle + 0.25F * after;
}

__global__ void blur(const float* __restrict__ image, float* __restrict__ result, int image_rows,
                     int image_columns) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int top = 4 * (blockIdx.y * blockDim.y + threadIdx.y);
  if (x >= image_columns) return;
  float rows[6];
  for (int i = 0; i < 6; ++i) {
    const float* row = image + min(max(top + i - 1, 0), image_rows - 1) * image_columns;
    rows[i] = smoothed(row[max(x - 1, 0)], row[x], row[min(x + 1, image_columns - 1)]);
  }
  for (int i = 0; i < 4; ++i) {
    if (top + i < image_rows)
      result[(top + i) * image_columns + x] = smoothed(rows[i], rows[i + 1], rows[i + 2]);
  }
}
