// Products of the 4 × 4 matrices in two arrays.
#include "runnel/mat4.hpp"

#include "module.hpp"
#include "task.hpp"

namespace runnel::python {

void bind_mat4(nb::module_& module) {
  const auto multiply = [](const Array& a, const Array& b, Array& out, bool pretransposed,
                           const ContextOptions& options) {
    run_task(options, [&](Context& context, const Monitor& monitor) {
      mat4_products(context, a, b, out, pretransposed ? Mat4Form::pretransposed : Mat4Form::plain,
                    {.monitor = monitor});
    });
  };
  module.def("mat4", multiply, "a"_a, "b"_a, "out"_a, "pretransposed"_a, "options"_a);
}

}  // namespace runnel::python
