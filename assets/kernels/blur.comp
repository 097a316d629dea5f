#version 430
// runnel generate matrix --size 480 --columns 640 -o image.npy
// runnel verify assets/kernels/blur.{kernel,comp,cu} image=image.npy
//
// blur.kernel as a compute shader, with a thread for each pixel. Runnel fills in constants that are
// named after a buffer's sizes.
layout(local_size_x = 32, local_size_y = 8) in;

layout(std430, binding = 0) readonly buffer Image { float image[]; };
layout(std430, binding = 1) writeonly buffer Result { float result[]; };
uniform int image_rows;
uniform int image_columns;

float smoothed(float before, float middle, float after) {
  return 0.25 * before + 0.5 * middle + 0.25 * after;
}

float along_row(int y, int x) {
  int row = clamp(y, 0, image_rows - 1) * image_columns;
  return smoothed(image[row + max(x - 1, 0)], image[row + x], image[row + min(x + 1, image_columns - 1)]);
}

void main() {
  int x = int(gl_GlobalInvocationID.x);
  int y = int(gl_GlobalInvocationID.y);
  if (x >= image_columns || y >= image_rows) return;
  result[y * image_columns + x] = smoothed(along_row(y - 1, x), along_row(y, x), along_row(y + 1, x));
}
