// Runs a stream kernel: a thread owns one element of the box, in row-major order. The twin of the
// entry point in cuda/stream/program.cpp. Before it come rn_data and rn_element(), as
// gpgpu/stream/stream_kernels.hpp describes them.
#include "core/compute/block_index.glsl"
#include "stream/loop_probe.glsl"

layout(local_size_x = 256) in;

#if RN_WATCHES_LOOPS
// clang-format off
layout(std430, binding = RN_BINDINGS) buffer rn_report { int rn_finished; };
// clang-format on
#endif

void main() {
  ivec4 box_extents = rn_data[0];
  int place = block_index() * 256 + int(gl_LocalInvocationIndex);
  if (place >= rn_data[1].x) return;

  ivec4 offset = ivec4(0);
  for (int axis = RN_RANK - 1; axis > 0; --axis) {
    offset[axis] = place % box_extents[axis];
    place /= box_extents[axis];
  }
  offset.x = place;
  rn_element(offset);

#if RN_WATCHES_LOOPS
  // Success is what is counted: after a loop that is plainly endless, the compiler drops all of
  // this.
  if (rn_loops_still_run()) atomicAdd(rn_finished, 1);
#endif
}
