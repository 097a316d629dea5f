// The product kernels read matrices end to end, which is how a caller's arrays hold them.
#include "cuda/arrays/arrays.hpp"
#include "mat4/buffer_kernels.hpp"
#include "mat4/products.hpp"

namespace runnel::detail::cuda {

RunRecord multiply_mat4(Engine& engine, Array a, Array b, Array c, Mat4Form form) {
  const mat4::Multiplier multiplier(engine, {}, 0);
  RunRecord run = multiplier.record();
  if (c.rows == 0) return run;
  Device& device = multiplier.device();
  const DeviceScope scope(device);
  const auto a_floats = borrow_array(device, a);
  const auto b_floats = borrow_array(device, b);
  const auto c_floats = borrow_array(device, c);

  const std::unique_ptr<Event> start = device.queue().record();
  dynamic_cast<mat4::BufferKernels&>(multiplier.kernels())
      .multiply({.a = {a_floats->view(), a.rows == 1},
                 .b = {b_floats->view(), b.rows == 1},
                 .c = c_floats->view(),
                 .count = c.rows,
                 .form = form});
  run.seconds.compute = device.queue().record()->seconds_since(*start);
  return run;
}

}  // namespace runnel::detail::cuda
