// Products of the 4 × 4 matrices in two arrays.
#include "runnel/mat4.hpp"

#include <nanobind/ndarray.h>

#include "module.hpp"
#include "worker.hpp"

namespace runnel::python {
namespace {

using Mat4Factors = nb::ndarray<const float, nb::c_contig, nb::device::cpu>;
using Mat4Products = nb::ndarray<float, nb::c_contig, nb::device::cpu>;

void mat4_into(const Mat4Factors& a, const Mat4Factors& b, const Mat4Products& out,
               bool pretransposed, const ContextOptions& options) {
  run_task(options, [&](Context& context, const Monitor& monitor) {
    mat4_products(context, {a.data(), a.size()}, {b.data(), b.size()}, {out.data(), out.size()},
                  pretransposed ? Mat4Form::pretransposed : Mat4Form::plain, {.monitor = monitor});
  });
}

}  // namespace

void bind_mat4(nb::module_& module) {
  module.def("mat4", mat4_into, "a"_a, "b"_a, "out"_a.noconvert(), "pretransposed"_a, "options"_a);
}

}  // namespace runnel::python
