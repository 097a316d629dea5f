// runnel generate matrix --size 480 --columns 640 -o image.npy
// runnel bench assets/kernels/blur.{kernel,comp,cu} image=image.npy
//
// blur.kernel in CUDA, with a thread for each pixel: the twin of blur.comp.
__device__ float smoothed(float before, float middle, float after) {
  return 0.25F * before + 0.5F * middle + 0.25F * after;
}

__global__ void blur(const float* image, float* result, int image_rows, int image_columns) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= image_columns || y >= image_rows) return;
  const auto along_row = [&](int line) {
    const float* row = image + min(max(line, 0), image_rows - 1) * image_columns;
    return smoothed(row[max(x - 1, 0)], row[x], row[min(x + 1, image_columns - 1)]);
  };
  result[y * image_columns + x] = smoothed(along_row(y - 1), along_row(y), along_row(y + 1));
}
