#include "stream/language/conformance.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include <glm/glm.hpp>

#include "stream/language/builtin_cases.hpp"

#define RUNNEL_QUOTE(...) #__VA_ARGS__
#define RUNNEL_EXPAND_AND_QUOTE(...) RUNNEL_QUOTE(__VA_ARGS__)

namespace runnel::conformance {
namespace {

constexpr std::string_view shared_declarations = R"(
const int count = 3, twice_count = 2 * count;
const float root = sqrt(16.0);
const float weights[] = float[](1, 2.5, root);
const vec2 corner = vec2(root, count).yx;
struct Point { float x, r; };
const Point origin = Point(7, 8);
struct Body { Point at; vec2 speed; int hits[count]; bool alive; };

float later(float);
float earlier(float x) { return later(x) + undeclared(x); }
float later(float x) { return 2 * x; }
float undeclared(float x) { return 10 * x; }
float size(float x) { return abs(x); }
float size(vec2 v) { return size(v.x) + size(v.y); }
int size(int x) { return -1; }
int seven(void) { return 7; }
float next(inout float state) { return ++state; }
void halve(const in float x, out float half_of_x) { half_of_x = x / 2; }
void leave(out float x) {}
float bump(inout float a, inout float b) { a += 1; float seen = b; b += 1; return seen; }
float spoil(float values[count]) { values[0] = 100; return values[0]; }
float[2] pair(float x) { return float[2](x, -x); }
float unfinished(float x) { if (x > 1) return x; }
Body no_body() {}
void both(out float a, out float b) { a = 1; b = 2; }
const int minus_one = -7 % 3;
const ivec2 halves = ivec2(-7, 7) / 2, rests = ivec2(-7, 7) % ivec2(4, -4);
struct Heap { int count; Point points[201]; };
vec4 gather(float a, float b, float c, float d) { return vec4(a, b, c, d); }
)";

std::string kernel_of(std::string_view name, std::string_view inputs, std::span<const Case> cases) {
  std::string text =
      fmt::format("kernel void {}(uniform float one, out vec4 result) {{\n{}\n", name, inputs);
  for (std::size_t which = 0; which < cases.size(); ++which) {
    text += fmt::format("if (index(0) == {}) {{ {} }}\n", which, cases[which].code);
  }
  return text + "}\n";
}

/// What GLSL leaves open, and the kernel language does not.
std::vector<Case> settled_cases() {
  return {
      // Variables start at zero, each time that they are declared.
      {"float a, b = one, c; int i; uint u; bool t; result = vec4(a + c, b, i + int(u), t);",
       {0, 1, 0, 0}},
      {"vec3 v; mat3 m; bvec2 t; ivec2 a[3]; v += one; result = vec4(v.z, m[2][2], any(t), "
       "a[int(one)].y);",
       {1, 0, 0, 0}},
      {"Body b[2]; b[1].hits[2]++; result = vec4(b[1].hits[2], b[0].at.r, b[0].alive, b[0] == "
       "no_body());",
       {1, 0, 0, 1}},
      {"for (int i; i < 3; ++i) { float s; s += one; Heap h; h.points[int(200 * one)].r += 2; "
       "result += vec4(s, h.points[200].r, h.count, 1); }",
       {3, 6, 0, 3}},
      {"switch (int(one)) { case 1: { vec2 v; result.x = v.y + 5; } } result.y = unfinished(one); "
       "result.z = unfinished(2 * one);",
       {5, 0, 2, 0}},
      // Division truncates, wherever it stands.
      {"int n = -int(7 * one); result = vec4(n / 2, n % 4, -n % -4, n % (n + 3));",
       {-3, -3, 3, -3}},
      {"ivec2 n = ivec2(-7, 9 * one); result = vec4(n % -4, -20 % n);", {-3, 1, -6, -2}},
      {"ivec2 n = ivec2(-7, -9 * one); int a[] = int[](-5, -6), i; n %= 4; n.x /= 2; a[i++] %= 4; "
       "result = vec4(n, a[0], i);",
       {-1, -1, -1, 1}},
      {"result = vec4(halves, rests);", {-3, 3, -3, 3}},
      {"float a[2 - -7 % 3]; switch (-int(one)) { case -9 % 4: result = vec4(a.length(), "
       "minus_one, -7 / 2, 1); }",
       {3, -1, -3, 1}},
      {"int zero = int(one) - 1; result = vec4(7 / zero, -7 % zero, 7 / 0, (ivec2(7) % ivec2(2, "
       "zero)).y);",
       {-1, -1, -1, -1}},
      // An int that meets a uint becomes one, and a large literal keeps its bits.
      {"int n = -int(one); uint u = 1; result = vec4(min(n, u), n < u, (n % 7u), mix(0, 4, 0.25));",
       {1, 0, 3, 1}},
      {"int n = int(one); result = vec4(uint(2654435761) >> 28, max(n, -2147483648), (n * "
       "2654435761 >> 28) & 15, (n - 2 & 0xF0000000) == 0xF0000000);",
       {9, 1, 9, 1}},
      // Operands go from left to right.
      {"float s = one; int i = int(2 * one); result = vec4(next(s) - 10 * next(s), s + next(s), "
       "i++ * i, i * i++);",
       {-28, 7, 6, 9}},
      {"int i = int(one) - 1, a[3]; a[i++] = i + 5; a[i] = i++; vec2 v; both(v.x, v.x); result = "
       "vec4(a[0], a[1], a[2], v.x);",
       {6, 1, 0, 2}},
      {"int n = 0; while (bool more = n < 2 * one) ++n; result.x = n > 2 ? n++ : n > 1 ? n-- : 9; "
       "result.y = n;",
       {2, 1, 0, 0}},
  };
}

}  // namespace

