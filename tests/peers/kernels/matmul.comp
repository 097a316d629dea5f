#version 430
// The twin of matmul.cu.
const int tile = 16;
layout(local_size_x = 16, local_size_y = 16) in;
layout(std430) readonly restrict buffer A { float a[]; };
layout(std430) readonly restrict buffer B { float b[]; };
layout(std430) writeonly restrict buffer C { float c[]; };
uniform int a_rows;
uniform int a_columns;
uniform int b_columns;
shared float a_tile[tile][tile];
shared float b_tile[tile][tile];

void main() {
  int y = int(gl_LocalInvocationID.y);
  int x = int(gl_LocalInvocationID.x);
  int row = int(gl_GlobalInvocationID.y);
  int column = int(gl_GlobalInvocationID.x);
  float sum = 0;
  for (int start = 0; start < a_columns; start += tile) {
    a_tile[y][x] = row < a_rows && start + x < a_columns ? a[row * a_columns + start + x] : 0;
    b_tile[y][x] = column < b_columns && start + y < a_columns ? b[(start + y) * b_columns + column] : 0;
    barrier();  // Both tiles are whole.
    for (int k = 0; k < tile; ++k) sum += a_tile[y][k] * b_tile[k][x];
    barrier();  // All are done with them.
  }
  if (row < a_rows && column < b_columns) c[row * b_columns + column] = sum;
}
