// GLSL's functions on the bits of integers. The translator has given their arguments one type.
// NOLINTBEGIN(readability-identifier-naming): the names are GLSL's.
namespace glsl {

template <Integers T>
__device__ auto bitCount(T value) {
  return each([](uint bits) { return __popc(bits); }, value);
}

template <Integers T>
__device__ auto findLSB(T value) {
  return each([](int bits) { return __ffs(bits) - 1; }, value);
}

/// Of a negative int, the highest bit that is not set.
template <Integers T>
__device__ auto findMSB(T value) {
  return each([](ScalarOf<T> bits) { return 31 - __clz(bits > 0 || bits == 0 ? bits : ~bits); },
              value);
}

template <Integers T>
__device__ T bitfieldReverse(T value) {
  return each([](uint bits) { return static_cast<ScalarOf<T>>(__brev(bits)); }, value);
}

/// Shifting down again spreads an int's sign.
template <Integers T>
__device__ T bitfieldExtract(T value, int offset, int count) {
  return count == 0 ? T(0) : value << (32 - offset - count) >> (32 - count);
}

template <Integers T>
__device__ T bitfieldInsert(T base, T insert, int offset, int count) {
  const auto mask = static_cast<ScalarOf<T>>(((1ULL << count) - 1) << offset);
  return (base & ~mask) | (insert << (offset & 31) & mask);
}

template <Integers T>
__device__ T uaddCarry(T a, T b, T& carry) {
  carry = each([](uint x, uint y) { return static_cast<uint>(x + y < x); }, a, b);
  return a + b;
}

template <Integers T>
__device__ T usubBorrow(T a, T b, T& borrow) {
  borrow = each([](uint x, uint y) { return static_cast<uint>(x < y); }, a, b);
  return a - b;
}

template <Integers T>
__device__ void umulExtended(T a, T b, T& high, T& low) {
  high = each([](uint x, uint y) { return static_cast<uint>(1ULL * x * y >> 32); }, a, b);
  low = a * b;
}

template <Integers T>
__device__ void imulExtended(T a, T b, T& high, T& low) {
  high = each([](int x, int y) { return static_cast<int>(1LL * x * y >> 32); }, a, b);
  low = each([](uint x, uint y) { return static_cast<int>(x * y); }, a, b);
}

}  // namespace glsl
// NOLINTEND(readability-identifier-naming)
