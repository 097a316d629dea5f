// Products of 4 × 4 matrices in pairs, in the stream kernel language.
//
// A stream of matrices is four RGBA32F textures, a row each, and a fragment owns a matrix. With one
// render target the runtime draws four passes, each of which keeps one row of C: it reads that row
// of A and all of B, so 20 texels are read in all. With four targets, one pass reads 8.
struct Rows {
  vec4 r0;
  vec4 r1;
  vec4 r2;
  vec4 r3;
};

vec4 weighted_rows(vec4 a, Rows b) {
  return a.x * b.r0 + a.y * b.r1 + a.z * b.r2 + a.w * b.r3;
}

vec4 four_dots(vec4 a, Rows b) {
  return vec4(dot(a, b.r0), dot(a, b.r1), dot(a, b.r2), dot(a, b.r3));
}

kernel void plain(in Rows a, in Rows b, out Rows c) {
  c.r0 = weighted_rows(a.r0, b);
  c.r1 = weighted_rows(a.r1, b);
  c.r2 = weighted_rows(a.r2, b);
  c.r3 = weighted_rows(a.r3, b);
}

kernel void pretransposed(in Rows a, in Rows b, out Rows c) {
  c.r0 = four_dots(a.r0, b);
  c.r1 = four_dots(a.r1, b);
  c.r2 = four_dots(a.r2, b);
  c.r3 = four_dots(a.r3, b);
}
