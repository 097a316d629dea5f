// Textures hold bits. These give them their meaning: int32, or float32 if FLOAT_LANES is set.
// A position is (x, y), that is (column, row).
#if FLOAT_LANES
#define Lane float
#define Quad vec4
#define lane_of uintBitsToFloat
#define quad_of uintBitsToFloat
#define bits_of_lane floatBitsToUint
#define bits_of_quad floatBitsToUint
#else
#define Lane int
#define Quad ivec4
#define lane_of int
#define quad_of ivec4
#define bits_of_lane uint
#define bits_of_quad uvec4
#endif

Lane entry_at(usampler2D matrix, ivec2 position) {
  return lane_of(texelFetch(matrix, position, 0).r);
}
