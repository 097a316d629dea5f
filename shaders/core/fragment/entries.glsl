// Textures hold bits. These give them their meaning: int32, or float32 if FLOAT_ENTRIES is set.
// A position is (x, y), that is (column, row).
#if FLOAT_ENTRIES
#define Entry float
#define Quad vec4
#define type_of uintBitsToFloat
#define quad_of uintBitsToFloat
#define bits_of_entry floatBitsToUint
#define bits_of_quad floatBitsToUint
#else
#define Entry int
#define Quad ivec4
#define type_of int
#define quad_of ivec4
#define bits_of_entry uint
#define bits_of_quad uvec4
#endif

Entry entry_at(usampler2D matrix, ivec2 position) {
  return type_of(texelFetch(matrix, position, 0).r);
}
