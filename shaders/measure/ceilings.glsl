// Kernels that each do one thing as fast as a device can, in the stream kernel language. Every
// result reaches the output, and operands change with each step, so that no work can be left out.
kernel void scramble(out vec4 result) {
  uint bits = uint(index(0)) * 2654435761u;
  result = vec4(float(bits), float(bits * 7u), float(bits * 13u), float(bits * 29u));
}

kernel void add_arrays(in vec4 a, in vec4 b, out vec4 c) {
  c = a + b;
}

// 64 multiply-adds a step, in 16 independent chains.
vec4 four_steps(vec4 x, float factor, float term) {
  return (((x * factor + term) * factor + term) * factor + term) * factor + term;
}

kernel void multiply_add(uniform int steps, uniform float factor, out vec4 result) {
  float term = float(index(0));
  vec4 a = vec4(1, 2, 3, 4);
  vec4 b = a + 4.0;
  vec4 c = a + 8.0;
  vec4 d = a + 12.0;
  for (int done = 0; done < steps; ++done) {
    a = four_steps(a, factor, term);
    b = four_steps(b, factor, term);
    c = four_steps(c, factor, term);
    d = four_steps(d, factor, term);
  }
  result = a + b + c + d;
}

// 64 relaxations a step: 8 × 4 results, and two values of k.
ivec4 relax_twice(ivec4 best, int a0, ivec4 b0, int a1, ivec4 b1) {
  return min(min(best, a0 + b0), a1 + b1);
}

kernel void add_min_i32(uniform int steps, uniform int drift, out vec4 result) {
  ivec4 b0 = ivec4(1, 2, 3, 4) * int(index(0));
  ivec4 b1 = b0 * drift;
  ivec4 upper = b1 * drift;
  ivec4 lower = upper * drift;
  ivec4 best0 = b0 + 1;
  ivec4 best1 = b0 + 2;
  ivec4 best2 = b0 + 3;
  ivec4 best3 = b0 + 4;
  ivec4 best4 = b0 + 5;
  ivec4 best5 = b0 + 6;
  ivec4 best6 = b0 + 7;
  ivec4 best7 = b0 + 8;
  for (int done = 0; done < steps; ++done) {
    best0 = relax_twice(best0, upper.x, b0, lower.x, b1);
    best1 = relax_twice(best1, upper.y, b0, lower.y, b1);
    best2 = relax_twice(best2, upper.z, b0, lower.z, b1);
    best3 = relax_twice(best3, upper.w, b0, lower.w, b1);
    best4 = relax_twice(best4, lower.x, b0, upper.x, b1);
    best5 = relax_twice(best5, lower.y, b0, upper.y, b1);
    best6 = relax_twice(best6, lower.z, b0, upper.z, b1);
    best7 = relax_twice(best7, lower.w, b0, upper.w, b1);
    b0 += drift;
    b1 += drift;
  }
  result = vec4(best0 + best1 + best2 + best3 + best4 + best5 + best6 + best7);
}

vec4 relax_twice(vec4 best, float a0, vec4 b0, float a1, vec4 b1) {
  return intBitsToFloat(
      min(min(floatBitsToInt(best), floatBitsToInt(a0 + b0)), floatBitsToInt(a1 + b1)));
}

kernel void add_min_f32(uniform int steps, uniform float drift, out vec4 result) {
  vec4 b0 = vec4(1, 2, 3, 4) * float(index(0));
  vec4 b1 = b0 * drift;
  vec4 upper = b1 * drift;
  vec4 lower = upper * drift;
  vec4 best0 = b0 + 1.0;
  vec4 best1 = b0 + 2.0;
  vec4 best2 = b0 + 3.0;
  vec4 best3 = b0 + 4.0;
  vec4 best4 = b0 + 5.0;
  vec4 best5 = b0 + 6.0;
  vec4 best6 = b0 + 7.0;
  vec4 best7 = b0 + 8.0;
  for (int done = 0; done < steps; ++done) {
    best0 = relax_twice(best0, upper.x, b0, lower.x, b1);
    best1 = relax_twice(best1, upper.y, b0, lower.y, b1);
    best2 = relax_twice(best2, upper.z, b0, lower.z, b1);
    best3 = relax_twice(best3, upper.w, b0, lower.w, b1);
    best4 = relax_twice(best4, lower.x, b0, upper.x, b1);
    best5 = relax_twice(best5, lower.y, b0, upper.y, b1);
    best6 = relax_twice(best6, lower.z, b0, upper.z, b1);
    best7 = relax_twice(best7, lower.w, b0, upper.w, b1);
    b0 += drift;
    b1 += drift;
  }
  result = vec4(best0 + best1 + best2 + best3 + best4 + best5 + best6 + best7);
}
