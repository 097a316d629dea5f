// GLSL's square matrices, which are arrays of columns.
// NOLINTBEGIN(readability-identifier-naming): the names are GLSL's.
namespace glsl {

template <int Size>
struct Matrix {
  Vector<float, Size> columns[Size];

  Matrix() = default;

  template <Scalar From>
  __device__ explicit Matrix(From diagonal) {
    GLSL_UNROLLED
    for (int column = 0; column < Size; ++column) {
      columns[column] = Vector<float, Size>(0);
      columns[column][column] = static_cast<float>(diagonal);
    }
  }

  /// The corner that the two have in common; the rest is from the identity.
  template <int Other>
  __device__ explicit Matrix(Matrix<Other> other) : Matrix(1) {
    constexpr int common = Size < Other ? Size : Other;
    GLSL_UNROLLED
    for (int column = 0; column < common; ++column) {
      GLSL_UNROLLED
      for (int row = 0; row < common; ++row) columns[column][row] = other[column][row];
    }
  }

  template <typename... Arguments>
    requires(fills<Size * Size, Arguments...>())
  __device__ explicit(sizeof...(Arguments) == 1) Matrix(Arguments... arguments) {
    const auto store = [&](int place, auto value) {
      columns[place / Size][place % Size] = static_cast<float>(value);
    };
    spread<Size * Size>(store, arguments...);
  }

  __device__ Vector<float, Size>& operator[](int column) { return columns[within(Size, column)]; }
  __device__ const Vector<float, Size>& operator[](int column) const {
    return columns[within(Size, column)];
  }
};

/// The matrix whose columns are make(0), make(1) and so on.
template <int Size, typename Make>
__device__ Matrix<Size> from_columns(Make make) {
  Matrix<Size> result;
  GLSL_UNROLLED
  for (int column = 0; column < Size; ++column) result[column] = make(column);
  return result;
}

using mat2 = Matrix<2>;
using mat3 = Matrix<3>;
using mat4 = Matrix<4>;

}  // namespace glsl
// NOLINTEND(readability-identifier-naming)
