// The built-in functions that work a component at a time. Each is defined by its scalar form.
// NOLINTBEGIN(readability-identifier-naming): the names are GLSL's.
namespace glsl {

/// `parameters` are those of the scalar form, and convert the components as GLSL would.
#define GLSL_FUNCTION(name, count, parameters, ...)                \
  template <typename... Values>                                    \
    requires(sizeof...(Values) == (count) && Numbers<Values...>)   \
  __device__ constexpr auto name(Values... values) {               \
    return each([] parameters { return __VA_ARGS__; }, values...); \
  }

GLSL_FUNCTION(radians, 1, (float x), x * 0.017453292519943295F)
GLSL_FUNCTION(degrees, 1, (float x), x * 57.29577951308232F)
GLSL_FUNCTION(sin, 1, (float x), sinf(x))
GLSL_FUNCTION(cos, 1, (float x), cosf(x))
GLSL_FUNCTION(tan, 1, (float x), tanf(x))
GLSL_FUNCTION(asin, 1, (float x), asinf(x))
GLSL_FUNCTION(acos, 1, (float x), acosf(x))
GLSL_FUNCTION(atan, 1, (float x), atanf(x))
GLSL_FUNCTION(atan, 2, (float y, float x), atan2f(y, x))
GLSL_FUNCTION(sinh, 1, (float x), sinhf(x))
GLSL_FUNCTION(cosh, 1, (float x), coshf(x))
GLSL_FUNCTION(tanh, 1, (float x), tanhf(x))
GLSL_FUNCTION(asinh, 1, (float x), asinhf(x))
GLSL_FUNCTION(acosh, 1, (float x), acoshf(x))
GLSL_FUNCTION(atanh, 1, (float x), atanhf(x))

GLSL_FUNCTION(pow, 2, (float x, float y), powf(x, y))
GLSL_FUNCTION(exp, 1, (float x), expf(x))
GLSL_FUNCTION(log, 1, (float x), logf(x))
GLSL_FUNCTION(exp2, 1, (float x), exp2f(x))
GLSL_FUNCTION(log2, 1, (float x), log2f(x))
GLSL_FUNCTION(sqrt, 1, (float x), sqrtf(x))
GLSL_FUNCTION(inversesqrt, 1, (float x), rsqrtf(x))

GLSL_FUNCTION(floor, 1, (float x), floorf(x))
GLSL_FUNCTION(ceil, 1, (float x), ceilf(x))
GLSL_FUNCTION(trunc, 1, (float x), truncf(x))
GLSL_FUNCTION(roundEven, 1, (float x), rintf(x))
GLSL_FUNCTION(fract, 1, (float x), x - floorf(x))
GLSL_FUNCTION(fma, 3, (float x, float y, float z), fmaf(x, y, z))
GLSL_FUNCTION(mod, 2, (float x, float y), x - y * floorf(x / y))

/// As on GPUs under OpenGL, the lesser or greater of a NaN and a number is the number.
template <typename A, typename B>
__device__ constexpr auto lesser(A a, B b) {
  if constexpr (Integers<A, B>) {
    return b < a ? b : a;
  } else {
    return fminf(a, b);
  }
}
template <typename A, typename B>
__device__ constexpr auto greater(A a, B b) {
  if constexpr (Integers<A, B>) {
    return a < b ? b : a;
  } else {
    return fmaxf(a, b);
  }
}
__device__ constexpr int magnitude(int x) {
  return x < 0 ? -x : x;
}
__device__ inline float magnitude(float x) {
  return fabsf(x);
}
__device__ inline float magnitude(uint x) {
  return static_cast<float>(x);
}
__device__ inline float hermite(float t) {
  return t * t * (3 - 2 * t);
}

GLSL_FUNCTION(abs, 1, (auto x), magnitude(x))
GLSL_FUNCTION(sign, 1, (auto x), static_cast<decltype(magnitude(x))>((x > 0) - (x < 0)))
GLSL_FUNCTION(min, 2, (auto x, auto y), lesser(x, y))
GLSL_FUNCTION(max, 2, (auto x, auto y), greater(x, y))
GLSL_FUNCTION(clamp, 3, (auto x, auto low, auto high), lesser(greater(x, low), high))
GLSL_FUNCTION(mix, 3, (float x, float y, float share), x * (1 - share) + y * share)
GLSL_FUNCTION(step, 2, (float edge, float x), x < edge ? 0.0F : 1.0F)
GLSL_FUNCTION(smoothstep, 3, (float low, float high, float x),
              hermite(clamp((x - low) / (high - low), 0, 1)))

/// With booleans, mix() chooses, and the value not chosen may be anything.
template <typename X, typename Y, typename Choice>
  requires(Numbers<X, Y> && is_same<ScalarOf<Choice>, bool> && SameSize<X, Y, Choice>)
__device__ auto mix(X x, Y y, Choice choice) {
  return each([](float a, float b, bool second) { return second ? b : a; }, x, y, choice);
}

template <Numbers T, typename Whole>
  requires(is_same<ScalarOf<Whole>, float> && SameSize<T, Whole>)
__device__ Whole modf(T x, Whole& whole) {
  whole = glsl::trunc(x);
  return x - whole;
}

GLSL_FUNCTION(floatBitsToInt, 1, (float x), __builtin_bit_cast(int, x))
GLSL_FUNCTION(floatBitsToUint, 1, (float x), __builtin_bit_cast(uint, x))
GLSL_FUNCTION(intBitsToFloat, 1, (int bits), __builtin_bit_cast(float, bits))
GLSL_FUNCTION(uintBitsToFloat, 1, (uint bits), __builtin_bit_cast(float, bits))
GLSL_FUNCTION(isnan, 1, (float x), floatBitsToUint(fabsf(x)) > 0x7F800000U)
GLSL_FUNCTION(isinf, 1, (float x), floatBitsToUint(fabsf(x)) == 0x7F800000U)
#undef GLSL_FUNCTION

#define GLSL_RELATION(name, symbol)                                                 \
  template <typename A, typename B, int Size>                                       \
  __device__ Vector<bool, Size> name(Vector<A, Size> left, Vector<B, Size> right) { \
    return each([](A a, B b) { return a symbol b; }, left, right);                  \
  }
GLSL_RELATION(lessThan, <)
GLSL_RELATION(lessThanEqual, <=)
GLSL_RELATION(greaterThan, >)
GLSL_RELATION(greaterThanEqual, >=)
GLSL_RELATION(equal, ==)
GLSL_RELATION(notEqual, !=)
#undef GLSL_RELATION

template <int Size>
__device__ bool any(Vector<bool, Size> flags) {
  return flags != Vector<bool, Size>(false);
}

template <int Size>
__device__ bool all(Vector<bool, Size> flags) {
  return flags == Vector<bool, Size>(true);
}

/// GLSL's not(), whose name C++ has taken.
template <int Size>
__device__ Vector<bool, Size> logical_not(Vector<bool, Size> flags) {
  return each([](bool flag) { return !flag; }, flags);
}

}  // namespace glsl
// NOLINTEND(readability-identifier-naming)
