// Calls into the library, takes GLM's types through it, and catches one of its exceptions.
#include <iostream>
#include <vector>

#include <runnel/runnel.hpp>

int main() {
  runnel::Context context;
  const runnel::Graph graph(3, {{0, 1, 4}, {1, 2, 6}});
  std::cout << "distance " << runnel::shortest_paths(context, graph).distances.at(0, 2) << '\n';

  const runnel::Kernel cross(context, R"(
    kernel void normal(in vec3 a, in vec3 b, out vec3 result) { result = cross(a, b); })");
  const runnel::Stream<glm::vec3> a(context, std::vector<glm::vec3>{{2, 0, 0}});
  const runnel::Stream<glm::vec3> b(context, std::vector<glm::vec3>{{0, 3, 0}});
  runnel::Stream<glm::vec3> result(context, a.extents());
  cross(a, b, result);
  std::cout << "area " << result.read().front().z << '\n';

  try {
    std::cout << runnel::shortest_paths(context, runnel::Graph(2, {{0, 1, 1}, {1, 0, -2}}))
                     .distances.at(0, 1);
  } catch (const runnel::NegativeCycleError& error) {
    std::cout << "cycle of " << error.cycle().size() << '\n';
  }
}
