#version 430
// The twin of saxpy.cu.
// Launch ceil(x_count / 256) groups of 256 threads.
layout(local_size_x = 256) in;
layout(std430) readonly restrict buffer X { vec4 x[]; };
layout(std430) readonly restrict buffer Y { vec4 y[]; };
layout(std430) writeonly restrict buffer Result { vec4 result[]; };
uniform float a;
uniform int x_count;

void main() {
  int i = int(gl_GlobalInvocationID.x);
  if (i < x_count) result[i] = a * x[i] + y[i];
}
