// The built-in functions of whole vectors and matrices.
// NOLINTBEGIN(readability-identifier-naming): the names are GLSL's.
namespace glsl {

/// All scalars, or all vectors of one size.
template <typename... Values>
concept Directions = Numbers<Values...> && SameSize<Values...>;

template <typename A, typename B>
  requires Directions<A, B>
__device__ float dot(A a, B b) {
  float sum = static_cast<float>(component(a, 0)) * component(b, 0);
  GLSL_UNROLLED
  for (int place = 1; place < size_of<A>; ++place) {
    sum += static_cast<float>(component(a, place)) * component(b, place);
  }
  return sum;
}

template <Numbers T>
__device__ float length(T vector) {
  return size_of<T> == 1 ? fabsf(component(vector, 0)) : sqrtf(dot(vector, vector));
}

template <typename A, typename B>
  requires Directions<A, B>
__device__ float distance(A a, B b) {
  return length(1.0F * a - b);
}

template <Numbers T>
__device__ auto normalize(T vector) {
  return vector * inversesqrt(dot(vector, vector));
}

__device__ inline vec3 cross(vec3 a, vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <typename Normal, typename Incident, typename Reference>
  requires Directions<Normal, Incident, Reference>
__device__ auto faceforward(Normal normal, Incident incident, Reference reference) {
  return normal * (dot(reference, incident) < 0 ? 1.0F : -1.0F);
}

template <typename Incident, typename Normal>
  requires Directions<Incident, Normal>
__device__ auto reflect(Incident incident, Normal normal) {
  return incident - 2 * dot(normal, incident) * normal;
}

template <typename Incident, typename Normal>
  requires Directions<Incident, Normal>
__device__ auto refract(Incident incident, Normal normal, float ratio) {
  using Result = decltype(ratio * incident);
  const float cosine = dot(normal, incident);
  const float squared = 1 - ratio * ratio * (1 - cosine * cosine);
  return squared < 0 ? Result(0) : ratio * incident - (ratio * cosine + sqrtf(squared)) * normal;
}

template <int Size>
__device__ Matrix<Size> matrixCompMult(Matrix<Size> left, Matrix<Size> right) {
  return from_columns<Size>([&](int column) { return left[column] * right[column]; });
}

template <Numbers A, Numbers B, int Size>
__device__ Matrix<Size> outerProduct(Vector<A, Size> left, Vector<B, Size> right) {
  return from_columns<Size>([&](int column) { return left * static_cast<float>(right[column]); });
}

template <int Size>
__device__ Matrix<Size> transpose(Matrix<Size> matrix) {
  Matrix<Size> result;
  GLSL_UNROLLED
  for (int column = 0; column < Size; ++column) {
    GLSL_UNROLLED
    for (int row = 0; row < Size; ++row) result[column][row] = matrix[row][column];
  }
  return result;
}

/// The transpose of the cofactors, written out so that it stays in registers.
__device__ inline mat2 adjugate(mat2 matrix) {
  return {matrix[1].y, -matrix[0].y, -matrix[1].x, matrix[0].x};
}

__device__ inline mat3 adjugate(mat3 matrix) {
  return transpose(
      mat3(cross(matrix[1], matrix[2]), cross(matrix[2], matrix[0]), cross(matrix[0], matrix[1])));
}

/// The cross product in four dimensions: its dot product with v is the determinant of (v, a, b, c).
__device__ inline vec4 perpendicular(vec4 a, vec4 b, vec4 c) {
  const vec3 bc = cross(vec3(b), vec3(c));
  const vec3 ca = cross(vec3(c), vec3(a));
  const vec3 ab = cross(vec3(a), vec3(b));
  return {a.w * bc + b.w * ca + c.w * ab, -dot(vec3(a), bc)};
}

__device__ inline mat4 adjugate(mat4 matrix) {
  return transpose(mat4(perpendicular(matrix[1], matrix[2], matrix[3]),
                        perpendicular(matrix[2], matrix[0], matrix[3]),
                        perpendicular(matrix[0], matrix[1], matrix[3]),
                        perpendicular(matrix[1], matrix[0], matrix[2])));
}

template <int Size>
__device__ float determinant(Matrix<Size> matrix) {
  return (adjugate(matrix) * matrix[0]).x;
}

template <int Size>
__device__ Matrix<Size> inverse(Matrix<Size> matrix) {
  return adjugate(matrix) * (1 / determinant(matrix));
}

}  // namespace glsl
// NOLINTEND(readability-identifier-naming)