std::vector<Case> builtin_cases() {
  using namespace glm;
  const float one = 1;
  RUNNEL_BUILTIN_INPUTS
#define RUNNEL_CASE(...) {"result = " #__VA_ARGS__ ";", __VA_ARGS__},
  return {RUNNEL_BUILTIN_CASES(RUNNEL_CASE)};
#undef RUNNEL_CASE
}

std::vector<Case> construct_cases() {
  std::vector<Case> cases{
      // Literals and conversions.
      {"result = vec4(1., .5, 2e1, 1.5E-1f);", {1, 0.5, 20, 0.15}},
      {"result = vec4(010, 0x1E+1, int(0xFFFFFFFF), 7u);", {8, 31, -1, 7}},
      {"result = vec4(one * 0.1 == 0.1, 7 / 2, 7 / 2.0, int(-2.7 * one));", {1, 3, 3.5, -2}},
      {"result = vec4(pow(3 * one, 2), max(-one, 0), min(2, 2.5 * one), sqrt(4));", {9, 0, 2, 2}},
      {"vec2 v = ivec2(1, 2); result = vec4(v * 2, ivec2(3, 5) * (0.5 * one));", {2, 4, 1.5, 2.5}},
      {"result = clamp(vec4(-1, 0.5, 2, 1) * one, 0, 1) + mix(0.0, 4.0, 0.25);", {1, 1.5, 2, 2}},
      {"result = vec4(float(vec2(3, 4)), bool(2 * one), vec2(vec3(5, 6, 7)));", {3, 1, 5, 6}},
      {"result = vec4(mat2(1, vec2(2, 3), 4 * one));", {1, 2, 3, 4}},
      // Built-in functions that GLM has in another form.
      {"result = round(vec4(0.5, 1.5, 2.5, -2.6) * one);", {0, 2, 2, -3}},
      {"vec2 whole; vec2 part = modf(vec2(2.25, -1.5) * one, whole); result = vec4(whole, part);",
       {2, -1, 0.25, -0.5}},
      {"result = vec4(not(bvec4(true, false, one, 0)));", {0, 1, 0, 1}},
      {"result = vec4((mat2(2, 6, 12, 20) * one) / mat2(2, 3, 4, 5));", {1, 2, 3, 4}},
      // Swizzles and operators.
      {"vec4 v = vec4(1, 2, 3, 4) * one; result = vec4(v.wzy.xy, v.bb + v.ts);", {4, 3, 5, 4}},
      {"vec4 v = vec4(0); v.x = 1; v.g += 2; v.p++; v[int(3 * one)] = 9; result = v;",
       {1, 2, 1, 9}},
      {"vec2 v = vec2(one, 2); vec2 old = v++; --v; ++v; result = vec4(old, +v--);", {1, 2, 2, 3}},
      {"vec2 v = vec2(one, 2); mat2 m = mat2(1, 2, 3, 4); v *= m; m *= m; m[1].y -= 1; result = "
       "vec4(v, m[1]);",
       {5, 11, 15, 21}},
      {"ivec4 i = ivec4(1, 2, 3, 4 * one); i <<= 2; i |= 1; i ^= 2; i %= 10; i &= 7; i >>= 1; "
       "result = i;",
       {3, 0, 2, 0}},
      {"bool t = one > 0, f = !t; result = vec4(t ^^ t && f, t || t ^^ t, t ^^ t ^^ t, f ^^ f == f "
       "? "
       "5 : 6);",
       {1, 1, 1, 5}},
      {"float x = one; bool b = x > 2 && next(x) > 0; result = vec4(b, one, (x += 1, x * 2), 0);",
       {0, 1, 4, 0}},
      // Control flow.
      {"vec4 v = vec4(0); for (int i = 0, j = 9; i < j; ++i) { if (i == 1) continue; if (i > 3) "
       "break; v.x += i; }"
       "while (v.y < 2.5 * one) v.y++; do v.z += 2; while (false); if (one < 0) v.w = 1; else v.w "
       "= 7; result = v;",
       {5, 3, 2, 7}},
      {"vec4 v = vec4(0); switch (int(3 * one)) { case 1: v.x = 1; break; case count: { float y = "
       "2; v.y = y; }"
       "case 4: v.z = 3; break; default: v.w = 4; } result = v;",
       {0, 2, 3, 0}},
      // Constants, arrays and structs.
      {"result = vec4(corner, weights[int(2 * one)], origin.r + twice_count);", {3, 4, 4, 14}},
      {"const float now = 2 * one; const int n = count - 1; float a[n]; float root = 5; result = "
       "vec4(now, a.length(), root, weights.length());",
       {2, 2, 5, 3}},
      {"float a[2], b = 3, c[] = float[](one, 2); float[2] d = c; a = d; d[0] = 8; result = "
       "vec4(a[0], b, a == c, d != c);",
       {1, 3, 1, 1}},
      {"float a[count] = weights; float inside = spoil(a); result = vec4(a[0], inside, "
       "pair(one)[1], "
       "0);",
       {1, 100, -1, 0}},
      {"Body a = Body(Point(one, 2), vec2(3, 4), int[](5, 6, 7), true), b = a; b.hits[1]++; result "
       "= "
       "vec4(a.at.r, b.speed.yx.x + b.hits[1], a == b, a.at == b.at);",
       {2, 11, 0, 1}},
      {"Point points[] = Point[](origin, Point(1, 2)); points[1].x += one; result = "
       "vec4(points[0].x, points[1].x, 0, 0);",
       {7, 2, 0, 0}},
      // Functions.
      {"result = vec4(earlier(one), size(vec2(-1, 2)), size(3), seven());", {12, 3, -1, 7}},
      {"vec2 v = vec2(9); halve(5 * one, v.x); leave(v.y); float x = one; float seen = bump(x, x); "
       "result = vec4(v, seen, x);",
       {2.5, 9, 1, 2}},
      {"float s = one; result = vec4(next(s), next(s), next(s), next(s));", {2, 3, 4, 5}},
      {"float s = one; result = gather(next(s), next(s), next(s), next(s));", {2, 3, 4, 5}},
      // Names that C++, GLSL, the prelude or the runtime has for itself.
      {"float new = 1, this = 2, input = 3, half = 4, rn_position = 5, gl_Position = 6, _x = 7, "
       "glsl = 8;"
       "result = vec4(new + this, input + half, rn_position + gl_Position, _x + glsl);",
       {3, 7, 11, 15}},
      {"float step = 2, length = length(vec2(3, 4)), index = 6, extent = 7; result = "
       "vec4(step(step, "
       "3), length, index, extent);",
       {1, 5, 6, 7}},
  };
  std::ranges::move(settled_cases(), std::back_inserter(cases));
  return cases;
}

