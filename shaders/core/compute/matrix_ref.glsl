// A view of a storage buffer, as ComputeDevice::bind describes it: (offset, stride, rows, columns),
// all in entries.
#define MatrixRef ivec4

int rows_of(MatrixRef matrix) {
  return matrix.z;
}

int columns_of(MatrixRef matrix) {
  return matrix.w;
}

bool contains(MatrixRef matrix, int row, int column) {
  return row < rows_of(matrix) && column < columns_of(matrix);
}

int index_of(MatrixRef matrix, int row, int column) {
  return matrix.x + row * matrix.y + column;
}
