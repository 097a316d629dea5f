#include <iostream>
#include <vector>

#include <runnel/runnel.hpp>

int main() {
  runnel::Context context;
  const runnel::Kernel saxpy(context, R"(
    kernel void saxpy(uniform float a, in float x, in float y, out float result) {
      result = a * x + y;
    })");
  const runnel::Stream<float> x(context, std::vector<float>{1, 2, 3});
  const runnel::Stream<float> y(context, std::vector<float>{10, 20, 30});
  runnel::Stream<float> result(context, x.extents());
  saxpy(2, x, y, result);
  for (const float value : result.read()) std::cout << value << '\n';
}
