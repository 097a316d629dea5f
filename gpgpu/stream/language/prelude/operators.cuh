// GLSL's operators on vectors and matrices. They work a component at a time, but for == and the
// products of linear algebra.
namespace glsl {

template <typename... Values>
__host__ __device__ constexpr int widest() {
  int size = 1;
  ((size = size_of<Values> > size ? size_of<Values> : size), ...);
  return size;
}

/// Scalars, and vectors of one size.
template <typename... Values>
concept Conforming = ((Scalar<ScalarOf<Values>> &&
                       (size_of<Values> == 1 || size_of<Values> == widest<Values...>())) &&
                      ...);
template <typename... Values>
concept Numbers = Conforming<Values...> && (!is_same<ScalarOf<Values>, bool> && ...);
template <typename... Values>
concept Integers = Numbers<Values...> && (!is_same<ScalarOf<Values>, float> && ...);
template <typename... Values>
concept SameSize = ((size_of<Values> == widest<Values...>()) && ...);
template <typename T>
concept VectorOrMatrix = (size_of<T> > 1);

/// Applies a function of scalars to each component.
template <typename Function, typename... Values>
__device__ constexpr auto each(Function function, Values... values) {
  constexpr int size = widest<Values...>();
  if constexpr (size == 1) {
    return function(values...);
  } else {
    Vector<decltype(function(component(values, 0)...)), size> result;
    GLSL_UNROLLED
    for (int place = 0; place < size; ++place) {
      result[place] = function(component(values, place)...);
    }
    return result;
  }
}

// On the components, C++'s own promotions are GLSL's: an int meeting a float becomes a float.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are not expressions.
#define GLSL_OPERATOR(symbol, Operands)                                  \
  template <typename Left, typename Right>                               \
    requires Operands<Left, Right>                                       \
  __device__ auto operator symbol(Left left, Right right) {              \
    return each([](auto a, auto b) { return a symbol b; }, left, right); \
  }                                                                      \
  template <VectorOrMatrix Left, typename Right>                         \
  __device__ auto operator symbol##=(Left& left, Right right)            \
      ->decltype(left = left symbol right) {                             \
    return left = left symbol right;                                     \
  }
GLSL_OPERATOR(+, Numbers)
GLSL_OPERATOR(-, Numbers)
GLSL_OPERATOR(*, Numbers)
GLSL_OPERATOR(/, Numbers)
GLSL_OPERATOR(%, Integers)
GLSL_OPERATOR(&, Integers)
GLSL_OPERATOR(|, Integers)
GLSL_OPERATOR(^, Integers)
GLSL_OPERATOR(<<, Integers)
GLSL_OPERATOR(>>, Integers)
#undef GLSL_OPERATOR
// NOLINTEND(bugprone-macro-parentheses)

#define GLSL_MATRIX_WITH_SCALAR(symbol)                                               \
  template <int Size, Scalar Number>                                                  \
  __device__ Matrix<Size> operator symbol(Matrix<Size> left, Number right) {          \
    return from_columns<Size>([&](int column) { return left[column] symbol right; }); \
  }                                                                                   \
  template <int Size, Scalar Number>                                                  \
  __device__ Matrix<Size> operator symbol(Number left, Matrix<Size> right) {          \
    return from_columns<Size>([&](int column) { return left symbol right[column]; }); \
  }
GLSL_MATRIX_WITH_SCALAR(+)
GLSL_MATRIX_WITH_SCALAR(-)
GLSL_MATRIX_WITH_SCALAR(*)
GLSL_MATRIX_WITH_SCALAR(/)
#undef GLSL_MATRIX_WITH_SCALAR

template <int Size>
__device__ Matrix<Size> operator+(Matrix<Size> left, Matrix<Size> right) {
  return from_columns<Size>([&](int column) { return left[column] + right[column]; });
}

template <int Size>
__device__ Matrix<Size> operator-(Matrix<Size> left, Matrix<Size> right) {
  return from_columns<Size>([&](int column) { return left[column] - right[column]; });
}

template <int Size>
__device__ Matrix<Size> operator/(Matrix<Size> left, Matrix<Size> right) {
  return from_columns<Size>([&](int column) { return left[column] / right[column]; });
}

template <int Size, Numbers T>
__device__ Vector<float, Size> operator*(Matrix<Size> matrix, Vector<T, Size> weights) {
  Vector<float, Size> sum = matrix[0] * weights[0];
  GLSL_UNROLLED
  for (int column = 1; column < Size; ++column) sum += matrix[column] * weights[column];
  return sum;
}

template <int Size, Numbers T>
__device__ Vector<float, Size> operator*(Vector<T, Size> weights, Matrix<Size> matrix) {
  Vector<float, Size> sums;
  GLSL_UNROLLED
  for (int column = 0; column < Size; ++column) {
    sums[column] = weights[0] * matrix[column][0];
    GLSL_UNROLLED
    for (int row = 1; row < Size; ++row) sums[column] += weights[row] * matrix[column][row];
  }
  return sums;
}

template <int Size>
__device__ Matrix<Size> operator*(Matrix<Size> left, Matrix<Size> right) {
  return from_columns<Size>([&](int column) { return left * right[column]; });
}

template <VectorOrMatrix T>
__device__ T operator+(T value) {
  return value;
}

template <Numbers T, int Size>
__device__ Vector<T, Size> operator-(Vector<T, Size> vector) {
  return each([](T value) { return -value; }, vector);
}

template <int Size>
__device__ Matrix<Size> operator-(Matrix<Size> matrix) {
  return from_columns<Size>([&](int column) { return -matrix[column]; });
}

template <Integers T, int Size>
__device__ Vector<T, Size> operator~(Vector<T, Size> vector) {
  return each([](T value) { return ~value; }, vector);
}

template <VectorOrMatrix T>
__device__ auto operator++(T& value) -> decltype(value += 1) {
  return value += 1;
}

template <VectorOrMatrix T>
__device__ auto operator--(T& value) -> decltype(value -= 1) {
  return value -= 1;
}

template <VectorOrMatrix T>
__device__ auto operator++(T& value, int) -> decltype(T(++value)) {
  const T before = value;
  ++value;
  return before;
}

template <VectorOrMatrix T>
__device__ auto operator--(T& value, int) -> decltype(T(--value)) {
  const T before = value;
  --value;
  return before;
}

/// C++ derives != from this.
template <VectorOrMatrix Left, VectorOrMatrix Right>
  requires(is_same<Left, Right> || Numbers<Left, Right>)
__device__ bool operator==(Left left, Right right) {
  bool same = true;
  GLSL_UNROLLED
  for (int place = 0; place < size_of<Left>; ++place) {
    same = same && component(left, place) == component(right, place);
  }
  return same;
}

}  // namespace glsl