std::string text() {
  std::string deep;
  for (int level = 0; level < 80; ++level) deep += "if (one < 0) return; ";
  return std::string(shared_declarations) +
         kernel_of("builtins", RUNNEL_EXPAND_AND_QUOTE(RUNNEL_BUILTIN_INPUTS), builtin_cases()) +
         kernel_of("constructs", "", construct_cases()) +
         kernel_of("deep", deep, construct_cases());
}

void expect_results(std::span<const Case> cases, std::span<const glm::vec4> results) {
  // GLSL promises no precision for the trigonometric functions, and Mesa's asin is off by 0.0003.
  constexpr float tolerance = 1e-3F;
  ASSERT_EQ(results.size(), cases.size());
  for (std::size_t which = 0; which < cases.size(); ++which) {
    for (int place = 0; place < 4; ++place) {
      const float expected = cases[which].expected[place];
      EXPECT_NEAR(results[which][place], expected, tolerance * std::max(1.0F, std::abs(expected)))
          << "component " << place << " of " << cases[which].code;
    }
  }
}

std::vector<Mistake> mistakes() {
  const std::string head = "kernel void k(in float table[], out float result) {";
  return {
      {head + " result = cross(vec2(1.0), vec2(2.0)).x; }", 1},
      {"/* two\nlines */\n\n" + head + "\n  result = 1.0;\n  result %= 2.0;\n}", 6},
      {head + "\r\n  result = f(1.0);\r\n}\r\nfloat f(float x) {\r\n  return vec3(x, x).x;\r\n}",
       5},
      {head + "\n  result = (vec2(1.0) + vec3(1.0)).x;\n}", 2},
  };
}

void expect_message(const Mistake& mistake, const std::string& message) {
  EXPECT_TRUE(message.starts_with(fmt::format("mine.kernel:{}: ", mistake.line))) << message;
  for (const char* internal : {"usr", "rn_", "glsl::"}) {
    EXPECT_EQ(message.find(internal), std::string::npos) << message;
  }
}

}  // namespace runnel::conformance
