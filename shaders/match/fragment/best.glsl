// The two best neighbours of a query so far, as one ivec4: key, index, key, index. Keys are those
// of gpgpu/match/search_kernels.hpp, and sort like the scores with the best lowest.
#include "core/fragment/entries.glsl"

const int worst_key = 0x7FFFFFFF;
const ivec4 no_neighbours = ivec4(worst_key, -1, worst_key, -1);

int key_of(Entry score) {
#if FLOAT_ENTRIES
  int bits = floatBitsToInt(score);
  return bits < 0 ? -(bits & worst_key) : bits;
#else
  return score;
#endif
}

// Rows with equal keys must come in order: the earlier one keeps its place.
ivec4 with_neighbour(ivec4 best, int key, int index) {
  ivec4 as_second = key < best.z ? ivec4(best.xy, key, index) : best;
  return key < best.x ? ivec4(key, index, best.xy) : as_second;
}
