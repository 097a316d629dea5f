// What is refused before any compiler sees it.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <initializer_list>
#include <random>

#include "stream/language/conformance.hpp"
#include "stream/language/kernel_file.hpp"
#include "stream/language/token.hpp"

namespace runnel::detail::stream {
namespace {

/// Pairs of a line of code and a part of the message that it should draw.
using Refusals = std::initializer_list<std::pair<const char*, const char*>>;

std::string refusal_for(const std::string& text) {
  try {
    const KernelFile file(text, "mine.kernel");
    return "accepted";
  } catch (const InputError& error) {
    return error.what();
  }
}

std::string in_file(const std::string& line) {
  return "void set(out vec2 v) {}\n" + line + "\n";
}

std::string in_kernel(const std::string& line) {
  return in_file("kernel void k(in vec2 grid[][], out vec4 v) { " + line + " }");
}

void expect_refusals(std::string (*place)(const std::string&), Refusals refusals) {
  for (const auto& [line, cause] : refusals) {
    const std::string message = refusal_for(place(line));
    EXPECT_TRUE(message.starts_with("mine.kernel:2: ")) << line << " gave " << message;
    EXPECT_NE(message.find(cause), std::string::npos) << line << " gave " << message;
  }
}

TEST(KernelRefusals, Characters) {
  expect_refusals(in_file, {{"#define N 4", "no preprocessor"},
                            {"/* open", "never closed"},
                            {"void f() {", "'{' is never closed"},
                            {"void f() { (] }", "does not match"},
                            {"}", "closes nothing"},
                            {"const float π = 3.0;", "0xCF"},
                            {"void f() { \"text\"; }", "only in a comment"},
                            {"const int a__b = 1;", "two underscores"}});
  EXPECT_NE(refusal_for(std::string(100'000, '(')).find("nested more than 200"), std::string::npos);
}

TEST(KernelRefusals, Numbers) {
  expect_refusals(in_kernel, {{"v.x = 1.0lf;", "is a double"},
                              {"v.x = 1e39;", "range of float"},
                              {"v.x = 1.2.3;", "not a number"},
                              {"v.x = 1f;", "neither"},
                              {"v.x = 08;", "neither"},
                              {"v.x = 4294967296;", "32-bit"}});
}

TEST(KernelRefusals, LiteralsThatWouldWrap) {
  expect_refusals(in_kernel, {{"v.x /= 4294967295;", "would count as -1: write 4294967295u"},
                              {"v.x = float(0xFFFFFFFF);", "too large"},
                              {"v = vec4(1, 2, 3, 2147483648);", "too large"},
                              {"v.x = -3000000000;", "too large"},
                              {"v.x = index(0) * 3000000000;", "too large"},
                              {"v.x = v.y > 0 ? 1 : 3000000000;", "too large"},
                              {"v.x = sqrt(3000000000);", "too large"},
                              {"int i = 3000000000;", "too large"},
                              {"int i = index(0) * 3000000000 / 1000;", "too large"},
                              {"bool b = index(0) + 3000000000 > 0;", "too large"},
                              {"ivec2 i = ivec2(3000000000);", "too large"},
                              {"uint u = uint(4294967295 / 2);", "too large"},
                              {"uint u = uint(0x80000000 >> 1);", "too large"},
                              {"int i = index(0) % 4294967291;", "too large"},
                              {"int i = min(index(0), 4294967295);", "too large"},
                              {"bool b = index(0) < 3000000000;", "too large"},
                              {"bool b = index(0) == 4294967295;", "too large"},
                              {"v.xy == grid[3000000000][0];", "too large"}});
  for (const char* line :
       {"uint u = 4294967295; u = u / 4294967291 + uvec2(2654435761).x;",
        "int i = -2147483648, mask = 0xFF000000; i = i * 2654435761 ^ 2654435769;",
        "v.x = intBitsToFloat(0xFF800000) + uintBitsToFloat(4286578688);"}) {
    EXPECT_EQ(refusal_for(in_kernel(line)), "accepted") << line;
  }
}

TEST(KernelRefusals, Types) {
  expect_refusals(in_kernel, {{"v.x = missing;", "'missing' is not declared"},
                              {"v.x = v.weight;", "vec4 has no member 'weight'"},
                              {"int i = 1.5;", "where int is needed: write int(...)"},
                              {"int i; i *= 1.5;", "where int is needed"},
                              {"if (v.x) return;", "where bool is needed"},
                              {"v.x = grid[0.5][0].x;", "must be an int or a uint"},
                              {"set(v);", "no function 'set' takes (vec4)"},
                              {"v.x = 1u / 0u;", "divides by zero"},
                              {"break;", "outside any loop"},
                              {"switch (1) { case 2: case 1 + 1: break; }", "this case already"}});
}

TEST(KernelRefusals, TextPastALimit) {
  const auto repeated = [](const char* pattern, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i, i + 1);
    return text;
  };
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {std::string(1 << 20, ' ') + ";", "limit is 1048576"},
           {in_kernel("v = v" + repeated(" + v", 20'000) + ";"), "more than 1024 operators"},
           {in_kernel("v = " + repeated("- ", 20'000) + "v;"), "more than 200 deep"},
           {in_kernel(repeated("v = ", 20'000) + "v;"), "more than 200 deep"},
           {in_kernel("v = " + repeated("true ? v : ", 20'000) + "v;"),
            "more than 1024 conditions"},
           {in_kernel(repeated("if (true) ", 20'000) + ";"), "more than 200 deep"},
           {in_kernel(repeated("if (true); else ", 20'000) + ";"), "more than 1024 branches"},
           {in_kernel("switch (1) {" + repeated("case {}: ", 20'000) + "}"), "1024 branches"},
           {in_kernel(repeated("v += v; ", 50'000)), "operations"},
           {in_kernel("v.xy = ivec2(1)" + repeated(" % 3", 100) + ";"), "operations"},
           {in_kernel("vec4 a[20000];"), "more than 65536 numbers"},
           {"void f0() {}" + repeated("void f{1}() {{ f{0}(); f{0}(); }}", 100), "operations"},
           {"void f0() {}" + repeated("void f{1}() {{ f{0}(); }}", 5000), "more than 200 deep"},
           {repeated("void f{0}() {{ f{1}(); }}", 5000) + "void f5000() {}", "more than 200 deep"},
           {"struct S0 { int a; };" + repeated("struct S{1} {{ S{0} a; }};", 5000), "200 deep"},
           {"struct S0 { int a; };" + repeated("struct S{1} {{ S{0} a, b; }};", 100), "65536"}}) {
    const std::string message = refusal_for(text);
    EXPECT_NE(message.find(cause), std::string::npos) << text.substr(0, 120) << " gave " << message;
  }
}

TEST(KernelRefusals, Globals) {
  expect_refusals(
      in_file, {{"float total = 0.0;", "must be const"},
                {"uniform float gain;", "belongs on a parameter"},
                {"const float a;", "needs a value"},
                {"const int a = 1, a = 2;", "declared twice"},
                {"const float a = f(); float f() { return 1.0; }", "cannot call 'f'"},
                {"const float a[2] = {1.0, 2.0};", "use a constructor"},
                {"struct S { S next; };", "contain itself"},
                {"struct S {};", "at least one member"},
                {"struct S { float a = 1.0; };", "initialiser"},
                {"struct S { float a; }", "expected ';'"},
                {"struct { float a; };", "needs a name"},
                {"float mix(float a) { return a; }", "built-in function"},
                {"void f(float& a) {}", "references"},
                {"void f(sampler2D image) {}", "use a gather array"},
                {"int f(int a) { return f(1.0); } int f(float a) { return f(1); }", "no recursion"},
                {"int f() { return g(); } int g() { return f(); }", "no recursion"}});
}

TEST(KernelRefusals, Signatures) {
  expect_refusals(in_file,
                  {{"kernel void k(float a, out float b) {}", "uniform, in or out"},
                   {"kernel void k(inout float a) {}", "uniform, in or out"},
                   {"kernel void k(in float a) {}", "no out parameter"},
                   {"kernel float k(out float a) {}", "must return void"},
                   {"kernel void k(in float a[][][][][], out float b) {}", "four dimensions"},
                   {"kernel void k(uniform float a[3], out float b) {}", "fixed size"},
                   {"kernel void k(out double a) {}", "single precision"},
                   {"kernel void k(out float a,) {}", "is missing"},
                   {"kernel void k(in float a, out float a) {}", "declared twice"},
                   {"struct S { bool on; }; kernel void k(out S s) {}", "'s.on' is a bool"},
                   {"kernel void k(out int a) {} kernel void k(out uint a) {}", "declared twice"},
                   {"reduce float r(float a, int b) { return a; }", "two values"},
                   {"reduce float r(float a, inout float b) { return a; }", "two values"}});
}

TEST(KernelRefusals, Writes) {
  expect_refusals(in_kernel, {{"(v.zy)[0] = 1.0;", "through an index"},
                              {"v.xx = vec2(1);", "'.xx'"},
                              {"grid[0][0].x = 1.0;", "'grid' is read-only"},
                              {"set(grid[0][0]);", "'grid' is read-only"}});
}

TEST(KernelRefusals, Bodies) {
  expect_refusals(in_kernel, {{"v.x = grid[0].x;", "as in grid[i][j]"},
                              {"v.x = grid[0, 1][0].x;", "all its indices"},
                              {"v.x = extent(v, 0);", "extent(gather_array, axis)"},
                              {"v.x = extent(grid, 2);", "no axis 2"},
                              {"v.x = index();", "index(axis)"},
                              {"v.x = (float)1;", "no casts"},
                              {"float* p;", "no pointers"},
                              {"v = *&v;", "no pointers"},
                              {"v.x = std::abs(1);", "is C++"},
                              {"auto a = 1;", "'auto' is not a type"},
                              {"for (unsigned i = 0;;) {}", "'unsigned' is not a type"},
                              {"v.x = ldexp(1, 2);", "'ldexp' is neither"},
                              {"v.x = v.size();", "not a method"},
                              {"float a[2][2];", "several dimensions"},
                              {"float a[];", "needs a size"},
                              {"float a = 1.0; { float a = a; }", "own initialiser"},
                              {"struct S { int a; };", "outside functions"},
                              {"switch (1) { case 0: int a = 1; }", "braces of its own"}});
}

TEST(KernelRefusals, SpareWhatOnlyLooksWrong) {
  for (const char* line :
       {"if (v.xy == v.zw) v.x = 1.0;", "if (v.xy == v.zw) ++v.x;",
        "if (v.xy == v.zw) (v).x = 1.0;", "v[int(v.xy.x + grid[0][0].x)] = 1.0;",
        "int i = 2; while (i-->0) v.x = i++ * 2 & 1;", "v.x = length(v.xy) * grid[0][0][1];",
        "float kernel = 1.0, reduce = kernel;"}) {
    EXPECT_EQ(refusal_for(in_kernel(line)), "accepted") << line;
  }
}

TEST(KernelRefusals, DamagedTextIsRefusedOrTranslated) {
  Comments comments;
  const Tokens whole =
      tokenize(conformance::text() +
                   "kernel void g(in int a[][], out int b) { b = a[extent(a, 0)][index(0)]; }",
               comments);
  std::mt19937 random(1);
  int refused = 0;
  constexpr int trials = 100;
  for (int trial = 0; trial < trials; ++trial) {
    Tokens tokens = whole;
    tokens[random() % tokens.size()].text =
        trial % 2 == 0 ? "" : whole[random() % whole.size()].text;
    std::string text;
    for (const Token& token : tokens) text.append(token.text).append(" ");
    try {
      const KernelFile file(text, "f");
      Names names = file.names(Audience::compiler);
      EXPECT_FALSE(file.translate(file.find("g", false), names, Dialect::cuda, {}).kernel.empty());
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, trials);
}

std::string in_group(const std::string& line) {
  return "shared int flag; void wait() { barrier(); } int own() { return local_index(1); } "
         "void take(in int a[]) {} void own(out int n) { n = own(); }\n"
         "group(1, 64) kernel void k(uniform int n, in int x, in int table[], out vec2 points[], "
         "out int r) { "
         "shared int row[4][64]; " +
         line + " }";
}

TEST(KernelRefusals, GroupsAndScatter) {
  expect_refusals(in_kernel, {{"barrier();", "needs a group"},
                              {"shared int a; a = 1;", "needs a group"},
                              {"v.x = local_index(0);", "needs a group"}});
  expect_refusals(in_file,
                  {{"group(0) kernel void k(out int r) {}", "above zero"},
                   {"group(64) void f() {}", "only a kernel has a group"},
                   {"group(65536, 65536) kernel void k(out int r) {}", "come to more than"},
                   {"shared int a = 1;", "no initialiser"},
                   {"void f() { shared int a; }", "outermost block"},
                   {"reduce int f(int a, int b) { return index(0); }", "no element or group"}});
  expect_refusals(in_group,
                  {{"{ shared int a; }", "outermost block"},
                   {"r = row[0];", "needs all its indices"},
                   {"r = row[4][0];", "index 4 lies outside the 4 places"},
                   {"points[0].x = 1.0;", "written whole"},
                   {"atomicAdd(r, 1);", "a shared variable, or an element of a scatter array"},
                   {"atomicMin(points[0], vec2(1));", "an int or a uint, not vec2"},
                   {"take(points);", "no function 'take' takes (out vec2[])"},
                   {"r = bitCount(1.5);", "float, where int is needed"},
                   {"r = int(fma(1, 2));", "takes 3 values, not 2"}});
}

TEST(KernelRefusals, BarriersThatNotAllReach) {
  for (const char* line :
       {"if (x > 0) barrier();", "if (index(1) >= n) return; barrier();",
        "for (int i = local_index(1); i < n; i += 64) barrier();",
        "int a, b; for (int i = 0; i < n; ++i) { if (a > 0) barrier(); a = b; b = x; }",
        "for (int i = 0; i < n; ++i) { barrier(); if (x == i) break; }",
        "for (int i = 0; i < n; ++i) { if (x == i) continue; barrier(); }",
        "int a; if (x > 0) a = 1; if (a == 1) barrier();",
        "int a; for (;;) { a = x; if (n > 0) break; a = 0; } if (a > 0) barrier();",
        "switch (own()) { case 1: barrier(); }", "int a; own(a); while (a-- > 0) barrier();",
        "if (atomicAdd(flag, 1) == 0) barrier();", "if (table[x] > 0) barrier();",
        "int a[2]; a[0] = x; a[1] = 0; if (a[0] > 0) barrier();"}) {
    expect_refusals(
        in_group,
        {{line, "not all threads of a group reach this barrier: the condition on line 2"}});
  }
  EXPECT_TRUE(refusal_for(in_group("if (x > 0) wait();")).starts_with("mine.kernel:1: not all"));
  for (const char* line :
       {"if (n > 0 && group_index(1) > extent(1) + table[step_index()]) wait();",
        "if (index(0) > 2) return; barrier();", "while (flag > 0) barrier();",
        "int i; for (i = x; i < 9; ++i) if (i == 3) break; for (i = 0; i < 4; ++i) barrier();",
        "for (int i = 0; i < n; ++i) { barrier(); if (x == i) continue; r += i; }",
        "switch (x) { case 1: r = 1; break; } r += own(); barrier();"}) {
    EXPECT_EQ(refusal_for(in_group(line)), "accepted") << line;
  }
}

}  // namespace
}  // namespace runnel::detail::stream
