#version 430
// The twin of blur.cu.
// Launch ceil(image_columns / 128) by ceil(image_rows / 8) groups of 128 by 2 threads.
layout(local_size_x = 128, local_size_y = 2) in;
layout(std430) readonly restrict buffer Image { float image[]; };
layout(std430) writeonly restrict buffer Result { float result[]; };
uniform int image_rows;
uniform int image_columns;

float smoothed(float before, float middle, float after) {
  return 0.25 * before + 0.5 * middle + 0.25 * after;
}

void main() {
  int x = int(gl_GlobalInvocationID.x);
  int top = 4 * int(gl_GlobalInvocationID.y);
  if (x >= image_columns) return;
  float rows[6];
  for (int i = 0; i < 6; ++i) {
    int row = clamp(top + i - 1, 0, image_rows - 1) * image_columns;
    rows[i] = smoothed(image[row + max(x - 1, 0)], image[row + x], image[row + min(x + 1, image_columns - 1)]);
  }
  for (int i = 0; i < 4; ++i) {
    if (top + i < image_rows) result[(top + i) * image_columns + x] = smoothed(rows[i], rows[i + 1], rows[i + 2]);
  }
}
