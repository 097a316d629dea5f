#version 430
#extension GL_NV_shader_atomic_float : require
// The twin of sum.cu, with shared memory in place of shuffles.
// Launch ceil(x_count / 2048) groups of 256 threads.
layout(local_size_x = 256) in;
layout(std430) readonly restrict buffer X { vec4 x[]; };
layout(std430) restrict buffer Sum { float sum[]; };
uniform int x_count;
shared float totals[256];

void main() {
  int thread = int(gl_LocalInvocationID.x);
  float total = 0;
  for (int i = 0; i < 8; ++i) {
    int place = (int(gl_WorkGroupID.x) * 8 + i) * 256 + thread;
    vec4 four = place < x_count ? x[place] : vec4(0);
    total += (four.x + four.y) + (four.z + four.w);
  }
  totals[thread] = total;
  barrier();  // Every thread's total is there.
  if (thread < 16) {
    for (int i = 1; i < 16; ++i) total += totals[16 * i + thread];
    totals[thread] = total;
  }
  barrier();  // And those of the 16.
  if (thread != 0) return;
  for (int i = 1; i < 16; ++i) total += totals[i];
  atomicAdd(sum[0], total);
}
