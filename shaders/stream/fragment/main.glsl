// Runs a stream kernel: a fragment owns the element at its texel of the targets. The pass covers
// whole rows of texels, so a fragment works out where its element lies in the box, and is discarded
// if it lies outside. Before this come rn_data and rn_element(), as gpgpu/stream/stream_kernels.hpp
// describes them.
#include "stream/loop_probe.glsl"

void main() {
  ivec4 box_extents = rn_data[0];
  ivec4 target_strides = rn_data[2];
  ivec2 texel = ivec2(gl_FragCoord.xy);
  int from_corner = (texel.y << rn_width_bits) + texel.x - rn_data[1].y;
  if (from_corner < 0) discard;

  ivec4 offset = ivec4(0);
  for (int axis = 0; axis < RN_RANK - 1; ++axis) {
    offset[axis] = from_corner / target_strides[axis];
    from_corner -= offset[axis] * target_strides[axis];
  }
  offset[RN_RANK - 1] = from_corner;
  if (any(greaterThanEqual(offset, box_extents))) discard;
  rn_element(offset);

#if RN_WATCHES_LOOPS
  if (!rn_loops_still_run()) discard;
#endif
}
