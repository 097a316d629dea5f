#include "module.hpp"

#include "task.hpp"

NB_MODULE(_native, module) {
  using namespace runnel::python;
  // A daemon thread may hold objects when the interpreter ends.
  nb::set_leak_warnings(false);
  module.attr("version") = RUNNEL_VERSION;
  translate_errors();
  watch_forks_and_exit();

  bind_arrays(module);
  bind_devices(module);
  bind_graphs(module);
  bind_shortest_paths(module);
  bind_networks(module);
  bind_mat4(module);
  bind_match(module);
  bind_user_kernel(module);
}
