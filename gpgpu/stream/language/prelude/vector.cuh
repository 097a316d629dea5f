// GLSL's vectors in C++. This file opens the prelude that is compiled before a kernel, and
// includes nothing. Templates are constrained, so that a misuse is an error on the user's line.
// NOLINTBEGIN(readability-identifier-naming): the names are GLSL's.

// A loop over components that stays a loop forces its vectors out of registers and into memory.
#ifdef __CUDACC__
#define GLSL_UNROLLED _Pragma("unroll")
#else
#define GLSL_UNROLLED
#endif

namespace glsl {

using uint = unsigned int;

template <typename T, int Size>
struct Vector;
template <int Size>
struct Matrix;

template <typename A, typename B>
constexpr bool is_same = false;
template <typename A>
constexpr bool is_same<A, A> = true;

template <typename T>
concept Scalar = is_same<T, float> || is_same<T, int> || is_same<T, uint> || is_same<T, bool>;

/// How many components a value has, and of what type. Anything but GLSL's own types has none.
template <typename T>
struct Parts {
  using Type = T;
  static constexpr int count = Scalar<T> ? 1 : 0;
};
template <typename T, int Size>
struct Parts<Vector<T, Size>> {
  using Type = T;
  static constexpr int count = Size;
};
template <int Size>
struct Parts<Matrix<Size>> {
  using Type = Matrix<Size>;  // Not a number, which keeps matrices out of functions for vectors.
  static constexpr int count = Size * Size;
};

template <typename T>
using ScalarOf = typename Parts<T>::Type;
template <typename T>
constexpr int size_of = Parts<T>::count;

/// A scalar stands for any component.
template <Scalar T>
__device__ constexpr T component(T scalar, int /*place*/) {
  return scalar;
}
template <typename T, int Size>
__device__ T component(const Vector<T, Size>& vector, int place) {
  return vector[place];
}
template <int Size>
__device__ float component(const Matrix<Size>& matrix, int place) {
  return matrix[place / Size][place % Size];
}

/// GLSL leaves an index out of range undefined. Here it must not fault, which would end the
/// context.
__device__ constexpr int within(int size, int place) {
  return static_cast<uint>(place) < static_cast<uint>(size) ? place : size - 1;
}

/// A constructor's arguments must supply every component, and each must supply at least one.
template <int Count, typename... Arguments>
__host__ __device__ constexpr bool fills() {
  int total = 0;
  const bool all_used =
      ((total < Count && size_of<Arguments> > 0 && (total += size_of<Arguments>) > 0) && ...);
  return all_used && total >= Count;
}

/// Calls store(place, value) for the first Count components of the arguments, taken in order.
template <int Count, typename Store, typename... Arguments>
__device__ void spread(Store store, const Arguments&... arguments) {
  int place = 0;
  const auto take = [&]<typename Argument>(const Argument& argument) {
    GLSL_UNROLLED
    for (int part = 0; part < size_of<Argument>; ++part, ++place) {
      if (place < Count) store(place, component(argument, part));
    }
  };
  (take(arguments), ...);
}

/// Each component goes by its place and by three names.
template <typename T, int Size>
struct Components;
// clang-format off
template <typename T>
struct Components<T, 2> {
  union { T values[2]; struct { T x, y; }; struct { T r, g; }; struct { T s, t; }; };
};
template <typename T>
struct Components<T, 3> {
  union { T values[3]; struct { T x, y, z; }; struct { T r, g, b; }; struct { T s, t, p; }; };
};
template <typename T>
struct Components<T, 4> {
  union { T values[4]; struct { T x, y, z, w; }; struct { T r, g, b, a; }; struct { T s, t, p, q; }; };
};
// clang-format on

/// Aligned so that a vector of two or four is one load.
template <typename T, int Size>
struct alignas(sizeof(T) * (Size == 3 ? 1 : Size)) Vector : Components<T, Size> {
  Vector() = default;

  template <Scalar From>
  __device__ explicit Vector(From scalar) {
    GLSL_UNROLLED
    for (int place = 0; place < Size; ++place) this->values[place] = static_cast<T>(scalar);
  }

  template <typename... Arguments>
    requires(fills<Size, Arguments...>())
  __device__ explicit(sizeof...(Arguments) == 1) Vector(Arguments... arguments) {
    spread<Size>([&](int place, auto value) { this->values[place] = static_cast<T>(value); },
                 arguments...);
  }

  /// The only implicit conversion is from integers to floats.
  template <typename From>
    requires(is_same<T, float> && (is_same<From, int> || is_same<From, uint>))
  __device__ Vector(Vector<From, Size> integers) {
    GLSL_UNROLLED
    for (int place = 0; place < Size; ++place) {
      this->values[place] = static_cast<T>(integers[place]);
    }
  }

  /// float(v) is the first component.
  template <Scalar To>
  __device__ explicit operator To() const {
    return static_cast<To>(this->x);
  }

  __device__ T& operator[](int place) { return this->values[within(Size, place)]; }
  __device__ T operator[](int place) const { return this->values[within(Size, place)]; }

  template <int... Places>
    requires((Places < Size) && ...)
  __device__ Vector<T, sizeof...(Places)> swizzle() const {
    return {this->values[Places]...};
  }

  template <int... Places>
  __device__ Vector<T, sizeof...(Places)> assign(Vector<T, sizeof...(Places)> given) {
    int next = 0;
    ((this->values[Places] = given.values[next++]), ...);
    return given;
  }
};

using vec2 = Vector<float, 2>;
using vec3 = Vector<float, 3>;
using vec4 = Vector<float, 4>;
using ivec2 = Vector<int, 2>;
using ivec3 = Vector<int, 3>;
using ivec4 = Vector<int, 4>;
using uvec2 = Vector<uint, 2>;
using uvec3 = Vector<uint, 3>;
using uvec4 = Vector<uint, 4>;
using bvec2 = Vector<bool, 2>;
using bvec3 = Vector<bool, 3>;
using bvec4 = Vector<bool, 4>;

}  // namespace glsl
// NOLINTEND(readability-identifier-naming)
