// assets/kernels/matmul.kernel by hand.
constexpr int tile = 16;

__global__ void matmul(const float* __restrict__ a, const float* __restrict__ b,
                       float* __restrict__ c, int a_rows, int a_columns, int b_columns) {
  __shared__ float a_tile[tile][tile];
  __shared__ float b_tile[tile][tile];
  const int y = threadIdx.y;
  const int x = threadIdx.x;
  const int row = blockIdx.y * tile + y;
  const int column = blockIdx.x * tile + x;
  float sum = 0;
  for (int start = 0; start < a_columns; start += tile) {
    a_tile[y][x] = row < a_rows && start + x < a_columns ? a[row * a_columns + start + x] : 0;
    b_tile[y][x] =
        column < b_columns && start + y < a_columns ? b[(start + y) * b_columns + column] : 0;
    __syncthreads();  // Both tiles are whole.
    for (int k = 0; k < tile; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();  // All are done with them.
  }
  if (row < a_rows && column < b_columns) c[row * b_columns + column] = sum;
}
