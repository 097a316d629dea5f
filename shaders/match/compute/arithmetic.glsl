// How two rows become a key, a quad at a time. The twin of cuda/match/arithmetic.cuh.
//
// GLSL has no dot product of bytes, so packing widens each to a number of its own. Floats multiply
// fastest, and are exact while a row is short enough that no sum passes 2²⁴. The distance between
// bytes comes from |q|² + |t|² - 2 q·t, which costs one multiply-add a value and, being exact, does
// not cancel.
#define FLOATS 0
#define BYTES_AS_FLOATS 1
#define BYTES_AS_INTEGERS 2
#define BITS 3
#define BYTES (VALUES == BYTES_AS_FLOATS || VALUES == BYTES_AS_INTEGERS)

#if VALUES == FLOATS || VALUES == BYTES_AS_FLOATS
#define Sum float
#define Quad vec4
#define multiply_add fma
#else
#define Sum int
#define Quad ivec4
#define multiply_add(a, b, c) ((a) * (b) + (c))
#endif

const int worst_key = 0x7fffffff;

Sum add(Sum sum, Sum query, Sum row) {
#if VALUES == BITS
  return sum + bitCount(query ^ row);
#elif VALUES == FLOATS && DISTANCE
  return fma(query - row, query - row, sum);
#else
  return multiply_add(-query, row, sum);
#endif
}

Sum accumulate(Sum sum, Quad query, Quad row) {
  sum = add(sum, query.x, row.x);
  sum = add(sum, query.y, row.y);
  sum = add(sum, query.z, row.z);
  return add(sum, query.w, row.w);
}

// Sorts the train rows as their keys do.
Sum cost_of(Sum sum, Sum row_squares) {
  return BYTES && DISTANCE == 1 ? multiply_add(Sum(2), sum, row_squares) : sum;
}

int key_of(Sum cost, Sum query_squares) {
#if VALUES == FLOATS
  int bits = floatBitsToInt(cost);
  return bits < 0 ? -(bits & worst_key) : bits;
#else
  return int(BYTES && DISTANCE == 1 ? cost + query_squares : cost);
#endif
}
