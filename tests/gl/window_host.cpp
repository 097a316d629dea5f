// A program with a default GLFW window, whose context is of GLX, that calls the GL back ends.
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <array>
#include <iostream>

#include "runnel/shortest_paths.hpp"

namespace {

template <typename... Arguments>
void call_gl(const char* name, Arguments... arguments) {
  reinterpret_cast<void (*)(Arguments...)>(glfwGetProcAddress(name))(arguments...);
}

/// Whether the window can still be cleared to the colour that was chosen at the start.
bool draws_in_green() {
  constexpr unsigned colour_buffer = 0x4000;
  constexpr unsigned rgba = 0x1908;
  constexpr unsigned bytes = 0x1401;
  std::array<unsigned char, 4> pixel{};
  call_gl("glClear", colour_buffer);
  call_gl("glReadPixels", 0, 0, 1, 1, rgba, bytes, pixel.data());
  return pixel[0] == 0 && pixel[1] == 255;
}

}  // namespace

int main() {
  GLFWwindow* window =
      glfwInit() == GLFW_TRUE ? glfwCreateWindow(64, 64, "host", nullptr, nullptr) : nullptr;
  if (window == nullptr) {
    std::cerr << "GLFW could not open a window\n";
    return 1;
  }
  glfwMakeContextCurrent(window);
  call_gl("glClearColor", 0.0F, 1.0F, 0.0F, 1.0F);

  int faults = 0;
  for (const auto backend : {runnel::Backend::gl_compute, runnel::Backend::gl_fragment}) {
    const auto expect = [&](bool is_so, const char* what) {
      if (is_so) return;
      std::cerr << to_string(backend) << ": expected " << what << '\n';
      ++faults;
    };
    {
      runnel::Context context({.backend = backend});
      const runnel::Graph graph(3, {{0, 1, 4}, {1, 2, 6}});
      expect(runnel::shortest_paths(context, graph).distances.at(0, 2) == 10, "a distance of 10");
      expect(draws_in_green(), "the window's context after a job");
    }
    expect(draws_in_green(), "the window's context after closing the device");
  }
  glfwTerminate();
  return faults;
}
