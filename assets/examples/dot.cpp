#include <iostream>
#include <vector>

#include <runnel/runnel.hpp>

int main() try {
  runnel::Context context;
  const runnel::KernelSource source = runnel::read_kernel("assets/kernels/dot.kernel");
  const runnel::Kernel multiply(context, source);
  const runnel::Reduction add(context, source);

  const runnel::Stream<float> matrix(context, {2, 3}, std::vector<float>{1, 2, 3, 4, 5, 6});
  const runnel::Stream<float> weights(context, std::vector<float>{1, 10, 100});
  runnel::Stream<float> products(context, matrix.extents());
  multiply(matrix, weights, products);

  std::cout << "all: " << add(products) << '\n';
  for (const float sum : add.along(products, 1).read()) std::cout << "row: " << sum << '\n';
  std::cout << "last two columns: " << add(products.view({0, 1}, {2, 2})) << '\n';
} catch (const runnel::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
