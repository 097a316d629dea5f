// Expressions that GLSL, GLM and the CUDA prelude can all evaluate. Each gives a vec4.
#pragma once

// clang-format off
#define RUNNEL_BUILTIN_INPUTS \
  const vec4 u = vec4(0.15F, 0.8F, 0.45F, 0.6F) * one; \
  const vec4 v = vec4(-2.75F, 1.5F, 2.5F, -0.25F) * one; \
  const vec4 w = vec4(1.25F, 3.5F, 2.0F, 7.75F) * one; \
  const ivec4 i = ivec4(-7, 12, 0, 5) * int(one); \
  const uvec4 h = uvec4(9U, 0xF0000001U, 6U, 300U) * uint(one); \
  const mat4 m = mat4(u, v, w, vec4(0.5F, -1.0F, 3.0F, 0.75F)); \
  const mat4 n = mat4(w, u, vec4(2.0F, 0.5F, -1.5F, 1.0F), v);

#define RUNNEL_BUILTIN_CASES(CASE) \
  CASE(radians(v)) CASE(degrees(v)) CASE(sin(v)) CASE(cos(v)) CASE(tan(u)) \
  CASE(asin(u)) CASE(acos(u)) CASE(atan(v)) CASE(atan(u - 0.5F, v)) \
  CASE(sinh(v)) CASE(cosh(v)) CASE(tanh(v)) CASE(asinh(v)) CASE(acosh(w)) CASE(atanh(u)) \
  CASE(pow(w, v)) CASE(exp(v)) CASE(log(w)) CASE(exp2(v)) CASE(log2(w)) \
  CASE(sqrt(w)) CASE(inversesqrt(w)) \
  CASE(abs(v)) CASE(sign(v)) CASE(floor(v)) CASE(ceil(v)) CASE(trunc(v)) CASE(roundEven(v)) \
  CASE(fract(v)) CASE(mod(v, w)) CASE(mod(v, -2.0F)) \
  CASE(min(u, v)) CASE(max(v, 0.5F)) CASE(clamp(v, u, w)) CASE(clamp(v, -1.0F, 2.0F)) \
  CASE(mix(v, w, u)) CASE(mix(v, w, 0.25F)) CASE(mix(v, w, lessThan(u, v))) \
  CASE(step(u, v)) CASE(step(1.5F, v)) CASE(smoothstep(u, w, v)) CASE(smoothstep(0.2F, 0.7F, u)) \
  CASE(vec4(abs(i))) CASE(vec4(sign(i))) CASE(vec4(clamp(i, -1, 6))) \
  CASE(vec4(min(h, 7U))) CASE(vec4(max(h, 7U))) \
  CASE(vec4(floatBitsToInt(v) >> 20 & 255)) CASE(vec4(floatBitsToUint(v) >> 22U)) \
  CASE(intBitsToFloat(i * 65536 + 0x40000000)) CASE(uintBitsToFloat(h << 12U | 0x3F000000U)) \
  CASE(vec4(isinf(uintBitsToFloat(uvec4(0x7F800000U, 0xFF800000U, 0x7FC00000U, 0U) * uint(one))))) \
  CASE(vec4(isnan(uintBitsToFloat(uvec4(0x7F800000U, 0xFFC00000U, 0x7FC00000U, 0U) * uint(one))))) \
  CASE(vec4(length(v), distance(v, w), dot(v, w), length(v.x))) CASE(normalize(v)) \
  CASE(vec4(cross(vec3(v), vec3(w)), 0.0F)) \
  CASE(faceforward(u, v, w)) CASE(faceforward(u, -v, w)) CASE(reflect(v, normalize(w))) \
  CASE(refract(normalize(v), normalize(w), 0.5F)) CASE(refract(normalize(v), normalize(w), 9.0F)) \
  CASE(m * v) CASE(v * m) CASE(m * n * u) CASE(matrixCompMult(m, n) * u) \
  CASE((m + n * 2.0F - 1.0F) * u) CASE((-m - n / 2.0F) * u) CASE((3.0F / m + 1.0F) * u) \
  CASE(outerProduct(v, w) * u) CASE(transpose(m) * u) CASE(inverse(m) * w) \
  CASE(vec4(inverse(mat3(m)) * vec3(u), 0.0F)) CASE(vec4(inverse(mat2(m)) * vec2(w), vec2(0.0F))) \
  CASE(vec4(determinant(m), determinant(mat3(m)), determinant(mat2(m)), m[1][2])) \
  CASE(mat4(mat2(m)) * w) CASE(mat4(2.0F) * w) \
  CASE(vec4(lessThan(v, vec4(1.5F)))) CASE(vec4(lessThanEqual(v, vec4(1.5F)))) \
  CASE(vec4(greaterThan(i, ivec4(5)))) CASE(vec4(greaterThanEqual(i, ivec4(5)))) \
  CASE(vec4(equal(h, uvec4(6U)))) CASE(vec4(notEqual(h, uvec4(6U)))) \
  CASE(vec4(any(lessThan(v, u)), any(lessThan(w, u)), all(lessThan(v, u)), all(lessThan(u, w)))) \
  CASE(vec4(v == v, v == w, m != n, i != i)) \
  CASE(u + v * w - 2.0F / w) CASE(vec4(ivec4(v))) CASE(vec4(bvec4(i))) \
  CASE(vec4(-i / 2)) CASE(vec4(h % 7U)) CASE(vec4(~i ^ 3)) CASE(vec4(h * 16U))
// clang-format on
