// Only 65,535 work groups are promised along an axis, so a long sequence of blocks is folded into
// rows. The last row may run past block_count.
uniform int block_count;

int block_index() {
  return int(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x);
}
