#version 430
// The twin of histogram.cu.
layout(local_size_x = 256) in;
layout(std430) readonly restrict buffer Values { int values[]; };
layout(std430) restrict buffer Bins { int bins[]; };
uniform int values_count;
shared int counts[256];

void main() {
  uint thread = gl_LocalInvocationID.x;
  counts[thread] = 0;
  barrier();  // All counts are zero.
  for (int i = int(gl_GlobalInvocationID.x); i < values_count; i += int(gl_NumWorkGroups.x) * 256) {
    int value = values[i];
    if (value >= 0 && value < 256) atomicAdd(counts[value], 1);
  }
  barrier();  // The group has counted all its values.
  if (counts[thread] > 0) atomicAdd(bins[thread], counts[thread]);
}
